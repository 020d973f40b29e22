package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"muster/internal/command"
	"muster/internal/platform"
	"muster/racks"
)

// CheckInstalled fails if the head lacks a program, given by its path. A head of the other system is taken to have it.
func CheckInstalled(site *racks.Site, program string) error {
	if site.Platform.Name != platform.This().Name || command.Exists(program) {
		return nil
	} else if err := command.CheckProgram(program); err != nil {
		return err
	}
	return fmt.Errorf("%s is not installed", program)
}

// IsOn reads a switch of [services] that is on by default where its program is installed.
func IsOn(site *racks.Site, setting *bool, program string) bool {
	if setting == nil {
		return CheckInstalled(site, program) == nil
	}
	return *setting
}

// IsOff says whether the admin has switched a service off.
func IsOff(setting *bool) bool { return setting != nil && !*setting }

// Remove is the service that deletes files which apply once wrote.
func Remove(paths ...string) Service {
	return Service{Sync: func(_ context.Context, dryRun bool, report func(string)) error {
		for _, path := range paths {
			if !command.Exists(path) {
				continue
			}
			report("remove " + path)
			if dryRun {
				continue
			}
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	}}
}

// RemoveInstance is the service that stops an instance for good. Its InitFile goes last, so that the next apply can finish.
func RemoveInstance(site *racks.Site, instance platform.Instance) Service {
	return Service{Sync: func(ctx context.Context, dryRun bool, report func(string)) error {
		if !command.Exists(instance.InitFile) {
			return nil
		}
		report("stop " + instance.Name)
		if !dryRun {
			control := func(verb string) error { return Control(ctx, site, verb, instance.Name) }
			// An rc script fails to stop what is not running.
			if err := control("stop"); err != nil && control("status") == nil {
				return err
			}
			if err := control("disable"); err != nil {
				return err
			}
		}
		return Remove(instance.Config, instance.Nodes, instance.InitFile+".d/muster.conf", instance.InitFile).Sync(ctx, dryRun, report)
	}}
}
