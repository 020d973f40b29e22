package sge

import (
	"context"
	"encoding/xml"
	"strings"
)

// JobsOf gives one user's jobs, those that run first. An array has an entry for each running task, and one for the rest.
// It costs qmaster far less than State does.
func (c Cell) JobsOf(ctx context.Context, owner string) ([]Job, error) {
	var document struct {
		XMLName xml.Name `xml:"job_info"`
		Running []Job    `xml:"queue_info>job_list"`
		Waiting []Job    `xml:"job_info>job_list"`
	}
	err := c.qstat(ctx, &document, "-u", owner)
	return append(document.Running, document.Waiting...), err
}

// Doing puts qstat's letters into a word.
func (j Job) Doing() string {
	for _, meaning := range [][2]string{{"E", "error"}, {"d", "deleting"}, {"sST", "suspended"}, {"t", "starting"}, {"r", "running"}, {"h", "held"}, {"qw", "waiting"}} {
		if strings.ContainsAny(j.State, meaning[0]) {
			return meaning[1]
		}
	}
	return "running"
}
