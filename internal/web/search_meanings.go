package web

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"muster/internal/nodestate"
	"muster/racks"
)

// byIdentity is the kind of the meanings that pick out machines, whether by name, address or MAC.
const byIdentity = "identity"

// meanings gives the ways to read a phrase in lower case, the likeliest first.
// The guesses count only if nothing fits exactly.
func (s *Snapshot) meanings(phrase string) (found []meaning) {
	type reader func(string) (meaning, bool)
	for _, readers := range [][]reader{
		{s.asName, s.asRack, s.asGroup, s.asState, s.asRole, s.asImage, s.asAddress, s.asMAC, s.asSet, s.asUser, s.asJob},
		{s.asPartOfName, s.asEndOfMAC, s.asPartOfImage},
	} {
		for _, read := range readers {
			if m, fits := read(phrase); fits {
				found = append(found, m)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// ifAny keeps a meaning only if some node has it.
func (s *Snapshot) ifAny(m meaning) (meaning, bool) { return m, slices.ContainsFunc(s.Nodes, m.has) }

// without drops a word that says what follows it, as in "group gpu".
func without(word, phrase string) string { return strings.TrimPrefix(phrase, word+" ") }

// asName takes a name with its domain or an extra network's suffix, as a queue instance, or with other padding.
func (s *Snapshot) asName(phrase string) (meaning, bool) {
	name, _, _ := strings.Cut(phrase[strings.LastIndex(phrase, "@")+1:], ".")
	if strings.ContainsAny(phrase, " !&^") || strings.HasPrefix(phrase, "@") {
		return meaning{}, false
	}
	for network := range s.site.Networks {
		if s.byName[name] == nil {
			name = strings.TrimSuffix(name, racks.NameOn("", network))
		}
	}
	nodes := s.looseNames()[loosely(name)]
	if exact := s.byName[name]; exact != nil {
		nodes = []*Node{exact}
	}
	if nodes == nil {
		return meaning{}, false
	}
	return meaning{"the node " + foldNodes(nodes), foldNodes(nodes), byIdentity, func(node *Node) bool { return slices.Contains(nodes, node) }}, true
}

var rackPhrase = regexp.MustCompile(`^@?(?:r|rack)[ _-]?0*(\d{1,4})$`)

func (s *Snapshot) asRack(phrase string) (meaning, bool) {
	match := rackPhrase.FindStringSubmatch(phrase)
	if match == nil {
		return meaning{}, false
	}
	rack, _ := strconv.Atoi(match[1])
	return s.ifAny(meaning{"rack " + match[1], "@rack" + match[1], "rack", func(node *Node) bool { return rack > 0 && node.Rack == rack }})
}

func (s *Snapshot) asGroup(phrase string) (meaning, bool) {
	group := strings.TrimPrefix(without("group", phrase), "@")
	m, used := s.ifAny(meaning{"the group " + group, "@" + group, "group", func(node *Node) bool { return group == "all" || slices.Contains(node.Groups, group) }})
	_, declared := s.site.Groups[group]
	return m, used || declared
}

// stateSynonyms are what people, and other schedulers, call the states.
var stateSynonyms = map[string]string{
	"drain": nodestate.Drained, "draining": nodestate.Drained, "disabled": nodestate.Drained,
	"dead": nodestate.Down, "offline": nodestate.Down, "free": nodestate.Idle, "running": nodestate.Busy, "allocated": nodestate.Busy,
	"faulty": nodestate.Alarm, "execd down": nodestate.ExecdDown, "powered off": nodestate.Off, "up": nodestate.Reachable,
}

func (s *Snapshot) asState(phrase string) (meaning, bool) {
	state := without("state", phrase)
	state = cmp.Or(stateSynonyms[state], state)
	has := func(node *Node) bool { return node.isIn(state) }
	if state == nodestate.Reachable { // as a filter, it is only the nodes that the scheduler has no word for
		has = func(node *Node) bool { return s.Probed && node.State != nodestate.Unreachable }
	}
	return meaning{"the state " + state, "state " + state, "state", has}, slices.Contains(stateFilters, state)
}

func (s *Snapshot) asRole(phrase string) (meaning, bool) {
	role := without("role", phrase)
	return s.ifAny(meaning{"the role " + role, "role " + role, "role", func(node *Node) bool { return string(node.described.Profile.Role) == role }})
}

func (s *Snapshot) asImage(phrase string) (meaning, bool) {
	image := without("image", phrase)
	has := func(node *Node) bool {
		return strings.EqualFold(node.Image, image) || strings.EqualFold(node.RunningImage, image)
	}
	known := slices.ContainsFunc(s.Images, func(i *Image) bool { return strings.EqualFold(i.Name, image) })
	return meaning{"the image " + image, "image " + image, "image", has}, known
}

func (s *Snapshot) asPartOfImage(phrase string) (meaning, bool) {
	if len(phrase) < 3 {
		return meaning{}, false
	}
	starts := func(image string) bool { return strings.HasPrefix(strings.ToLower(image), phrase) }
	return s.ifAny(meaning{"the images that start with " + phrase, phrase, "image", func(node *Node) bool { return starts(node.Image) || starts(node.RunningImage) }})
}

// asAddress takes an address on any of the node's networks, a subnet, or the first numbers of one.
func (s *Snapshot) asAddress(phrase string) (meaning, bool) {
	subnet, err := netip.ParsePrefix(phrase)
	if numbers := strings.Split(strings.TrimRight(phrase, ".*"), "."); err != nil && len(numbers) > 1 && len(numbers) <= 4 {
		subnet, err = netip.ParsePrefix(fmt.Sprintf("%s%s/%d", unpadded(strings.Join(numbers, ".")), strings.Repeat(".0", 4-len(numbers)), 8*len(numbers)))
	}
	if err != nil {
		return meaning{}, false
	}
	label := "the addresses in " + subnet.Masked().String()
	if subnet.IsSingleIP() {
		label = "the address " + subnet.Addr().String()
	}
	return s.ifAny(meaning{label, subnet.String(), byIdentity, func(node *Node) bool {
		return subnet.Contains(node.IP) || slices.ContainsFunc(node.described.Addresses, func(a racks.Address) bool { return subnet.Contains(a.IP) })
	}})
}

func (s *Snapshot) asMAC(phrase string) (meaning, bool) {
	mac, err := racks.ParseMAC(strings.TrimPrefix(without("mac", phrase), "0x"))
	if err != nil {
		return meaning{}, false
	}
	return s.ifAny(meaning{"the MAC " + mac.String(), mac.String(), byIdentity, func(node *Node) bool { return slices.Contains(node.described.MACs(), mac) }})
}

var partOfMAC = regexp.MustCompile(`^([0-9a-f]{2}[:.-]?){2,5}$`)

// asEndOfMAC takes the last bytes, which are what people read off a label, or the maker's first.
func (s *Snapshot) asEndOfMAC(phrase string) (meaning, bool) {
	if !partOfMAC.MatchString(phrase) {
		return meaning{}, false
	}
	digits := macDigits(phrase)
	return s.ifAny(meaning{"the MACs that start or end with " + phrase, phrase, byIdentity, func(node *Node) bool {
		return slices.ContainsFunc(node.macDigits(), func(mac string) bool { return strings.HasPrefix(mac, digits) || strings.HasSuffix(mac, digits) })
	}})
}

// asSet takes a node set that lacks its @, or whose range goes beyond the site.
func (s *Snapshot) asSet(phrase string) (meaning, bool) {
	if strings.Contains(phrase, " ") || !strings.ContainsAny(phrase, "[*?!&^") {
		return meaning{}, false
	}
	for _, set := range []string{phrase, "@" + phrase, phrase + "&@all"} {
		if nodes, _ := s.nodesOfSet(set); len(nodes) > 0 {
			chosen := make(map[*Node]bool, len(nodes))
			for _, node := range nodes {
				chosen[node] = true
			}
			return meaning{"the site's nodes in " + strings.TrimSuffix(set, "&@all"), set, byIdentity, func(node *Node) bool { return chosen[node] }}, true
		}
	}
	return meaning{}, false
}

func (s *Snapshot) asUser(phrase string) (meaning, bool) {
	user := without("user", phrase)
	return s.ifAny(meaning{"the nodes that run jobs of " + user, "user " + user, "jobs", func(node *Node) bool {
		return slices.ContainsFunc(node.jobs, func(job *Job) bool { return strings.EqualFold(job.Owner, user) })
	}})
}

func (s *Snapshot) asJob(phrase string) (meaning, bool) {
	id, err := strconv.Atoi(without("job", phrase))
	if err != nil {
		return meaning{}, false
	}
	return s.ifAny(meaning{fmt.Sprint("the nodes of job ", id), fmt.Sprint("job ", id), "jobs", func(node *Node) bool {
		return slices.ContainsFunc(node.jobs, func(job *Job) bool { return job.ID == id })
	}})
}

func (s *Snapshot) asPartOfName(phrase string) (meaning, bool) {
	if slices.Contains(fillerWords, phrase) {
		return meaning{}, false
	}
	return s.ifAny(meaning{"the names that contain " + phrase, "*" + phrase + "*", byIdentity, func(node *Node) bool { return strings.Contains(node.Name, phrase) }})
}
