package racks

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"muster/internal/platform"

	"github.com/pelletier/go-toml/v2"
)

// Format is the version of the site's files that this release writes.
const Format = 1

// Settings is cluster.toml.
type Settings struct {
	Format    int                     `toml:"format"`
	Name      string                  `toml:"name"`
	Munge     bool                    `toml:"munge"`    // Grid Engine checks who asks
	Timezone  string                  `toml:"timezone"` // of the nodes; the head's own if empty
	Network   Network                 `toml:"network"`
	Networks  map[string]ExtraNetwork `toml:"networks"`
	Hosts     map[string]netip.Addr   `toml:"hosts"` // machines that muster names, and does not boot
	Head      Head                    `toml:"head"`
	Boot      Boot                    `toml:"boot"`
	Mounts    []Mount                 `toml:"mounts"`
	Groups    map[string]Group        `toml:"groups"`
	Layouts   map[string]Layout       `toml:"layouts"`
	Services  Services                `toml:"services"`
	Ganglia   Ganglia                 `toml:"ganglia"`
	Nagios    Nagios                  `toml:"nagios"`
	Scheduler Scheduler               `toml:"scheduler"`
	Health    Health                  `toml:"health"`
	Auto      Auto                    `toml:"auto"`
	BurnIn    BurnIn                  `toml:"burn_in"`
	Backup    Backup                  `toml:"backup"`
	Audit     Audit                   `toml:"audit"`
	Accounts                          // [access] and [users]
	Offers                            // [queues] and [resources]
	Hardware                          // racks' other contents, and power
}

// Head is the [head] table.
type Head struct {
	Name   string `toml:"name"`
	System string `toml:"system"` // a key of platform.ByName; this machine's if empty
	State  string `toml:"state"`
	// Private is where the secrets are kept; see state.Layout.
	Private string `toml:"private"`
}

// Services is the [services] table: what apply manages on the head.
type Services struct {
	Dnsmasq   bool `toml:"dnsmasq"`
	NFS       bool `toml:"nfs"`
	Scheduler bool `toml:"scheduler"`
	Ganglia   bool `toml:"ganglia"`
	Gmetad    bool `toml:"gmetad"`
	Nagios    bool `toml:"nagios"`
	// Each of these, if it is not set, is on where the head allows it.
	NTP      *bool `toml:"ntp"`
	Logs     *bool `toml:"logs"`
	Mail     *bool `toml:"mail"`
	Rotation *bool `toml:"rotation"`
}

func defaultSettings() Settings {
	return Settings{
		Head:      Head{Name: "head"},
		Services:  Services{Dnsmasq: true, NFS: true, Scheduler: true, Ganglia: true, Gmetad: true, Nagios: true},
		Nagios:    defaultNagios,
		Scheduler: defaultScheduler,
		Accounts:  defaultAccounts,
		Hardware:  defaultHardware,
		Health:    defaultHealth,
		Auto:      defaultAuto,
		BurnIn:    defaultBurnIn(),
		Backup:    defaultBackup,
		Audit:     defaultAudit,
	}
}

func (s *Site) useSettings(text string) error {
	path := filepath.Join(s.Dir, SettingsFile)
	settings := defaultSettings()
	err := DecodeTOML(path, text, &settings)
	if settings.Format > Format {
		return fmt.Errorf("%s: format %d is from a later muster; this one reads format %d", path, settings.Format, Format)
	}
	if err != nil {
		return err
	}
	settings.Network.Domain = cmp.Or(settings.Network.Domain, "cluster.internal")
	settings.Head.System = strings.ToLower(settings.Head.System)
	if err := settings.check(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	s.Settings, s.settingsText, s.Platform = settings, text, platform.This()
	if s.Head.System != "" {
		s.Platform = platform.ByName[s.Head.System]
	}
	s.Resolve()
	return nil
}

// DecodeTOML fills a struct from the text of the file at path. An error names the line, and does not speak in Go's terms.
func DecodeTOML[T any](path, text string, into *T) error {
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(into)
	if err == nil {
		return nil
	}
	if unknown := (*toml.StrictMissingError)(nil); errors.As(err, &unknown) {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s:%d: unknown setting %s", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if wrong := findWrongType(path, text, reflect.TypeFor[T]()); wrong != nil {
		return wrong
	}
	if fault := (*toml.DecodeError)(nil); errors.As(err, &fault) {
		line, _ := fault.Position()
		return fmt.Errorf("%s:%d: %s", path, line, strings.TrimPrefix(fault.Error(), "toml: "))
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (s *Settings) check() error {
	if s.Format != Format {
		return fmt.Errorf("the line `format = %d` is missing", Format)
	}
	return cmp.Or(
		CheckLabel("a cluster", s.Name), CheckTimezone(s.Timezone), s.Network.check(), s.Head.check(), s.checkBoot(), s.checkMounts(),
		s.Ganglia.check(), s.Nagios.check(), s.Scheduler.check(), s.Accounts.check(), s.Hardware.check(), s.Health.check(), s.Backup.check(), s.Audit.check(),
		s.Auto.check(), s.BurnIn.Check("burn_in."), s.checkNetworks(), s.checkProjects(), s.checkOffers(),
	)
}

func (h Head) check() error {
	if _, known := platform.ByName[h.System]; h.System != "" && !known {
		return fmt.Errorf("head.system %q is neither freebsd nor debian", h.System)
	}
	if err := CheckHostName(h.Name); err != nil {
		return fmt.Errorf("head.name: %w", err)
	}
	if h.Private != "" {
		if err := CheckPath("head.private", h.Private); err != nil {
			return err
		}
	}
	if h.State == "" {
		return nil
	}
	return CheckPath("head.state", h.State)
}

var plainPath = regexp.MustCompile(`^(/[A-Za-z0-9_.+@-]+)+$`)

// CheckPath accepts an absolute path that needs no quoting in any daemon's configuration.
func CheckPath(setting, path string) error {
	if !plainPath.MatchString(path) || filepath.Clean(path) != path {
		return fmt.Errorf("%s %q must be an absolute path of letters, digits and _.+@-", setting, path)
	}
	return nil
}

// SortedKeys lists a map's keys in order, which keeps output and errors the same from run to run.
func SortedKeys[Key cmp.Ordered, Value any](table map[Key]Value) []Key {
	return slices.Sorted(maps.Keys(table))
}
