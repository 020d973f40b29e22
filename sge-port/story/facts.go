package story

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"muster/racks"
	"muster/racks/nodeset"
	"muster/sge-port/units"
)

// Fact is a figure with its label, ready to show.
type Fact struct{ Label, Value string }

// numberPattern also takes an array as qsub -terse and qstat write it, 7.1-10:1, for the whole array.
var numberPattern = regexp.MustCompile(`^0*([1-9]\d{0,8})(?:\.0*([1-9]\d{0,8})|\.\d+[-,][\d,:-]+)?$`)

// ParseNumber reads JOB or JOB.TASK.
func ParseNumber(text string) (id, task int, _ error) {
	match := numberPattern.FindStringSubmatch(text)
	if match == nil {
		return 0, 0, fmt.Errorf("%.40q is not a job's number, such as 4211, or 4212.17 for a task", text)
	}
	id, _ = strconv.Atoi(match[1])
	task, _ = strconv.Atoi(match[2])
	return id, task, nil
}

// Number is the job's, with the task if the story is of one.
func (s Story) Number() string {
	if s.Task > 0 {
		return fmt.Sprintf("%d.%d", s.ID, s.Task)
	}
	return strconv.Itoa(s.ID)
}

// Facts gives what is known, in the order to show it. It leaves out Text, Next, Messages and LastLines.
func (s Story) Facts() (facts []Fact) {
	add := func(label string, parts ...string) {
		if parts[0] != "" {
			facts = append(facts, Fact{label, strings.Join(parts, "")})
		}
	}
	most := when(len(s.Tasks) > 0, "at most ")
	add("Owner", s.Owner, when(s.Project != "", ", in the project "+s.Project))
	for _, group := range s.Tasks {
		add("Tasks", fmt.Sprintf("%d %s", group.Count, status(group.State, group.Outcome)), when(group.Tasks != "", ": "+abridge(string(group.Tasks))))
	}
	add("Submitted", stamp(s.Submitted))
	add("Started", stamp(s.Started))
	add("Ended", stamp(s.Ended))
	add("Waited", when(s.WaitSeconds > 0 || !s.Started.IsZero(), most+units.Span(lengthOf(s.WaitSeconds))), when(s.State == Waiting, " so far"))
	add("Earlier runs", when(s.EarlierRuns > 0, strconv.Itoa(s.EarlierRuns)))
	add("Nodes", abridge(nodeset.Fold(s.Nodes)), ", in ", s.Queue)
	add("Slots", when(s.Slots > 0, strconv.Itoa(s.Slots)), when(len(s.Tasks) > 0, " a task"))
	var requests []string
	for _, name := range racks.SortedKeys(s.Requests) {
		value := s.Requests[name]
		if length := units.Duration(value); length > 0 && (strings.HasSuffix(name, "_rt") || strings.HasSuffix(name, "_cpu")) {
			value = units.Clock(length)
		}
		requests = append(requests, name+"="+value)
	}
	add("Asked for", strings.Join(requests, ","))
	if !s.Started.IsZero() {
		add("Time", most+units.Span(lengthOf(s.RunSeconds)), against(float64(s.RunSeconds), float64(s.TimeLimitSeconds), units.Span(lengthOf(s.TimeLimitSeconds))+" allowed"))
		add("CPU", when(s.CoreSeconds > 0, units.Span(lengthOf(int64(s.CPUSeconds)))), against(s.CPUSeconds, s.CoreSeconds, "its slots' time"))
		add("Memory", s.memoryUsed())
	}
	ofTask := when(len(s.Tasks) > 0, fmt.Sprintf(" (task %d)", s.ShownTask))
	add("Directory", s.Directory)
	add("Command", s.Command)
	add("Output", s.Output, ofTask, when(s.NoOutput, ", which is not there. A job from qrsh or qlogin has none"))
	add("Errors", when(s.Errors != s.Output, s.Errors), ofTask)
	return facts
}

func (s Story) memoryUsed() string {
	resident := when(s.ResidentBytes > 0, "its largest process had "+units.Size(s.ResidentBytes)+" in RAM")
	switch {
	case s.MemoryBytes > 0:
		return units.Size(s.MemoryBytes) + " at its peak" + against(s.MemoryBytes, s.MemoryAskedBytes, units.Size(s.MemoryAskedBytes)+" asked for") + when(resident != "", "; "+resident)
	case s.State == Ended:
		return resident
	}
	return "not reported yet"
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func against(used, limit float64, words string) string {
	return when(limit > 0, fmt.Sprintf(", %.0f%% of %s", 100*used/limit, words))
}

func stamp(moment time.Time) string { return when(!moment.IsZero(), moment.Format(time.DateTime)) }

// abridge keeps a scattered set of tasks or nodes to a line or two.
func abridge(list string) string {
	const longest = 150
	if len(list) <= longest {
		return list
	}
	return list[:max(strings.LastIndexByte(list[:longest], ','), 0)] + " and more"
}
