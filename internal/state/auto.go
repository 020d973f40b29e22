package state

// Auto is the directory of the automatic steps. A round holds its lock, which guards the files below.
func (l Layout) Auto(parts ...string) string { return join(l.Dir, "auto", parts) }

// Rounds has the outcome of the last round, and the mail that is yet to be sent.
func (l Layout) Rounds() File {
	return l.file("auto/rounds.json", "the next round writes it again, and may tell you of a fault a second time")
}

// AutoPause is there from `auto pause` to `auto resume`. It takes no lock, so that a stuck round cannot delay a pause.
func (l Layout) AutoPause() File { return l.file("auto/paused.json", "the automatic steps resume") }
