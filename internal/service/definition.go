package service

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"muster/internal/platform"
	"muster/internal/state/secrets"
	"muster/racks"
)

// Definition declares a service once, for apply, render, doctor, the backups and the lab.
// Every field but Name and Render is optional.
type Definition struct {
	Name string
	// After names the services that apply finishes first, where the site has them. All others run alongside.
	After []string
	// Wanted says whether the site has the service. Every site does if it is nil.
	Wanted func(*racks.Site) bool
	// Render changes nothing. After an error, apply uses only the NodeSettings, NodeOwnSettings and Monitors of what it gives.
	Render func(Input) (Service, error)
	// Gathers says that Render reads Input.Others.
	Gathers bool
	// Checks are doctor's.
	Checks []Check
	// Keeps gives what the daemon keeps outside STATE, which the backups save.
	Keeps func(*racks.Site) Data
	// LabUnits has a file labunits/DAEMON for each daemon, with which the lab's head starts it.
	LabUnits fs.FS
	// LabNeeds gives the Debian packages of the programs without which no lab comes up, by program.
	LabNeeds map[string]string
}

// Input is what a service is rendered from.
type Input struct {
	Site    *racks.Site
	Secrets *secrets.Store
	Data    []Data // of all the site's services
	// Others are the services that do not gather. Incomplete says that one of them could not be rendered.
	Others     []Service
	Incomplete bool
}

// Data is what a daemon keeps that cannot be rendered again.
type Data struct {
	Dirs   []string
	Owner  string          // the account, and its group
	Daemon platform.Daemon // which must be stopped while they are restored
}

// The names of services that others come after.
const (
	Hosts        = "hosts"
	SSH          = "ssh"
	Users        = "users"
	Images       = "images"
	Munge        = "munge"
	NodeSettings = "node settings"
	Plugins      = "plugins"
)

// FromSite makes a Render of a function that needs only the site.
func FromSite(render func(*racks.Site) (Service, error)) func(Input) (Service, error) {
	return func(in Input) (Service, error) { return render(in.Site) }
}

// IsWanted says whether the site has the service.
func (d Definition) IsWanted(site *racks.Site) bool { return d.Wanted == nil || d.Wanted(site) }

// Sort puts each service behind those that it comes after, and otherwise keeps the order.
func Sort(definitions []Definition) (sorted []Definition, err error) {
	byName := map[string]Definition{}
	for _, definition := range definitions {
		if _, taken := byName[definition.Name]; taken {
			return nil, fmt.Errorf("two services are named %s", definition.Name)
		}
		byName[definition.Name] = definition
	}
	placed := map[string]bool{}
	var place func(name string, chain []string) error
	place = func(name string, chain []string) error {
		definition, known := byName[name]
		if !known {
			return fmt.Errorf("%s comes after %s, which is no service", chain[len(chain)-1], name)
		} else if slices.Contains(chain, name) {
			return fmt.Errorf("services wait for each other: %s after %s", strings.Join(chain, " after "), name)
		} else if placed[name] {
			return nil
		}
		for _, earlier := range definition.After {
			if err := place(earlier, append(chain, name)); err != nil {
				return err
			}
		}
		placed[name], sorted = true, append(sorted, definition)
		return nil
	}
	for _, definition := range definitions {
		if err := place(definition.Name, nil); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}

// MusterPlugin is the script by which a daemon runs muster on this site.
func MusterPlugin(site *racks.Site) string { return site.State.Libexec("muster") }

// MusterCommand runs that script, for a Monitor.
func MusterCommand(site *racks.Site) string { return "/bin/sh " + MusterPlugin(site) }
