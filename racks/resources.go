package racks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const maxCount = 1_000_000_000

var (
	resourceName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_-]{0,62}$`)
	// BuiltInResources are the names and shortcuts in a new cell's qconf -sc, and the words that Grid Engine keeps.
	BuiltInResources = strings.Fields(`all none template global
		arch a calendar c cpu display_win_gui dwg hostname h qname q rerun re seq_no seq slots s tmpdir tmp min_cpu_interval mci num_proc p
		h_core h_cpu h_data h_fsize h_rss h_rt h_stack h_vmem s_core s_cpu s_data s_fsize s_rss s_rt s_stack s_vmem
		load_avg la load_long ll load_medium lm load_short ls np_load_avg nla np_load_long nll np_load_medium nlm np_load_short nls
		m_core core m_socket socket m_thread thread m_topology topo m_topology_inuse utopo
		mem_free mf mem_total mt mem_used mu virtual_free vf virtual_total vt virtual_used vu
		swap_free sf swap_rate sr swap_rsvd srsv swap_total st swap_used su
		booked_memory long_slots`)
)

// ResourceNames lists, in order, the counted resources of the cluster and of its groups.
func (s *Settings) ResourceNames() []string {
	names := SortedKeys(s.Resources)
	for _, group := range s.Groups {
		names = append(names, SortedKeys(group.Resources)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Settings) checkResources() error {
	if err := checkCounts("resources", s.Resources); err != nil {
		return err
	}
	for _, group := range SortedKeys(s.Groups) {
		counts := s.Groups[group].Resources
		if err := checkCounts("groups."+group+".resources", counts); err != nil {
			return err
		}
		for _, name := range SortedKeys(counts) {
			if _, shared := s.Resources[name]; shared {
				return fmt.Errorf("groups.%s.resources: %s is in [resources] too; count it on each node or for the whole cluster", group, name)
			}
		}
	}
	return nil
}

func checkCounts(place string, counts map[string]int) error {
	for _, name := range SortedKeys(counts) {
		switch lower := strings.ToLower(name); {
		case !resourceName.MatchString(name):
			return fmt.Errorf("%s: %q cannot name a resource: use up to 63 letters, digits, hyphens and underscores, starting with a letter", place, name)
		case slices.Contains(BuiltInResources, lower) || strings.HasPrefix(lower, "muster_"):
			return fmt.Errorf("%s: %q cannot name a resource: Grid Engine or muster uses that name", place, name)
		case counts[name] < 0 || counts[name] > maxCount:
			return fmt.Errorf("%s.%s %d is not from 0 to %d", place, name, counts[name], maxCount)
		}
	}
	return nil
}
