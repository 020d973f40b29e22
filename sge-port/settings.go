package sge

import (
	"context"
	"slices"

	"muster/racks"
)

// applyPolicy sets the values of policy.go, other than the queue's.
func (s *syncer) applyPolicy(ctx context.Context, _ map[string][]string) error {
	if err := s.tune(ctx, "global", clusterPolicy(s.site), "-Mconf", "-sconf"); err != nil {
		return err
	}
	if err := s.tune(ctx, "scheduler", schedulerPolicy(s.site), "-Msconf", "-ssconf"); err != nil {
		return err
	}
	wanted := environments(s.site)
	for _, name := range racks.SortedKeys(wanted) {
		if !slices.Contains(s.environments, name) {
			blank, err := s.template(ctx, "-ap", name)
			if err == nil {
				err = s.change(ctx, "add the parallel environment "+name, upload{"-Ap", name, blank.withAll(wanted[name]).String()})
			}
			if err != nil {
				return err
			}
			s.record(name, wanted[name])
		}
		if err := s.tune(ctx, name, wanted[name], "-Mp", "-sp", name); err != nil {
			return err
		}
	}
	return nil
}

// tune edits an object that exists. qconf dumps it with show, and takes it back with modify.
func (s *syncer) tune(ctx context.Context, name string, wanted object, modify string, show ...string) error {
	settings := s.unapplied(name, wanted)
	if len(settings) == 0 {
		return nil
	}
	dump, err := s.Run(ctx, append([]string{"qconf"}, show...)...)
	if err == nil {
		err = s.change(ctx, "tune the settings of "+name, upload{modify, name, parseObject(dump).withAll(settings).String()})
	}
	if err == nil {
		s.record(name, settings)
	}
	return err
}

func (o object) withAll(settings object) object {
	for _, setting := range settings {
		o = o.with(setting.name, setting.value)
	}
	return o
}

// unapplied picks the values that muster has not set yet.
func (s *syncer) unapplied(name string, wanted object) object {
	return slices.DeleteFunc(slices.Clone(wanted), func(a attribute) bool { return s.ledger.Values[name+" "+a.name] == a.value })
}

func (s *syncer) record(name string, settings object) {
	for _, setting := range settings {
		s.ledger.Values[name+" "+setting.name] = setting.value
	}
}
