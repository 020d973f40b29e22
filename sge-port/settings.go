package sge

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"muster/racks"
)

func (s *syncer) tuneCluster(ctx context.Context, _ map[string][]string) error {
	if mailer := (object{{"mailer", mailerAsSGEAdmin}}); len(s.unapplied("global", mailer)) > 0 {
		dump, err := s.Run(ctx, "qconf", "-sconf")
		if err != nil {
			return err
		} else if parseObject(dump).get("mailer") != defaultMailer { // the admin has chosen another
			s.record("global", mailer)
		}
	}
	return s.tune(ctx, "global", clusterPolicy(s.site), "-Mconf", "-sconf")
}

func (s *syncer) tuneScheduler(ctx context.Context, _ map[string][]string) error {
	return s.tune(ctx, "scheduler", schedulerPolicy(s.site), "-Msconf", "-ssconf")
}

func (s *syncer) tuneEnvironments(ctx context.Context, _ map[string][]string) error {
	var faults []error
	wanted := environments(s.site)
	for _, name := range racks.SortedKeys(wanted) {
		faults = append(faults, s.tuneEnvironment(ctx, name, wanted[name]))
	}
	return errors.Join(faults...)
}

func (s *syncer) tuneEnvironment(ctx context.Context, name string, wanted object) error {
	if slices.Contains(s.environments, name) {
		return s.tune(ctx, name, wanted, "-Mp", "-sp", name)
	}
	blank, err := s.template(ctx, "-ap", name)
	if err == nil {
		err = s.change(ctx, "add the parallel environment "+name, upload{"-Ap", name, blank.withAll(wanted).String()})
	}
	if err == nil {
		s.record(name, wanted)
	}
	return err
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
	return slices.DeleteFunc(slices.Clone(wanted), func(a attribute) bool { return s.managedObjects.Values[name+" "+a.name] == a.value })
}

func (s *syncer) record(name string, settings object) {
	for _, setting := range settings {
		s.managedObjects.Values[name+" "+setting.name] = setting.value
	}
}

// differences lists, in order, the names whose value is not the one recorded, with those that are recorded and no longer wanted.
func (s *syncer) differences(table string, wanted map[string]string) (names []string) {
	for _, name := range namesAfter(s.managedObjects.Values, table+" ") {
		if wanted[name] == "" {
			names = append(names, name)
		}
	}
	for name, value := range wanted {
		if s.managedObjects.Values[table+" "+name] != value {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// recordAll makes these the table's only values.
func (s *syncer) recordAll(table string, values map[string]string) {
	maps.DeleteFunc(s.managedObjects.Values, func(key, _ string) bool { return strings.HasPrefix(key, table+" ") })
	for name, value := range values {
		s.managedObjects.Values[table+" "+name] = value
	}
}

func (s *syncer) chargeForSlots(ctx context.Context, _ map[string][]string) error {
	return s.addParam(ctx, "charge jobs for the slots that they hold", "global", "execd_params", attribute{chargeSlots, "true"})
}

// addParam adds to a list in the global or scheduler configuration, unless the admin has set that parameter.
func (s *syncer) addParam(ctx context.Context, what, configuration, list string, param attribute) error {
	show, modify := "-sconf", "-Mconf"
	if configuration == "scheduler" {
		show, modify = "-ssconf", "-Msconf"
	}
	return s.once(configuration, param.name, param.value, func() error {
		dump, err := s.Run(ctx, "qconf", show)
		settings := parseObject(dump)
		params := members(settings.get(list))
		if err != nil || slices.ContainsFunc(params, func(set string) bool { return strings.HasPrefix(strings.ToUpper(set), param.name) }) {
			return err
		}
		return s.change(ctx, what, upload{modify, configuration, settings.with(list, strings.Join(append(params, param.name+"="+param.value), ",")).String()})
	})
}
