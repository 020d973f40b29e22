package web_test

import (
	"os/exec"
	"strings"
	"testing"
)

// Debian's python3 is named, since only it sees Debian's packages.
const debianPython = "/usr/bin/python3"

const printSamples = `import sys
from prometheus_client.parser import text_string_to_metric_families as parse
for family in parse(sys.stdin.read()):
    for sample in family.samples:
        print(family.type, sample.name, *sample.labels.values(), float(sample.value))`

func TestPrometheusReadsTheMetrics(t *testing.T) {
	if exec.Command(debianPython, "-c", "import prometheus_client").Run() != nil {
		t.Skip("python3-prometheus-client is not installed")
	}
	readings := madeUp(t, 10, "")
	readings.Report.Nodes[0].Jobs[0].Owner = "a\"b\\c\n} 1"
	parser := exec.Command(debianPython, "-c", printSamples)
	parser.Stdin = strings.NewReader(visit(t, readings).get("/metrics", 200, `!muster_node_load1{node="r01n10"}`))
	samples, err := parser.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v", samples, err)
	}
	for _, want := range []string{
		"nodes busy 6.0", "nodes drained 0.0", "node_up r01n10 0.0", "node_load1 r01n05 5.0", "node_info r01n03 1 idle base 1.0", "slots 80.0",
		"slots_used 48.0", "jobs waiting 6.0", "problems down 1.0", "image_nodes_running base 9.0", "user_slots_used a\"b\\c\n} 1 8.0",
	} {
		if !strings.Contains(string(samples), "gauge muster_"+want+"\n") {
			t.Errorf("no %q in\n%s", want, samples)
		}
	}
}
