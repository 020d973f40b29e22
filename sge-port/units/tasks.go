package units

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Tasks is a set of an array's tasks, as Grid Engine writes it: 1-9:2,12.
type Tasks string

func (t Tasks) eachRange(visit func(first, last, step int)) {
	for part := range strings.SplitSeq(string(t), ",") {
		bounds, stride, _ := strings.Cut(strings.TrimSpace(part), ":")
		low, high, _ := strings.Cut(bounds, "-")
		first, err := strconv.Atoi(low)
		last, _ := strconv.Atoi(high)
		step, _ := strconv.Atoi(stride)
		if err == nil {
			visit(first, max(first, last), max(step, 1))
		}
	}
}

// Len is the number of tasks.
func (t Tasks) Len() (total int) {
	t.eachRange(func(first, last, step int) { total += (last-first)/step + 1 })
	return total
}

// Has says that the task is one of them.
func (t Tasks) Has(task int) (found bool) {
	t.eachRange(func(first, last, step int) { found = found || first <= task && task <= last && (task-first)%step == 0 })
	return found
}

// List gives each task.
func (t Tasks) List() (tasks []int) {
	t.eachRange(func(first, last, step int) {
		for task := first; task <= last; task += step {
			tasks = append(tasks, task)
		}
	})
	return tasks
}

// FoldTasks writes ascending tasks in ranges that qsub -t and qdel take.
func FoldTasks(tasks []int) Tasks {
	var parts []string
	for len(tasks) > 0 {
		length := 1
		for length < len(tasks) && tasks[length]-tasks[length-1] == tasks[1]-tasks[0] {
			length++
		}
		switch {
		case length > 1 && tasks[1]-tasks[0] == 1:
			parts = append(parts, fmt.Sprintf("%d-%d", tasks[0], tasks[length-1]))
		case length > 2:
			parts = append(parts, fmt.Sprintf("%d-%d:%d", tasks[0], tasks[length-1], tasks[1]-tasks[0]))
		default:
			parts, length = append(parts, strconv.Itoa(tasks[0])), 1
		}
		tasks = tasks[length:]
	}
	return Tasks(strings.Join(parts, ","))
}

// First is the first task, or 0 if there is none.
func (t Tasks) First() (task int) {
	t.eachRange(func(first, _, _ int) { task = cmp.Or(task, first) })
	return task
}
