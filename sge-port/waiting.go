package sge

import (
	"context"
	"encoding/xml"
	"slices"
	"strings"

	"muster/sge-port/units"
)

// snapshot is what qstat says of every queue and job, with their requests.
type snapshot struct {
	XMLName   xml.Name   `xml:"job_info"`
	Instances []instance `xml:"queue_info>Queue-List"`
	Waiting   []request  `xml:"job_info>job_list"` // in the scheduler's order
}

// instance is a queue on one node.
type instance struct {
	Name      string    `xml:"name"`
	Used      int       `xml:"slots_used"`
	Slots     int       `xml:"slots_total"`
	Flags     Flags     `xml:"state"`
	Resources resources `xml:"resource"`
	Jobs      []request `xml:"job_list"`
}

func (i instance) node() string { return shortName(i.Name[strings.IndexByte(i.Name, '@')+1:]) }

func (i instance) queue() string {
	name, _, _ := strings.Cut(i.Name, "@")
	return name
}

// request is a job with what it asks for.
type request struct {
	Job
	Project      string    `xml:"JB_project"`
	Instance     string    `xml:"queue_name"` // where it runs; qstat -f leaves it out
	Environment  resource  `xml:"requested_pe"`
	Asked        resources `xml:"hard_request"`
	Defaults     resources `xml:"def_hard_request"`
	Queues       []string  `xml:"hard_req_queue"`
	SoftQueues   []string  `xml:"soft_req_queue"`
	MasterQueues []string  `xml:"master_hard_req_queue"`
	Predecessors []string  `xml:"predecessor_jobs"`
	ArrayBefore  []string  `xml:"ad_predecessor_jobs"`
}

func (r request) amount(name string) float64 {
	if r.Asked.has(name) {
		return r.Asked.amount(name)
	}
	return r.Defaults.amount(name)
}

// memory is what the job needs for each slot. One that an earlier release verified has not booked its mem_free.
func (r request) memory() float64 { return max(r.amount(bookedMemory), r.Asked.amount("mem_free")) }

type resource struct {
	Name  string `xml:"name,attr"`
	Value string `xml:",chardata"`
	// Dominance, from qhost, ends in c for a consumable.
	Dominance string `xml:"dominance,attr"`
}

type resources []resource

func (list resources) text(name string) string {
	if i := slices.IndexFunc(list, func(r resource) bool { return r.Name == name }); i >= 0 {
		return list[i].Value
	}
	return ""
}

func (list resources) has(name string) bool {
	return slices.ContainsFunc(list, func(r resource) bool { return r.Name == name })
}

// amount reads a number or a size. It is 0 if there is none.
func (list resources) amount(name string) float64 { return units.Amount(list.text(name)) }

func (c Cell) snapshot(ctx context.Context) (now snapshot, err error) {
	// -ext adds the project and drops the times, which -urg brings back.
	err = c.qstat(ctx, &now, "-f", "-r", "-ext", "-urg", "-u", "*", "-F", "mem_total,h_rt,"+longSlots)
	return now, err
}
