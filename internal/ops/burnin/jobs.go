package burnin

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/fanout"
	"muster/racks"
	sge "muster/sge-port"
	"muster/sge-port/units"
)

//go:embed test.sh
var testScript string

const (
	jobPrefix = "burn-in."
	// startLimit is how long a job may wait, on a node that has nothing else to do.
	startLimit = 15 * time.Minute
	// lostLimit is how long qmaster may miss a node under test.
	lostLimit = 2 * time.Minute
	// unsure is progress.Queue while the queue is being changed.
	unsure = "?"
)

// dataMiB is how much a test works on. For the network, it is the messages in a trial.
func (r *run) dataMiB(f *facts, test string) int {
	mib := min(f.FreeMiB*8/10, f.MemoryMiB*3/4)
	switch test {
	case disk:
		mib = min(f.MemoryMiB, 16<<10)
	case network:
		mib = 200
	}
	if r.Size != "" {
		mib = min(mib, int(units.Amount(r.Size))>>20)
	}
	return max(mib, 1)
}

// order is the size of HPL's matrix: what fits the memory, and a core of 10 GFlops would solve in the time.
func (r *run) order(f *facts) int {
	const block = 192
	fits := math.Sqrt(float64(r.dataMiB(f, hpl)) * (1 << 20) / 8)
	inTime := math.Cbrt(1.5 * 10e9 * float64(f.Slots) * float64(r.Seconds))
	return max(int(min(fits, inTime))/block, 1) * block
}

// timeLimit allows for a last pass that begins as the time ends, and for a slow node.
func (r *run) timeLimit(f *facts, test string) time.Duration {
	const slack, slowestMiBs = 15 * time.Minute, 10
	seconds := 2 * r.Seconds
	switch test {
	case memory:
		seconds += r.dataMiB(f, test) / f.Slots / slowestMiBs
	case disk:
		seconds += r.dataMiB(f, test) / slowestMiBs / 2
	case hpl:
		seconds += r.Seconds
	case network:
		seconds = 0
	}
	return time.Duration(seconds)*time.Second + slack
}

func (p *pass) plan(r *run, m *member, test string) {
	p.Jobs++
	m.Job = &job{Name: fmt.Sprintf("%s%s.%d", jobPrefix, test, p.Jobs), Test: test, Limit: r.timeLimit(m.Facts, test), Planned: p.now, LookedAt: p.now}
}

func (p *pass) script(r *run, m *member) string {
	server := ""
	if other := p.tracker.Named(m.Job.With); m.Job.Sends && other != nil {
		server = other.IP.String()
	}
	return fmt.Sprintf("test=%s output=%s/%s seconds=%d mib=%d order=%d server=%s\n%s",
		m.Job.Test, outputDir, m.Job.Name, r.Seconds, r.dataMiB(m.Facts, m.Job.Test), r.order(m.Facts), server, testScript)
}

// queued gives the scheduler's burn-in jobs, by name.
func (p *pass) queued() map[string]sge.Job {
	all, ours := slices.Clone(p.scheduler.Waiting), map[string]sge.Job{}
	for _, host := range p.scheduler.Hosts {
		all = append(all, host.Jobs...)
	}
	for _, job := range all {
		if job.Owner == sge.TestUser && strings.HasPrefix(job.Name, jobPrefix) {
			ours[job.Name] = job
		}
	}
	return ours
}

// deleteStrayJobs deletes those that no node waits for. It forces, since the node may be dead.
func (p *pass) deleteStrayJobs(ctx context.Context) error {
	stray := p.queued()
	for _, m := range p.byMAC() {
		if m.Job != nil {
			delete(stray, m.Job.Name)
		}
	}
	for batch := range slices.Chunk(racks.SortedKeys(stray), 500) {
		argv := []string{"qdel", "-f"}
		for _, name := range batch {
			argv = append(argv, strconv.Itoa(stray[name].ID))
		}
		if _, err := p.cell.Run(ctx, argv...); err != nil && !strings.Contains(err.Error(), "does not exist") {
			return err
		}
	}
	return nil
}

// setQueue keeps just the nodes under test in the queue.
func (p *pass) setQueue(ctx context.Context) error {
	var nodes []*racks.Node
	for _, r := range p.Runs {
		for _, m := range r.active() {
			if m.Facts != nil && !r.Judged {
				nodes = append(nodes, p.node(m))
			}
		}
	}
	wanted := racks.Fold(nodes)
	if p.Queue == wanted {
		return nil
	}
	p.Queue = unsure
	if err := p.save(); err != nil {
		return err
	} else if err := p.cell.SetBurnInQueue(ctx, nodes); err != nil {
		return err
	}
	p.Queue = wanted
	return nil
}

// submit sends the jobs that are planned. It also enables the queue for each that waits, since any later drain disables it.
func (p *pass) submit(ctx context.Context) error {
	queued := p.queued()
	var instances []string
	for _, r := range p.Runs {
		for _, m := range r.active() {
			if m.Job == nil || !m.Job.Started.IsZero() {
				continue
			}
			if _, has := queued[m.Job.Name]; !has && !m.Job.Submitted {
				if err := p.cell.SubmitBurnIn(ctx, p.node(m), m.Job.Name, p.script(r, m), m.Job.Limit); err != nil {
					p.Queue = unsure // it may have been deleted
					return errors.Join(fmt.Errorf("submitting the %s test of %s", m.Job.Test, m.Name), err)
				}
			}
			m.Job.Submitted, instances = true, append(instances, sge.BurnInQueue+"@"+m.Name)
		}
	}
	return p.cell.Qmod(ctx, "-e", instances)
}

// readScript prints the last line of each job, after its name.
const readScript = `cd "$1" 2>/dev/null && [ -e prepared ] || { echo restarted yes; exit; }
for file in burn-in.*; do [ ! -f "$file" ] || tail -n 1 "$file" | cut -c 1-300 | sed "s/^/$file /"; done`

// collect reads the verdict of each job that has ended, and looks once a minute for a node that has restarted under its job.
func (p *pass) collect(ctx context.Context, r *run) error {
	queued := p.queued()
	var due []*member
	for _, m := range r.active() {
		if m.Job == nil {
			continue
		}
		entry, isQueued := queued[m.Job.Name]
		if p.watch(m, entry) && m.Job.Submitted && (!isQueued || p.now.Sub(m.Job.LookedAt) >= time.Minute) {
			due = append(due, m)
		}
	}
	outputs, err := p.onNodes(ctx, due, readScript, outputDir)
	for i, output := range outputs {
		m := due[i]
		if m.Job == nil || output.Status != fanout.OK { // watch ends that in time
			continue
		}
		m.Job.LookedAt = p.now
		said := fields(output.Stdout)
		if _, isQueued := queued[m.Job.Name]; said["restarted"] != "" {
			m.abandon(Failed, "it restarted during the test")
		} else if !isQueued {
			r.settle(m, m.Job.outcome(said[m.Job.Name], p.now))
		}
	}
	r.dropBrokenPairs()
	return err
}

// watch gives up on a job that will not end, and says whether its node may be asked about it.
func (p *pass) watch(m *member, entry sge.Job) bool {
	j := m.Job
	if j.Started.IsZero() && !entry.Started.IsZero() {
		j.Started = p.now
	}
	if !p.scheduler.Hosts[m.Name].Flags.Lost() {
		j.LostSince = time.Time{}
	} else if j.LostSince.IsZero() {
		j.LostSince = p.now
	}
	switch waited := p.now.Sub(j.Planned); {
	case !j.LostSince.IsZero():
		if p.now.Sub(j.LostSince) >= lostLimit {
			m.abandon(Failed, "it stopped answering during the test")
		}
	case entry.ID != 0 && entry.Doing() == "error":
		m.abandon(Untested, "its job could not start")
	case j.Started.IsZero() && waited > startLimit && (entry.ID != 0 || !j.Submitted):
		m.abandon(Untested, "its job did not start within "+units.Span(startLimit))
	case waited > startLimit+j.Limit+lostLimit && entry.ID != 0:
		m.abandon(Failed, "the test hung")
	case entry.ID == 0 && j.Submitted && !j.Unread.IsZero() && p.now.Sub(j.Unread) > startLimit:
		m.abandon(Untested, "its verdict cannot be read over ssh")
	default:
		if entry.ID == 0 && j.Submitted && j.Unread.IsZero() {
			j.Unread = p.now
		}
		return true
	}
	return false
}

// outcome reads the last line of a job that has ended.
func (j *job) outcome(line string, now time.Time) Outcome {
	word, text, _ := strings.Cut(line, " ")
	figure, err := strconv.ParseFloat(text, 64)
	switch {
	case word == "figure" && err == nil && !math.IsInf(figure, 0) && (figure > 0 || (figure == 0 && j.With != "" && !j.Sends)):
		return Outcome{Verdict: Passed, Figure: figure}
	case word == Failed || word == Untested:
		return Outcome{Verdict: word, Detail: text}
	case !j.Started.IsZero() && now.Sub(j.Started) >= j.Limit-time.Minute: // the start is seen up to a round late
		return Outcome{Verdict: Failed, Detail: "the test did not end within " + units.Span(j.Limit)}
	}
	return Outcome{Verdict: Untested, Detail: "its job ended with no verdict: " + cmp.Or(line, "it printed nothing")}
}

func (r *run) settle(m *member, outcome Outcome) {
	if m.Job.Test != network {
		m.Outcomes[m.Job.Test] = outcome
	} else if m.Job.Sends {
		r.noteLink(m, outcome)
	}
	m.Job = nil
}

// abandon gives the present test its verdict, and the node no further test.
func (m *member) abandon(verdict, why string) {
	m.Outcomes[m.Job.Test] = Outcome{Verdict: verdict, Detail: why}
	m.stop(why)
}
