package web

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"muster/internal/nodestate"
	"muster/internal/state/windows"
	"muster/racks"
	"muster/racks/elevation"
)

// nodeStates are the values of Node.State.
var nodeStates = slices.DeleteFunc(slices.Clone(nodestate.Summaries), func(word string) bool { return word == nodestate.Off })

// Snapshot joins the readings.
func (r Readings) Snapshot() *Snapshot {
	s := &Snapshot{
		Cluster: r.Site.Name, Taken: r.Taken, Sources: r.sources(), Totals: Totals{States: map[string]int{}},
		Nodes: []*Node{}, Jobs: []*Job{}, Problems: []Problem{}, Upgrade: r.Upgrade, Maintenance: []windows.Notice{},
		records: r.Records, caches: cmp.Or(r.caches, &caches{}),
		site: r.Site, elevations: elevation.Of(r.Site), byName: make(map[string]*Node, len(r.Nodes)),
	}
	s.looseNames = sync.OnceValue(s.indexLooseNames)
	s.Probed = r.Report.NotProbed == nil
	if !s.Probed {
		s.NotProbed = r.Report.NotProbed.Error()
	}
	for i, described := range r.Nodes {
		node := newNode(described, r.Report.Nodes[i])
		s.Nodes, s.byName[node.Name] = append(s.Nodes, node), node
		s.Totals.States[node.State]++
		s.Totals.Slots += node.Slots
		s.Totals.Used += node.Used
		if r.Report.Nodes[i].Reachable {
			s.Totals.Reachable++
		} else if node.Off != nil {
			s.Totals.Off++
		}
	}
	for _, problem := range r.Problems {
		// Nagios learns that a node is off, or in maintenance, only at its next check.
		if node := s.byName[problem.Host]; node == nil || node.Off == nil && node.Maintenance == 0 {
			s.Problems = append(s.Problems, Problem{problem, problem.Explain(r.Site, node != nil)})
		}
	}
	for _, window := range r.Windows {
		s.Maintenance = append(s.Maintenance, window.Notice())
	}
	s.joinJobs(r.Report)
	s.joinReasons(r.Reasons)
	if r.ReasonsErr != nil {
		s.ReasonsError = r.ReasonsErr.Error()
	}
	s.joinImages(r)
	return s
}

func newNode(described *racks.Node, seen nodestate.Node) *Node {
	node := &Node{
		Name: described.Name, IP: described.IP, Rack: described.Rack, Unit: described.Unit, Groups: described.Groups,
		State: seen.SummaryWithoutOff(), Summary: seen.Summary, Off: seen.Off, Reason: seen.Reason, Explanation: seen.Explanation(),
		Cores: described.Slots(), Slots: seen.Slots, Used: seen.Used,
		Image: described.Image, RunningImage: seen.RunningImage, described: described,
	}
	if seen.Maintenance != nil {
		node.Maintenance = seen.Maintenance.ID
	}
	// A node may report anything, and NaN has no form in JSON.
	if seen.Load != nil && plausible(*seen.Load) {
		node.Load = seen.Load
	}
	if cores, _ := seen.Ganglia.Number("cpu_num"); described.Cores == 0 && plausible(cores) {
		node.Cores = max(int(cores), 1)
	}
	if kibibytes, _ := seen.Ganglia.Number("mem_total"); plausible(kibibytes) {
		node.MemoryBytes = int64(kibibytes) << 10
	}
	if seconds, _ := seen.Ganglia.Number("boottime"); seconds > 0 && plausible(seconds) {
		node.Booted = time.Unix(int64(seconds), 0)
	}
	return node
}

func plausible(figure float64) bool { return figure >= 0 && figure < 1e11 }

// joinJobs makes one job of the shares that qstat lists under each node.
func (s *Snapshot) joinJobs(report nodestate.Report) {
	type key struct {
		id   int
		task string
	}
	running := map[key]*Job{}
	for i, node := range s.Nodes {
		for _, share := range report.Nodes[i].Jobs {
			job := running[key{share.ID, share.Task}]
			if job == nil {
				job = &Job{Job: share}
				s.Jobs, running[key{share.ID, share.Task}] = append(s.Jobs, job), job
			} else {
				job.Slots += share.Slots
			}
			if !slices.Contains(node.jobs, job) {
				job.Nodes, node.jobs = append(job.Nodes, node.Name), append(node.jobs, job)
			}
		}
	}
	slices.SortFunc(s.Jobs, func(a, b *Job) int {
		return cmp.Or(a.ID-b.ID, len(a.Task)-len(b.Task), cmp.Compare(a.Task, b.Task))
	})
	s.Totals.Running, s.Totals.Waiting = len(s.Jobs), len(report.Waiting)
	for _, job := range report.Waiting {
		s.Jobs = append(s.Jobs, &Job{Job: job, Waiting: true})
	}
}

func (s *Snapshot) joinImages(r Readings) {
	images := map[string]*Image{}
	for _, stored := range r.Images {
		images[stored.Name] = &Image{Name: stored.Name, Version: stored.Version, Built: stored.Built, Stored: true}
	}
	named := func(name string) *Image {
		if images[name] == nil {
			images[name] = &Image{Name: name}
		}
		return images[name]
	}
	for _, node := range s.Nodes {
		named(node.Image).Assigned++
		named(node.RunningImage).Running++
	}
	delete(images, "")
	s.Images = []*Image{}
	for _, name := range racks.SortedKeys(images) {
		s.Images = append(s.Images, images[name])
	}
	slices.SortStableFunc(s.Images, func(a, b *Image) int { return b.Assigned - a.Assigned })
}
