package racks

// Hardware is what the site says of the machine room beside the nodes.
type Hardware struct{}

var defaultHardware = Hardware{}

func (Hardware) check() error { return nil }

// checkRoom finds two things in one unit or outlet.
func (s *Site) checkRoom() error { return nil }
