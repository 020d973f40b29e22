package state

// Auto is the directory of the automatic steps. A round holds its lock, which guards the files below.
func (l Layout) Auto(parts ...string) string { return join(l.Dir, "auto", parts) }

// Evidence has the last console and log lines of nodes that hung.
func (l Layout) Evidence(parts ...string) string { return join(l.Auto(), "evidence", parts) }

// Rounds has the outcome of the last round, and the mail that is yet to be sent.
func (l Layout) Rounds() File {
	return l.file("auto/rounds.json", "the next round writes it again, and may tell you of a fault a second time")
}

// AutoPause is there from `auto pause` to `auto resume`. It takes no lock, so that a stuck round cannot delay a pause.
func (l Layout) AutoPause() File { return l.file("auto/paused.json", "the automatic steps resume") }

// LostJobs says which nodes need not be asked about their jobs, and which requeued jobs are held for a moment.
func (l Layout) LostJobs() File {
	return l.file("auto/lost-jobs.json", "every busy node is asked once more, and a parallel job that has just been requeued may need `qrls -h o`")
}

// Repairs has each node's place in a repair, and its power cycles of the last week.
func (l Layout) Repairs() File {
	return l.file("auto/repairs.json", "each node has all its tries again, and one that is out is tested and resumed if it answers")
}
