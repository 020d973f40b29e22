package sge

import (
	"context"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Host is a node as the scheduler sees it.
type Host struct {
	Slots, Used int   // of the site's queues, which share the node's cores
	Flags       Flags // of the site's queues together
	Jobs        []Job // in any queue
}

// Job is a job, or one task of an array.
type Job struct {
	ID    int    `xml:"JB_job_number" json:"id"`
	Task  string `xml:"tasks" json:"task,omitempty"`
	Name  string `xml:"JB_name" json:"name"`
	Owner string `xml:"JB_owner" json:"owner"`
	State string `xml:"state" json:"state"`
	Slots int    `xml:"slots" json:"slots"`

	Submitted Time `xml:"JB_submission_time" json:"submitted,omitzero"` // qstat gives it only while the job waits
	Started   Time `xml:"JAT_start_time" json:"started,omitzero"`
}

// Time is a moment that qstat printed.
type Time struct{ time.Time }

// UnmarshalXML reads local time with no zone. Any other form leaves the time unknown, and the job listed.
func (t *Time) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	var text string
	err := decoder.DecodeElement(&text, &start)
	t.Time, _ = time.ParseInLocation("2006-01-02T15:04:05", text, time.Local)
	return err
}

// State is what qstat says of the whole cluster.
type State struct {
	Hosts   map[string]Host // by node name
	Waiting []Job
}

// State asks qmaster for every host and job.
func (c Cell) State(ctx context.Context) (State, error) {
	var document struct {
		XMLName xml.Name `xml:"job_info"`
		Queues  []struct {
			Name  string `xml:"name"`
			Used  int    `xml:"slots_used"`
			Slots int    `xml:"slots_total"`
			Flags Flags  `xml:"state"`
			Jobs  []Job  `xml:"job_list"`
		} `xml:"queue_info>Queue-List"`
		Waiting []Job `xml:"job_info>job_list"`
	}
	if err := c.qstat(ctx, &document, "-f", "-u", "*"); err != nil {
		return State{}, err
	}
	state := State{Hosts: make(map[string]Host, len(document.Queues)), Waiting: document.Waiting}
	flags := make(map[string][]Flags, len(document.Queues))
	for _, instance := range document.Queues {
		queue, name, _ := strings.Cut(instance.Name, "@")
		host := state.Hosts[shortName(name)]
		if host.Jobs = slices.Concat(host.Jobs, instance.Jobs); slices.Contains(c.queues, queue) {
			host.Slots, host.Used = max(host.Slots, instance.Slots), host.Used+instance.Used
			flags[shortName(name)] = append(flags[shortName(name)], instance.Flags)
			host.Flags = together(flags[shortName(name)])
		}
		state.Hosts[shortName(name)] = host
	}
	return state, nil
}

// qstat reads qstat's XML into document.
func (c Cell) qstat(ctx context.Context, document any, options ...string) error {
	out, err := c.Run(ctx, append([]string{"qstat", "-xml"}, options...)...)
	if err != nil {
		return unanswered(err)
	}
	// A job's name may hold any bytes, and one such job must not hide the cluster.
	printable := strings.Map(func(r rune) rune {
		if (r < ' ' && r != '\n' && r != '\t') || r == 0xfffe || r == 0xffff {
			return '?'
		}
		return r
	}, out)
	// Grid Engine 8.1.9 misspells the entity for "<".
	printable = strings.ReplaceAll(printable, "%lt;", "&lt;")
	if err := xml.Unmarshal([]byte(printable), document); err != nil {
		return fmt.Errorf("qmaster does not answer: qstat: %w", err)
	}
	return nil
}
