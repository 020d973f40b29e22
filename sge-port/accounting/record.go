package accounting

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// Record is a line of accounting(5): one run of a job or of an array's task, or one process that a parallel job started on a node.
type Record struct {
	Queue, Node, Owner, Name, Project, Environment string
	// Category holds the job's requests, as options of qsub's.
	Category string
	ID       int
	Task     int // 0 unless the job is an array
	// Submitted, Started and Ended are Unix times. The last two are 0 for a run that failed to start.
	Submitted, Started, Ended int64
	Failed, ExitStatus        int
	Seconds                   int64
	Slots                     int // of the whole job
	CPU                       float64
	// Memory is the most address space that its processes had together, and Resident the most RAM of any one, in bytes.
	Memory, Resident float64
	// IsPart marks a parallel job's process. The job's own record follows its parts.
	IsPart bool
}

const (
	fieldsBeforeCategory, fieldsAfterCategory = 39, 5
	// A string in the category may hold a few colons. Many more mean that a torn line has run into the next.
	mostFields = fieldsBeforeCategory + 1 + fieldsAfterCategory + 3
)

// parseRecord refuses a line with too few or too many fields, or with text where a number belongs.
func parseRecord(raw []byte) (Record, bool) {
	// After a power cut a file may have zeros where its last lines were, and the next record follows them.
	if bytes.IndexByte(raw, 0) >= 0 {
		raw = raw[bytes.LastIndexByte(raw, 0)+1:]
	}
	line := string(raw)
	var all [mostFields]string
	count, start := 0, 0
	for i := range len(line) {
		if line[i] == ':' {
			if count == mostFields-1 {
				return Record{}, false
			}
			all[count], start, count = line[start:i], i+1, count+1
		}
	}
	all[count], count = line[start:], count+1
	if count <= fieldsBeforeCategory+fieldsAfterCategory {
		return Record{}, false
	}
	tail, ok := all[count-fieldsAfterCategory:count], true
	whole := func(text string) int64 {
		number, err := strconv.ParseUint(text, 10, 32)
		ok = ok && err == nil
		return int64(number)
	}
	decimal := func(text string) float64 {
		number, err := strconv.ParseFloat(text, 64)
		ok = ok && err == nil && number >= 0 && !math.IsInf(number, 0)
		return number
	}
	whole(tail[3])
	whole(tail[4])
	node, _, _ := strings.Cut(all[1], ".")
	record := Record{
		Queue: all[0], Node: node, Owner: all[3], Name: all[4], ID: int(whole(all[5])),
		Submitted: whole(all[8]), Started: whole(all[9]), Ended: whole(all[10]),
		Failed: int(whole(all[11])), ExitStatus: int(whole(all[12])), Seconds: whole(all[13]), Resident: decimal(all[16]) * 1024,
		Project: orEmpty(all[31]), Environment: orEmpty(all[33]), Slots: int(whole(all[34])), Task: int(whole(all[35])), CPU: decimal(all[36]),
		Category: orEmpty(strings.Join(all[fieldsBeforeCategory:count-fieldsAfterCategory], ":")), IsPart: tail[1] != "NONE", Memory: decimal(tail[2]),
	}
	return record, ok
}

func orEmpty(field string) string {
	if field == "NONE" {
		return ""
	}
	return field
}

// Requests gives the job's hard -l requests.
func (r Record) Requests() map[string]string {
	hard, _, _ := strings.Cut(" "+r.Category, " -soft ")
	_, list, _ := strings.Cut(hard, " -l ")
	list, _, _ = strings.Cut(list, " -")
	requests := map[string]string{}
	for request := range strings.SplitSeq(list, ",") {
		if name, value, found := strings.Cut(request, "="); found {
			requests[name] = value
		}
	}
	return requests
}
