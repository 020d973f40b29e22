package nodestate

import (
	"fmt"
	"slices"
	"strings"

	"muster/racks"
)

// States are the words that select nodes. A node is in several.
var States = []string{Reachable, Unreachable, Off, Down, Idle, Busy, Drained, Alarm, Error, ExecdDown, Absent, Unknown, Unmonitored, Login, Storage, Current, NeedsPush, NeedsBoot}

// Filter selects the nodes that are in one state of each of its lists.
type Filter [][]string

// ParseFilter reads lists such as "idle,busy".
func ParseFilter(lists []string) (filter Filter, err error) {
	for _, list := range lists {
		words := strings.Split(list, ",")
		for _, word := range words {
			if !slices.Contains(States, word) {
				return nil, fmt.Errorf("%q is not a state; the states are %s", word, strings.Join(States, ", "))
			}
		}
		filter = append(filter, words)
	}
	return filter, nil
}

// Sources are those that the filter needs.
func (f Filter) Sources() (sources Sources) {
	for _, word := range slices.Concat(f...) {
		switch word {
		case Off:
			sources |= AskOff
		case Reachable, Unreachable, Down:
			sources |= AskPorts | AskOff
		case Unmonitored:
			sources |= AskGanglia
		case Current, NeedsPush, NeedsBoot:
			sources |= AskPorts | AskSettings
		default:
			sources |= AskPorts | AskQueues | AskReasons
		}
	}
	return sources
}

// Select takes the nodes that the report is of. It fails if a source that would know is down.
func (f Filter) Select(report Report, nodes []*racks.Node) (chosen []*racks.Node, err error) {
	for i, node := range nodes {
		inAll := true
		for _, words := range f {
			inAny := false
			for _, word := range words {
				is, err := report.is(report.Nodes[i], word)
				if err != nil {
					return nil, err
				}
				inAny = inAny || is
			}
			inAll = inAll && inAny
		}
		if inAll {
			chosen = append(chosen, node)
		}
	}
	return chosen, nil
}

func (r Report) is(node Node, word string) (bool, error) {
	if r.NotProbed != nil && word != Unknown {
		return false, r.NotProbed
	}
	switch word {
	case Reachable, Unreachable:
		return node.Reachable == (word == Reachable), nil
	case Off:
		return node.Summary == Off, r.OffErr
	case Down:
		return node.Summary == Unreachable, r.OffErr
	case Unmonitored:
		return node.Load == nil, r.GangliaErr
	case NeedsPush:
		return node.NeedsPush, r.SettingsErr
	case Current, NeedsBoot:
		return node.SettingsState == word, r.SettingsErr
	case Unknown:
		return node.Scheduler == word, nil
	}
	return node.Scheduler == word, r.SchedulerErr
}
