package edit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"muster/internal/fanout"
	"muster/internal/nodestate"
	"muster/internal/ops/upgrade"
	"muster/internal/state/history"
	image "muster/netboot-image"
	"muster/racks"
	"muster/racks/nodeset"
)

// UseImage sets the image that the sets' nodes boot next. A node in an unfinished upgrade needs Force.
func (e Editor) UseImage(ctx context.Context, name string, sets []string) error {
	return e.switchImage(ctx, sets, func(set string) error { return image.Use(e.Dir, name, set) })
}

// RollbackImage is UseImage with the image that each node had before.
func (e Editor) RollbackImage(ctx context.Context, sets []string) error {
	return e.switchImage(ctx, sets, func(set string) error { return image.Rollback(e.Dir, set) })
}

func (e Editor) switchImage(ctx context.Context, sets []string, save func(set string) error) error {
	set := strings.Join(sets, " ")
	return e.ApplyAfter(ctx, func() error {
		if err := upgrade.Override(ctx, e.Dir, set, e.Force, e.Say, func() error { return save(set) }); err != nil {
			return err
		}
		return e.sayNextBoot(sets)
	})
}

func (e Editor) sayNextBoot(sets []string) error {
	site, err := racks.Load(e.Dir)
	if err != nil {
		return err
	}
	nodes, err := site.Select(sets...)
	byImage := map[string][]*racks.Node{}
	for _, node := range nodes {
		byImage[node.Image] = append(byImage[node.Image], node)
	}
	for _, name := range racks.SortedKeys(byImage) {
		e.Say("%s will boot %s next", racks.Fold(byImage[name]), name)
	}
	return err
}

// RemoveImage deletes an image that no node runs or is set to boot, and that no upgrade needs.
func (e Editor) RemoveImage(ctx context.Context, name string) error {
	// The site stays locked, so that nobody assigns the image meanwhile.
	return history.Edit(e.Dir, func(site *racks.Site) error {
		store := image.StoreOf(site)
		if _, err := store.Get(name); err != nil {
			return err
		}
		if err := checkUnassigned(site, name); err != nil {
			return err
		}
		if err := upgrade.CheckUnneeded(site, name); err != nil {
			return err
		}
		if err := e.checkNotRunning(ctx, site, name); err != nil {
			return err
		}
		return store.Remove(name)
	})
}

func checkUnassigned(site *racks.Site, name string) error {
	if nodes := site.NodesBooting(name); len(nodes) > 0 {
		return fmt.Errorf("the image %s is in use: %s would boot it; `muster image use` gives them another", name, racks.Fold(nodes))
	}
	if site.Boot.Image == name {
		return fmt.Errorf("the image %s is in use: [boot] in %s gives it to new nodes", name, racks.SettingsFile)
	}
	for _, group := range racks.SortedKeys(site.Groups) {
		if site.Groups[group].Image == name {
			return fmt.Errorf("the image %s is in use: [groups.%s] in %s names it", name, group, racks.SettingsFile)
		}
	}
	return nil
}

func (e Editor) checkNotRunning(ctx context.Context, site *racks.Site, name string) error {
	if _, err := os.Stat(site.State.AdminKey()); os.IsNotExist(err) {
		return nil // the site was never applied, so no node has booted
	}
	options := fanout.AsRoot(site)
	options.CommandTimeout = time.Minute
	answers, err := fanout.Gather(ctx, fanout.Targets(site.Nodes), nodestate.PrintImage, options)
	if err != nil {
		return err
	}
	var running, silent []string
	var unclear []fanout.Result
	for _, answer := range answers {
		switch {
		case answer.Status == fanout.OK && strings.TrimSpace(answer.Stdout) == name:
			running = append(running, answer.Node)
		case errors.Is(answer.Err, fanout.ErrSilent):
			silent = append(silent, answer.Node)
		case answer.Status != fanout.OK:
			unclear = append(unclear, answer.Result)
		}
	}
	if len(running) > 0 {
		return fmt.Errorf("the image %s is still running on %s; reboot them first", name, nodeset.Fold(running))
	}
	if len(unclear) > 0 {
		return fmt.Errorf("cannot tell whether these nodes run %s:\n%s", name, strings.Join(fanout.Summary(unclear), "\n"))
	}
	if len(silent) > 0 {
		e.Say("%s did not answer, and are assumed to be off", nodeset.Fold(silent))
	}
	return nil
}
