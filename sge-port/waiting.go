package sge

import (
	"context"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// snapshot is what qstat says of every queue and job, with their requests.
type snapshot struct {
	XMLName   xml.Name   `xml:"job_info"`
	Instances []instance `xml:"queue_info>Queue-List"`
	Waiting   []request  `xml:"job_info>job_list"` // in the scheduler's order

	jobsOn   map[string][]request // see indexJobs
	counters map[string]resources // by host
	rules    rules
	selected map[string][]instance // by qselect's arguments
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

func (r request) amount(name string) float64 { return slices.Concat(r.Asked, r.Defaults).amount(name) }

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

// amount reads a number or a size, in which k is 1000 and K is 1024. It is 0 if there is none.
func (list resources) amount(name string) float64 {
	text := list.text(name)
	digits := strings.TrimRight(text, "kmgtKMGT")
	number, _ := strconv.ParseFloat(digits, 64)
	unit := map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}
	return number * unit[text[len(digits):]]
}

// details is what qstat -j adds about one job.
type details struct {
	ID        int      `xml:"JB_job_number"`
	NotBefore int64    `xml:"JB_execution_time"`
	Errors    []string `xml:"JB_ja_tasks>ulong_sublist>JAT_message_list>ulong_sublist>QIM_message"`
	// remarks are the scheduler's own reasons, from its last run.
	remarks []string
}

func (c Cell) details(ctx context.Context, ids []string) (map[int]details, error) {
	byID := map[int]details{}
	for batch := range slices.Chunk(ids, batchSize) {
		var document struct {
			Jobs     []details `xml:"djob_info>element"`
			Messages []struct {
				Jobs []int  `xml:"MES_job_number_list>ulong_sublist>ULNG_value"`
				Text string `xml:"MES_message"`
			} `xml:"messages>element>SME_message_list>element"`
		}
		if err := c.qstat(ctx, &document, "-j", strings.Join(batch, ",")); err != nil {
			return nil, err
		}
		for _, job := range document.Jobs {
			for _, message := range document.Messages {
				if slices.Contains(message.Jobs, job.ID) {
					job.remarks = append(job.remarks, message.Text)
				}
			}
			byID[job.ID] = job
		}
	}
	return byID, nil
}

// allowed gives the instances that the job's -q, -l hostname and -l arch leave.
func (c Cell) allowed(ctx context.Context, job request, now snapshot) ([]instance, error) {
	all := slices.DeleteFunc(slices.Clone(now.Instances), func(i instance) bool { return i.Flags.orphaned() })
	argv := []string{"qselect"}
	if len(job.Queues) > 0 {
		argv = append(argv, "-q", strings.Join(job.Queues, ","))
	}
	for _, asked := range job.Asked {
		if asked.Name == "hostname" || asked.Name == "arch" || asked.Name == "qname" {
			argv = append(argv, "-l", asked.Name+"="+asked.Value)
		}
	}
	if len(argv) == 1 {
		return all, nil
	}
	key := strings.Join(argv, " ")
	if known, asked := now.selected[key]; asked {
		return known, nil
	}
	out, err := c.Run(ctx, argv...)
	// When nothing matches, qselect fails with no message or with these.
	if err != nil && !strings.HasSuffix(err.Error(), "exit status 1") && !strings.Contains(err.Error(), "no queues remaining") {
		return nil, fmt.Errorf("job %d: %w", job.ID, err)
	}
	selected := map[string]bool{}
	for name := range strings.FieldsSeq(out) {
		selected[name] = true
	}
	now.selected[key] = slices.DeleteFunc(all, func(i instance) bool { return !selected[i.Name] })
	return now.selected[key], nil
}
