package racks

// Scheduler is the [scheduler] table.
type Scheduler struct{}

var defaultScheduler = Scheduler{}

func (Scheduler) check() error { return nil }
