// Package edit changes the site for a command: it edits the files under the guards, applies, and pushes to running nodes.
package edit

import (
	"context"
	"errors"
	"fmt"
	"io"

	"muster/internal/ops/apply"
	"muster/internal/ops/push"
	"muster/internal/service"
	"muster/racks"
)

// Editor changes the site in Dir.
type Editor struct {
	Dir string
	// Force lets a destructive change through; see the package guard.
	Force bool
	// NoApply saves the site's files, and does nothing more.
	NoApply bool
	// Changes gets a line for each change that apply makes. It may be nil.
	Changes io.Writer
	// Say gets messages for the admin.
	Say func(format string, args ...any)
}

// Change is one change to the site. Only Edit is required.
type Change struct {
	Edit func(*racks.Site) error
	// Saved runs once the files are written, before apply.
	Saved func() error
	// Applied runs after apply, even if a service failed, and before the push.
	Applied func() error
	// Push asks for a push even if the site said all this already, as after a hand edit or --no-apply.
	Push bool
}

// Run edits the site under the guards, applies it, and pushes to running nodes if the users or their access changed.
// If only nodes failed, the error is push.ErrFailed, and Say has named them.
func (e Editor) Run(ctx context.Context, change Change) error {
	var usersChanged bool
	err := e.Save(ctx, func(site *racks.Site) error {
		before := describeUsers(site)
		err := change.Edit(site)
		usersChanged = change.Push || describeUsers(site) != before
		return err
	})
	if err == nil && change.Saved != nil {
		err = change.Saved()
	}
	if err != nil || e.NoApply {
		return err
	}
	if err = e.Apply(ctx); err != nil && !errors.As(err, &apply.Failures{}) {
		return err
	}
	// A service that fails does not hold up the push, which needs only the nodes' settings.
	rendered := apply.Applied(err, service.NodeSettings)
	if change.Applied != nil {
		err = errors.Join(err, change.Applied())
	}
	if !usersChanged {
		return err
	} else if !rendered {
		return fmt.Errorf("%w\nthen run `muster user push`, since no node has the change", err)
	}
	errPush := e.pushToAll(ctx)
	if err != nil && errors.Is(errPush, push.ErrFailed) { // a caller may take that for the only error, and print none
		return err
	}
	return errors.Join(err, errPush)
}

// describeUsers gives text, since an edit may change the site's maps in place.
func describeUsers(site *racks.Site) string {
	return fmt.Sprintf("%#v %#v %#v %#v", site.Users, site.Projects, site.Access, site.NIS)
}

// Save changes the site's files, unless the change is destructive and not forced.
func (e Editor) Save(ctx context.Context, edit func(*racks.Site) error) error {
	return apply.Edit(ctx, e.Dir, e.Force, !e.NoApply, edit)
}

// Apply applies a site that was just saved, unless NoApply is set.
func (e Editor) Apply(ctx context.Context) error {
	if e.NoApply {
		return nil
	}
	if _, err := apply.Apply(ctx, e.Dir, apply.Options{Force: e.Force, Changes: e.Changes}); err != nil {
		return fmt.Errorf("the site is saved, but not fully applied; fix this and run `muster apply`:\n%w", err)
	}
	return nil
}

// ApplyAfter runs a change that is never destructive and does not go through Save, then applies.
// The change is refused beforehand if its apply would be.
func (e Editor) ApplyAfter(ctx context.Context, change func() error) error {
	// The change itself reports a site that does not load.
	if site, err := racks.Load(e.Dir); err == nil && !e.NoApply && !e.Force {
		if err := apply.Check(ctx, site); err != nil {
			return err
		}
	}
	if err := change(); err != nil {
		return err
	}
	return e.Apply(ctx)
}

func (e Editor) pushToAll(ctx context.Context) error {
	site, err := racks.Load(e.Dir)
	if err != nil {
		return err
	}
	outcome, err := push.Settings(ctx, site, site.Nodes)
	if err != nil {
		return err
	}
	return outcome.Report(e.Say)
}
