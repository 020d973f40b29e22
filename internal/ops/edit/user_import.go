package edit

import (
	"context"

	"muster/racks"
	"muster/services/accounts"
)

// UserImport is a file of users to add.
type UserImport struct {
	Path           string
	Columns        map[string]string // from accounts.ParseColumns
	Update, DryRun bool
	// Show gets what became of each row, or would.
	Show func([]accounts.Imported) error
}

// ImportUsers takes all of the file's users or none.
func (e Editor) ImportUsers(ctx context.Context, in UserImport) error {
	site, err := racks.LoadUnchecked(e.Dir)
	if err != nil {
		return err
	}
	// The file may be a slow pipe, so it is read before the site is locked.
	file, err := accounts.ReadUserFile(in.Path, in.Columns, site.Zone())
	if file != nil {
		for _, note := range file.Notes {
			e.Say("%s", note)
		}
	}
	if err != nil {
		return err
	}
	var results []accounts.Imported
	change := Change{
		Push: true,
		Edit: func(site *racks.Site) (err error) {
			draft := accounts.NewDraft(site)
			if results, err = draft.Import(ctx, file, in.Update); err != nil {
				return err
			}
			return draft.Save()
		},
		Saved: func() error { return in.Show(results) },
	}
	if !in.DryRun {
		return e.Run(ctx, change)
	} else if err := change.Edit(site); err != nil {
		return err
	}
	return in.Show(results)
}
