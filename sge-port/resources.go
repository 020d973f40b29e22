package sge

import (
	"context"
	"slices"
	"strings"

	"muster/sge-port/units"
)

// These steps set what policy.go has beside plain attributes. Like those, each is set once.

func (s *syncer) setTotals(ctx context.Context, _ map[string][]string) error {
	totals := clusterTotals(s.site)
	return s.once("global host", "complex_values", totals, func() error {
		s.report("keep " + units.Count(shortSlots(s.site), "slot") + " for short jobs")
		if s.dryRun {
			return nil
		}
		_, err := s.Run(ctx, "qconf", "-mattr", "exechost", "complex_values", totals, "global")
		return err
	})
}

func (s *syncer) addMemoryQuota(ctx context.Context, _ map[string][]string) error {
	return s.once("quota", "muster_memory", "added", func() error {
		quotas, err := s.list(ctx, "-srqsl")
		if err != nil || slices.Contains(quotas, "muster_memory") {
			return err
		}
		return s.change(ctx, "book memory against each node's total", upload{"-Arqs", "quota", memoryQuota})
	})
}

func (s *syncer) addShareTree(ctx context.Context, _ map[string][]string) error {
	return s.once("share", "tree", "added", func() error {
		// The admin's own tree stays.
		if tree, _ := s.Run(ctx, "qconf", "-sstree"); strings.Contains(tree, "childnodes") {
			return nil
		}
		return s.change(ctx, "give each user an equal share", upload{"-Astree", "tree", usersBranch("Root", "1").String()})
	})
}

// once calls set unless the value is recorded as set.
func (s *syncer) once(kind, name, value string, set func() error) error {
	settings := s.unapplied(kind, object{{name, value}})
	if len(settings) == 0 {
		return nil
	}
	err := set()
	if err == nil {
		s.record(kind, settings)
	}
	return err
}

func (s *syncer) tuneComplexes(ctx context.Context, _ map[string][]string) error {
	settings := s.unapplied("complex", allComplexes(s.site))
	if len(settings) == 0 {
		return nil
	}
	dump, err := s.Run(ctx, "qconf", "-sc")
	if err != nil {
		return err
	}
	complexes := parseObject(dump)
	var names []string
	for _, setting := range settings {
		names = append(names, setting.name)
		if complexes.get(setting.name) == "" {
			complexes = append(complexes, setting)
		}
	}
	err = s.change(ctx, "define the resources "+strings.Join(names, ", "), upload{"-Mc", "complexes", complexes.withAll(settings).String()})
	if err == nil {
		s.record("complex", settings)
	}
	return err
}
