// Package bacula renders Bacula's configuration from the site, and runs, lists, restores and verifies backups.
package bacula

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"muster/internal/command"
	"muster/internal/platform"
	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
)

const account = "bacula"

//go:embed *.tmpl
var templates embed.FS

// places are Bacula's parts of the state directory.
type places struct {
	Work          string // the daemons' own, with the SQLite catalog
	Dump          string // the catalog as SQL
	Stamps        string // a file for each job, touched when it succeeds
	Scratch       string // what verify restores
	CatalogScript string
	UnblockScript string
	DiscardScript string
}

func placesOf(site *racks.Site) places {
	return places{
		Work: site.State.Backup("work"), Dump: site.State.Backup("dump"), Stamps: site.State.Backup("done"),
		Scratch: site.State.Backup("scratch"), CatalogScript: site.State.Libexec("catalog"),
		UnblockScript: site.State.Libexec("unblock-backup"), DiscardScript: site.State.Libexec("discard-volume"),
	}
}

// settings is what the templates see.
type settings struct {
	*racks.Site
	places
	Jobs []Job
	keys *secrets.Store
}

// Password gives what the director shares with another of Bacula's programs.
func (s settings) Password(program string) string { return s.keys.Password("bacula-" + program) }

// Quoted escapes a path for double quotes. Only the site's directory can need it.
func (settings) Quoted(path string) string { return escapeQuotes.Replace(path) }

var escapeQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// HasTapeDrive is false for the file with which Bacula's disk-changer simulates a drive.
func (s settings) HasTapeDrive() bool { return strings.HasPrefix(s.Backup.Drive, "/dev/") }

// ChangerScript operates the changer.
func (s settings) ChangerScript() string {
	return cmp.Or(s.Backup.ChangerScript, s.Platform.BaculaScripts+"/mtx-changer")
}

// MediaType keeps Bacula from looking for a disk volume in a changer, should a site move from one to the other.
func (s settings) MediaType() string {
	if s.Backup.Changer != "" {
		return "Tape"
	}
	return "File"
}

func (s settings) file(template, path string) service.File {
	text, _ := templates.ReadFile(template + ".tmpl")
	return service.File{Path: path, Data: service.RenderConfig(string(text), s), Mode: 0o640, Group: account}
}

func settingsOf(in service.Input) settings {
	return settings{in.Site, placesOf(in.Site), jobsOf(in.Site, in.Data), in.Secrets}
}

func renderStorage(in service.Input) (service.Service, error) {
	return settingsOf(in).daemon("bacula-sd", "9103", in.Site.Platform.BaculaStorage), nil
}

func renderClient(in service.Input) (service.Service, error) {
	return settingsOf(in).daemon("bacula-fd", "9102", in.Site.Platform.BaculaClient), nil
}

func (s settings) daemon(program, port string, daemon platform.Daemon) service.Service {
	site := s.Site
	config := s.file(program+".conf", daemon.Config)
	config.OnChange = service.Restart
	return service.Service{
		Files: []service.File{config}, Daemons: []string{site.Platform.BaculaName(daemon)},
		Alive:   func(ctx context.Context) error { return s.listens(ctx, program, port) },
		Prepare: func(context.Context) error { return makeDirectories(site) },
		Check: func(ctx context.Context, staged func(string) string) error {
			if err := makeDirectories(site); err != nil {
				return err
			}
			check := []string{program, "-t", "-c", staged(daemon.Config)}
			if daemon == site.Platform.BaculaDirector { // it opens the catalog, and PostgreSQL may go by the account
				check = append(check, "-u", account, "-g", account)
			}
			_, err := command.Run(ctx, check...)
			return err
		},
	}
}

// listens asks the kernel, since Bacula takes a connection that does not log in for an attack, and logs it with the next job.
func (s settings) listens(ctx context.Context, program, port string) error {
	sockets, err := command.Run(ctx, s.Platform.ListSockets(port)...)
	if err == nil && strings.TrimSpace(sockets) == "" {
		return fmt.Errorf("%s does not listen on port %s", program, port)
	}
	return err
}

func renderDirector(in service.Input) (service.Service, error) {
	s, site := settingsOf(in), in.Site
	director, script := s.daemon("bacula-dir", "9101", site.Platform.BaculaDirector), s.file("catalog.sh", s.CatalogScript)
	director.Files = append(director.Files, script, s.file("bconsole.conf", site.Platform.BaculaConsoleConfig))
	if site.Backup.Volumes != "" {
		director.Files = append(director.Files, s.file("unblock.sh", s.UnblockScript), s.file("discard.sh", s.DiscardScript))
	}
	director.Monitors = []service.Monitor{{Name: "backup", Command: service.MusterCommand(site) + " backup check", OnHead: true}}
	director.Prepare = func(ctx context.Context) error { return s.catalog(ctx, "create") }
	check := director.Check
	director.Check = func(ctx context.Context, staged func(string) string) error { // the checker opens the catalog
		if err := s.catalog(ctx, "create"); err != nil {
			return err
		}
		return check(ctx, staged)
	}
	return director, nil
}

// catalog runs the script from memory, since it is needed before apply has written it.
func (s settings) catalog(ctx context.Context, verb string) error {
	if err := makeDirectories(s.Site); err != nil {
		return err
	}
	return s.runCatalogScript(ctx, verb)
}

func (s settings) runCatalogScript(ctx context.Context, verb string) error {
	_, err := run(ctx, "", "sh", "-c", string(s.file("catalog.sh", "").Data), "catalog", verb)
	return err
}

func makeDirectories(site *racks.Site) error {
	at := placesOf(site)
	err := errors.Join(os.MkdirAll(site.State.Backup(), 0o755), os.MkdirAll(site.State.Images(), 0o755))
	for path, mode := range map[string]fs.FileMode{at.Work: 0o750, at.Dump: 0o700, at.Stamps: 0o755, site.Backup.Volumes: 0o700} {
		if path != "" && err == nil {
			err = makeOwnDirectory(path, mode)
		}
	}
	return err
}

func makeOwnDirectory(path string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.MkdirAll(path, mode); err != nil {
		return err
	}
	return service.GiveTo(account, path)
}
