package state

// PowerSaving has the nodes that are idle or being switched, and the hours saved. A round's lock guards it.
func (l Layout) PowerSaving() File {
	return l.file("auto/power-saving.json", "the hours saved are counted from nothing again; sleeping nodes are still woken")
}
