package state

// BurnIn has the burn-ins that are running, and each machine's last result.
func (l Layout) BurnIn() File {
	return l.file("burn-in/burn-in.json", "the figures of earlier burn-ins are lost, and nodes under test stay drained until they pass another, or `muster resume`")
}
