package web

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"muster/internal/nodestate"
	"muster/racks"
)

// exposition is text in Prometheus's format 0.0.4.
type exposition struct{ text []byte }

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// gauge starts a metric, and gives the function that adds a sample with a value for each label.
func (e *exposition) gauge(name, help string, labels ...string) func(value float64, labelValues ...string) {
	e.text = fmt.Appendf(e.text, "# HELP muster_%s %s\n# TYPE muster_%[1]s gauge\n", name, help)
	return func(value float64, labelValues ...string) {
		pairs := make([]string, len(labels))
		for i, label := range labels {
			pairs[i] = label + `="` + labelEscapes.Replace(strings.ToValidUTF8(labelValues[i], "?")) + `"`
		}
		e.text = append(e.text, "muster_"+name...)
		if len(pairs) > 0 {
			e.text = append(e.text, "{"+strings.Join(pairs, ",")+"}"...)
		}
		e.text = append(strconv.AppendFloat(append(e.text, ' '), value, 'f', -1, 64), '\n')
	}
}

func serveMetrics(w http.ResponseWriter, request *http.Request, s *Snapshot) {
	text, _ := s.cached("metrics", func() ([]byte, error) { return s.metrics(), nil })
	send(w, request, http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", text)
}

// metrics leaves out what a source that is down would have said: a zero would be a lie.
func (s *Snapshot) metrics() []byte {
	e := &exposition{}
	e.gauge("snapshot_timestamp_seconds", "When the sources were asked.")(float64(s.Taken.Unix()))
	e.gauge("probed", "Whether the cluster was asked, which off its head takes --probe.")(oneIf(s.Probed))
	up := e.gauge("source_up", "Whether the source answered.", "source")
	for _, source := range s.Sources {
		if source.State != "off" {
			up(oneIf(source.State == "up"), source.Name)
		}
	}
	s.nodeMetrics(e)
	if s.Up(schedulerSource) {
		s.schedulerMetrics(e)
	}
	if s.Up(nagiosSource) {
		counts := map[string]int{"down": 0, "unreachable": 0, "warning": 0, "critical": 0, "unknown": 0}
		for _, problem := range s.Problems {
			counts[problem.State]++
		}
		addCounts(e.gauge("problems", "Nagios's problems, by state.", "state"), counts)
	}
	assigned := e.gauge("image_nodes_assigned", "Nodes that are set to boot the image.", "image")
	for _, image := range s.Images {
		assigned(float64(image.Assigned), image.Name)
	}
	if s.Up(gangliaSource) {
		running := e.gauge("image_nodes_running", "Nodes that report running the image.", "image")
		for _, image := range s.Images {
			running(float64(image.Running), image.Name)
		}
	}
	if s.Upgrade != nil {
		nodes := e.gauge("upgrade_nodes", "Nodes of the last upgrade, by stage.", "image", "stage")
		for _, stage := range s.Upgrade.Stages {
			nodes(float64(stage.Count), s.Upgrade.Image, stage.Name)
		}
	}
	return e.text
}

func (s *Snapshot) nodeMetrics(e *exposition) {
	count := e.gauge("nodes", "Nodes, by state.", "state")
	for _, state := range nodeStates {
		count(float64(s.Totals.States[state]), state)
	}
	info := e.gauge("node_info", "Always 1: a node's place, state and image.", "node", "rack", "state", "image")
	for _, node := range s.Nodes {
		info(1, node.Name, node.described.Get("rack"), node.State, node.Image)
	}
	if !s.Probed {
		return
	}
	up := e.gauge("node_up", "Whether the node's sshd accepts a connection.", "node")
	for _, node := range s.Nodes {
		up(oneIf(node.State != nodestate.Unreachable), node.Name)
	}
	off := e.gauge("node_off", "Whether the node is off on purpose.", "node")
	for _, node := range s.Nodes {
		off(oneIf(node.Off != nil), node.Name)
	}
	load := e.gauge("node_load1", "The load average over a minute, if Ganglia hears the node.", "node")
	for _, node := range s.Nodes {
		if node.Load != nil {
			load(*node.Load, node.Name)
		}
	}
}

func (s *Snapshot) schedulerMetrics(e *exposition) {
	e.gauge("slots", "Slots of all nodes.")(float64(s.Totals.Slots))
	e.gauge("slots_used", "Slots that run jobs.")(float64(s.Totals.Used))
	addCounts(e.gauge("jobs", "Jobs, by state.", "state"), map[string]int{"running": s.Totals.Running, "waiting": s.Totals.Waiting})
	used := e.gauge("node_slots_used", "The node's slots that run jobs.", "node")
	for _, node := range s.Nodes {
		used(float64(node.Used), node.Name)
	}
	byUser := map[string]int{}
	for _, job := range s.Jobs[:s.Totals.Running] {
		byUser[job.Owner] += job.Slots
	}
	addCounts(e.gauge("user_slots_used", "Slots that run the user's jobs.", "user"), byUser)
}

func addCounts(sample func(float64, ...string), counts map[string]int) {
	for _, label := range racks.SortedKeys(counts) {
		sample(float64(counts[label]), label)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
