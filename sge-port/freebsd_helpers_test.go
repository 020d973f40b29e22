package sge_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab"
	"muster/lab/labtest"
)

const mebibyte = 1 << 20

// portJob is a job of the demo user's, in a lab of FreeBSD nodes.
type portJob struct {
	lab *labtest.Lab
	id  string
}

// submitScript submits sh commands, and deletes the job when the test ends.
func submitScript(t *testing.T, l *labtest.Lab, options, script string) portJob {
	t.Helper()
	id := l.As(lab.DemoUser).Sh(t, fmt.Sprintf("printf '%%s\\n' %s | qsub -terse -S /bin/sh -j y -o 'port-$JOB_ID.out' %s",
		shellescape.Quote(script), options))
	t.Cleanup(func() { _, _ = l.Try("qdel " + id + "; rm -f ~demo/port-" + id + ".out") })
	return portJob{l, id}
}

func (j portJob) awaitOutput(t *testing.T, want string) string {
	t.Helper()
	return j.lab.Eventually(t, "cat ~demo/port-"+j.id+".out", want)
}

// accounting waits for the job's end, and gives the first word of each of qacct's fields.
func (j portJob) accounting(t *testing.T) map[string]string {
	t.Helper()
	fields := map[string]string{}
	for line := range strings.Lines(j.lab.Eventually(t, "qacct -j "+j.id, "maxvmem")) {
		if words := strings.Fields(line); len(words) > 1 {
			fields[words[0]] = words[1]
		}
	}
	return fields
}

// loadValue is a script that prints what a node last reported.
func loadValue(node, name string) string {
	return fmt.Sprintf(`qconf -se %s | tr -s ', \\' '\n' | sed -n 's/^%s=//p'`, node, name)
}

// quantity reads a number as Grid Engine prints it: 2.5, 3s, 512.0M or 1.2GB.
func quantity(t *testing.T, text string) float64 {
	t.Helper()
	digits := strings.TrimRight(text, "KMGBs")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		t.Fatalf("%q is not a quantity", text)
	}
	unit := strings.TrimRight(text[len(digits):], "Bs")
	return number * map[string]float64{"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}[unit]
}

func wantNear(t *testing.T, what string, got, want, margin float64) {
	t.Helper()
	if math.Abs(got-want) > margin {
		t.Errorf("%s is %.2f, want %.2f give or take %.2f", what, got, want, margin)
	}
}
