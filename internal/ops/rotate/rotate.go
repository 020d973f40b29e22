// Package rotate replaces the secrets of a running cluster. docs/secrets.md is its manual.
//
// The store keeps each old secret beside its new one until nothing needs it. Everything else is rendered from
// the store, so after a kill the same steps carry on from wherever it stands.
package rotate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"muster/internal/ops/apply"
	"muster/internal/state/history"
	"muster/internal/state/secrets"
	"muster/racks"
)

// Options say what to rotate.
type Options struct {
	Dir  string // the site's
	Kind string // every kind if empty
	// Force goes on without the nodes or the backup that hold a rotation up. It overrides no guard of apply.
	Force bool
	// Results gets a line for each kind that is done, and the new host keys of the login nodes.
	Results io.Writer
	// Say gets the progress.
	Say func(format string, args ...any)
}

// rotation is that of one kind.
type rotation struct {
	Options
	kind
	session *apply.Session
	site    *racks.Site
	keys    *secrets.Store
	record  *secrets.Rotations
	// resumed says that an earlier run made the new secrets.
	resumed bool
}

// Run applies the site, and rotates. A kind that fails or is held up does not hold up the next.
func Run(ctx context.Context, o Options) error {
	session, err := apply.Begin(ctx, o.Dir, apply.Options{})
	if err != nil {
		return notApplied(err)
	}
	defer session.Close()
	record, err := secrets.ReadRotations(session.Site)
	if err != nil {
		return err
	}
	chosen, err := o.choose(session.Keys, &record)
	if err == nil {
		err = session.Site.State.Rotations().Write(record)
	}
	if err != nil {
		return err
	}
	var faults []error
	if len(session.Failures) > 0 {
		faults = append(faults, fmt.Errorf("the site is not fully applied:\n%w", session.Failures))
	}
	changed := record.Changed
	for _, kind := range chosen {
		r := rotation{o, kind, session, session.Site, session.Keys, &record, len(session.Keys.Replaced(kind.prefix)) > 0}
		if err := r.run(ctx); err != nil {
			faults = append(faults, fmt.Errorf("the rotation of %s is unfinished: %w", kind.what, err))
		}
	}
	if record.Changed.After(changed) {
		o.adviseBackup(session.Site)
	}
	return errors.Join(faults...)
}

func notApplied(err error) error {
	return fmt.Errorf("no secret was changed, since `muster apply` must pass first: %w", err)
}

func (o Options) adviseBackup(site *racks.Site) {
	if site.Backup.Wanted() {
		o.Say("the backups have only the old secrets: run `muster backup run`")
	} else {
		o.Say("your copies of %s have only the old secrets: make a new one", site.State.Secrets())
	}
}

// choose gives the kinds to rotate, and marks them as unfinished.
func (o Options) choose(keys *secrets.Store, record *secrets.Rotations) ([]kind, error) {
	chosen := kindsIn(keys)
	unfinished := slices.DeleteFunc(slices.Clone(chosen), func(k kind) bool { return !k.isUnfinished(keys, *record) })
	record.OfAll = record.OfAll && len(unfinished) > 0
	switch {
	case o.Kind != "":
		chosen = slices.DeleteFunc(chosen, func(k kind) bool { return k.name != o.Kind })
		if len(chosen) == 0 {
			return nil, fmt.Errorf("the site has no secret of the kind %s; `muster secrets list` names those that it has", o.Kind)
		}
	case record.OfAll:
		o.Say("going on with the last rotation; the kinds that it finished stay as they are")
		chosen = unfinished
	default:
		record.OfAll = true
	}
	for _, kind := range chosen {
		record.Unfinished[kind.name] = time.Now().Truncate(time.Second)
	}
	return chosen, nil
}

func (r *rotation) run(ctx context.Context) error {
	r.Say("rotating %s", r.what)
	if err := r.rotate(r, ctx); err != nil {
		return err
	}
	if r.resumed {
		history.NoteRotation(r.Dir, "finished the rotation of "+r.what)
	}
	delete(r.record.Unfinished, r.name)
	r.record.Finished[r.name] = time.Now().Truncate(time.Second)
	if err := r.site.State.Rotations().Write(r.record); err != nil {
		return err
	}
	_, err := fmt.Fprintf(r.Results, "rotated %s\n", r.what)
	return err
}

// replace makes the new secrets, unless an earlier run has, and applies the services that use them.
func (r *rotation) replace(ctx context.Context, services ...string) error {
	if !r.resumed {
		r.record.Changed = time.Now()
		if err := r.site.State.Rotations().Write(r.record); err != nil {
			return err
		}
		r.keys.Replace(r.keys.Names(r.prefix)...)
		if err := r.keys.Save(); err != nil {
			return err
		}
		history.NoteRotation(r.Dir, "replaced "+r.what)
	}
	return r.session.Apply(ctx, services...)
}

// retire forgets the old secrets, and applies the services that still name them.
func (r *rotation) retire(ctx context.Context, services ...string) error {
	r.keys.Retire(r.keys.Replaced(r.prefix)...)
	return r.session.Apply(ctx, services...)
}

// ready fails if the services did not apply as the session began, since they would then fail with the new secrets too.
func (r *rotation) ready(services ...string) error {
	for _, name := range services {
		if r.session.Failures[name] != nil {
			return fmt.Errorf("fix the service %q first", name)
		}
	}
	return nil
}

// unlessForced gives the error for nodes that hold the rotation up. meanwhile says how things stand, and cost what --force does to them.
func (r *rotation) unlessForced(held causes, meanwhile, cost string) error {
	if len(held) == 0 {
		return nil
	}
	lines := "\n  " + strings.Join(held.lines(), "\n  ")
	if r.Force {
		r.Say("going on without these nodes; %s:%s", cost, lines)
		history.NoteRotation(r.Dir, fmt.Sprintf("forced the rotation of %s without %s", r.what, held.nodes()))
		return nil
	}
	return fmt.Errorf("these nodes hold it up:%s\n%s. Run `muster secrets rotate %s` again once they answer or are off.\nWith --force, %s",
		lines, meanwhile, r.name, cost)
}
