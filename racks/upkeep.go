package racks

// Upkeep is what the site says of health checks and backups.
type Upkeep struct{}

var defaultUpkeep = Upkeep{}

func (Upkeep) check() error { return nil }
