package racks

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"muster/internal/state"
)

//go:embed cluster.toml.tmpl
var newSettings string

// Plan is what a new site starts from, as the admin typed it.
type Plan struct{ Name, Network, Head, Pool, HeadName string }

// Init writes a new site into dir. It never overwrites one.
func Init(dir string, plan Plan) error {
	var text strings.Builder
	if err := template.Must(template.New("").Parse(newSettings)).Execute(&text, plan); err != nil {
		return err
	}
	site := &Site{Dir: dir, Columns: slices.Clone(BaseColumns)}
	if err := site.useSettings(text.String()); err != nil {
		return fmt.Errorf("nothing written: %w", err)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	unlock, err := state.LockDir(dir)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Lstat(filepath.Join(dir, SettingsFile)); err == nil {
		return fmt.Errorf("%s holds a site already", dir)
	}
	// The settings come last, since they are what marks a site.
	if _, err := os.Lstat(filepath.Join(dir, NodesFile)); err != nil {
		if err := site.write(NodesFile, string(site.CSV(nil))); err != nil {
			return err
		}
	}
	return site.write(SettingsFile, site.settingsText)
}
