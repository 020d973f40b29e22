package apply

import (
	"context"
	"errors"
	"slices"

	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services"
)

// Session keeps every other apply out, for a command that changes the secrets in steps.
type Session struct {
	Site *racks.Site // as applied
	Keys *secrets.Store
	// Failures are those of the apply that began the session.
	Failures Failures
	Close    func()

	options Options
}

// Begin applies the site, and then takes the lock. So the guards have passed the site that the session renders.
func Begin(ctx context.Context, dir string, options Options) (*Session, error) {
	for {
		applied, err := racks.Load(dir)
		if err != nil {
			return nil, err
		}
		s := &Session{options: options}
		if _, err := Apply(ctx, dir, options); err != nil && !errors.As(err, &s.Failures) {
			return nil, err
		}
		if s.Close, err = lockState(applied); err != nil {
			return nil, err
		}
		if s.Site, err = racks.Load(dir); err == nil {
			s.Keys, err = secrets.Open(s.Site)
		}
		if err != nil {
			s.Close()
			return nil, err
		} else if s.Site.SavedText() == applied.SavedText() {
			return s, nil
		}
		s.Close()
	}
}

// Apply saves Keys, and applies the named services in that order. It stops at the first that fails.
func (s *Session) Apply(ctx context.Context, names ...string) error {
	wanted := services.Render(s.Site, s.Keys)
	if err := s.Keys.Save(); err != nil {
		return err
	}
	if err := s.Keys.RecordInUse(s.Site, true); err != nil {
		return err
	}
	r, failures := &run{Options: s.options, site: s.Site}, Failures{}
	for _, name := range names {
		if i := slices.IndexFunc(wanted.Steps, func(step services.Step) bool { return step.Name == name }); i >= 0 && len(failures) == 0 {
			failures.add(name, errors.Join(wanted.Unrendered[name], r.converge(ctx, wanted.Steps[i])))
		}
	}
	return failures.orNil()
}
