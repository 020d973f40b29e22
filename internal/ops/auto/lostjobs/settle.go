package lostjobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"muster/internal/state/holds"
	"muster/racks"
	"muster/services/health"
	sge "muster/sge-port"
	"muster/sge-port/accounting"
	"muster/sge-port/units"
)

// mostLosses, in so many days, stops a job that kills its nodes from going through the cluster.
const mostLosses, lossDays = 3, 30

// outcome is what was done about a loss.
type outcome int

const (
	untouched outcome = iota
	requeued
	requeuedOnHold
	ended
)

// settle requeues the jobs that are rerunnable, ends the others, and says so.
func (s step) settle(ctx context.Context, losses []loss) error {
	var ids []int
	var numbers []string
	for _, l := range losses {
		ids, numbers = append(ids, l.ID), append(numbers, l.Spec())
		if s.DryRun {
			s.Say(fmt.Sprintf("%s: %s: job %s would be requeued or ended, since the node %s", l.node, health.LostJobs, l.Spec(), l.cause))
		}
	}
	if s.DryRun {
		return nil
	}
	addresses, err := s.cell.MailAddresses(ctx, ids)
	if err != nil {
		return err
	}
	repeaters, err := s.placeHolds(ctx, losses)
	if err != nil {
		return err
	}
	done, refused, err := s.cell.Requeue(ctx, numbers)
	outcomes := map[string]outcome{}
	for _, number := range done {
		outcomes[number] = cmp.Or(repeaters[number], requeued)
	}
	for _, number := range refused {
		outcomes[number] = ended
	}
	losses = slices.DeleteFunc(losses, func(l loss) bool { return outcomes[l.Spec()] == untouched })
	// The note comes first, so that no job is seen to have been deleted by root.
	if fault := s.note(losses, outcomes); fault != nil {
		return errors.Join(err, fault)
	}
	if fault := s.cell.OnJobs(ctx, refused, "qdel", "-f"); fault != nil {
		err, losses = errors.Join(err, fault), slices.DeleteFunc(losses, func(l loss) bool { return outcomes[l.Spec()] == ended })
	}
	return errors.Join(err, s.tellAdmin(losses, outcomes), s.tellOwners(losses, outcomes, addresses))
}

func (l loss) task() units.Tasks { return units.Tasks(cmp.Or(l.Task, "1")) }

// placeHolds keeps two kinds of job from starting as soon as they are requeued, and gives the second kind:
// one whose old script has yet to be killed, and one that has been lost too often.
func (s step) placeHolds(ctx context.Context, losses []loss) (map[string]outcome, error) {
	earlier, err := accounting.PathsOn(s.Site.Platform).LossesSince(0, s.Now.AddDate(0, 0, -lossDays).Unix())
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, event := range earlier {
		counts[fmt.Sprint(event.ID, ".", event.Tasks)]++
	}
	var lingering []string
	repeaters := map[string]outcome{}
	for _, l := range losses {
		if l.lingers {
			s.Held[l.Spec()], lingering = l.Nodes[0], append(lingering, l.Spec())
		}
		if counts[fmt.Sprint(l.ID, ".", l.task())]+1 >= mostLosses {
			repeaters[l.Spec()] = requeuedOnHold
		}
	}
	if err := s.save(); err != nil {
		return nil, err
	}
	return repeaters, errors.Join(s.cell.OnJobs(ctx, lingering, "qhold", "-h", "o"), s.cell.OnJobs(ctx, racks.SortedKeys(repeaters), "qhold", "-h", "u"))
}

// note is for `muster job`.
func (s step) note(losses []loss, outcomes map[string]outcome) error {
	var events []accounting.Event
	for _, l := range losses {
		kind := accounting.LostAndRequeued
		if outcomes[l.Spec()] == ended {
			kind = accounting.LostAndEnded
		}
		events = append(events, accounting.Event{Kind: kind, Time: s.Now.Unix(), ID: l.ID, Tasks: l.task(), Text: l.node + " " + l.cause})
	}
	return accounting.PathsOn(s.Site.Platform).NoteLosses(events)
}

func (s step) tellAdmin(losses []loss, outcomes map[string]outcome) (err error) {
	byNode := map[string][]loss{}
	for _, l := range losses {
		byNode[l.node] = append(byNode[l.node], l)
	}
	var nodes []*racks.Node
	totals := map[bool]int{}
	for _, node := range s.Nodes {
		own := byNode[node.Name]
		if len(own) == 0 {
			continue
		}
		numbers := map[bool][]string{}
		for _, l := range own {
			isEnded := outcomes[l.Spec()] == ended
			numbers[isEnded] = append(numbers[isEnded], l.Spec())
		}
		text := "it " + own[0].cause + listed("; requeued ", numbers[false]) + listed("; ended ", numbers[true])
		err = errors.Join(err, s.Record([]*racks.Node{node.Node}, health.LostJobs, text))
		// Repair has its own mail about a node that it holds, or will hold.
		if !node.Holds.Has(holds.Repair) && (!s.Site.Auto.Repair || !node.State.Queue.Lost) {
			nodes = append(nodes, node.Node)
			totals[false], totals[true] = totals[false]+len(numbers[false]), totals[true]+len(numbers[true])
		}
	}
	if len(nodes) == 0 {
		return err
	}
	return errors.Join(err, s.Tell(fmt.Sprintf("Jobs were lost on %s.\nRequeued: %d. Ended, since they are not rerunnable: %d. Their owners have been told.",
		racks.Fold(nodes), totals[false], totals[true])))
}

func listed(label string, numbers []string) string {
	const most = 20
	if len(numbers) == 0 {
		return ""
	} else if len(numbers) > most {
		return fmt.Sprintf("%s%s and %d more", label, strings.Join(numbers[:most], " "), len(numbers)-most)
	}
	return label + strings.Join(numbers, " ")
}

var sequels = map[outcome]string{
	requeued:       "It is back in the queue, and starts again from its beginning.",
	requeuedOnHold: "It has now been on three nodes that went down, so it is back in the queue on hold. If it cannot be the cause, release it with qrls.",
	ended:          "It has been ended, since it is not rerunnable. Submit it again; with qsub -r y it would have been requeued.",
}

func (s step) tellOwners(losses []loss, outcomes map[string]outcome, addresses map[int]string) error {
	for _, l := range losses {
		if l.Owner == sge.TestUser {
			continue
		}
		address := addresses[l.ID]
		if _, host, _ := strings.Cut(address, "@"); !racks.IsPlainAddress(address) || !strings.Contains(host, ".") || strings.HasSuffix(host, "."+s.Site.Network.Domain) {
			address = l.Owner
		}
		text := fmt.Sprintf("Job %s (%s) was lost when %s %s.\n%s", l.Spec(), l.Name, l.node, l.cause, sequels[outcomes[l.Spec()]])
		// qmaster waits for the node to report its old part gone, which one that has forgotten the job never does.
		if l.lingers && outcomes[l.Spec()] != ended {
			text += fmt.Sprintf("\nThe scheduler will not put it on %s again. If it cannot do without that node, copy it with qresub and delete it.", l.node)
		}
		s.TellUser(address, text)
	}
	return s.Save()
}
