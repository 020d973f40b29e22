package power

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

var (
	scriptComment = regexp.MustCompile(`(?m)^\s*#.*$`)
	specification = regexp.MustCompile(`\bspecification\s+"([^"]+)"`)
	plugNames     = regexp.MustCompile(`\bplug\s+name\s*\{([^}]*)\}`)
)

// model is what one of powerman's scripts says of its device.
type model struct {
	path, name string
	plugs      []string // none if the script takes any name
}

func readModel(site *racks.Site, controller string) (model, error) {
	m := model{path: site.Controllers[controller].Model}
	if !filepath.IsAbs(m.path) {
		m.path = filepath.Join(site.Platform.PowermanDevices, m.path+".dev")
	}
	data, err := os.ReadFile(m.path)
	if err != nil {
		err = cmp.Or(command.CheckProgram("powermand"), fmt.Errorf("powerman has no script for the model: %w", err))
		return m, fmt.Errorf("[controllers.%s]: %w", controller, err)
	}
	script := scriptComment.ReplaceAllString(string(data), "")
	name := specification.FindStringSubmatch(script)
	if name == nil {
		return m, fmt.Errorf("[controllers.%s]: %s is not a script of powerman's", controller, m.path)
	}
	if plugs := plugNames.FindStringSubmatch(script); plugs != nil {
		m.plugs = strings.Fields(strings.ReplaceAll(plugs[1], `"`, " "))
	}
	m.name = name[1]
	return m, nil
}

// plug gives the script's spelling of an outlet, which may have leading zeros.
func (m model) plug(outlet racks.Outlet) (string, error) {
	if len(m.plugs) == 0 {
		return outlet.Plug, nil
	}
	i := slices.IndexFunc(m.plugs, func(plug string) bool { return strings.TrimLeft(plug, "0") == strings.TrimLeft(outlet.Plug, "0") })
	if i < 0 {
		return "", fmt.Errorf("there is no outlet %s: that model has %s", outlet, strings.Join(m.plugs, " "))
	}
	return m.plugs[i], nil
}

func controller(site *racks.Site, name string, plugs []string) powerman {
	m, err := readModel(site, name)
	for i := 0; i < len(plugs) && err == nil; i++ {
		plugs[i], err = m.plug(racks.Outlet{Controller: name, Plug: plugs[i]})
	}
	settings := site.Controllers[name]
	config := fmt.Sprintf("include %q\ndevice \"d\" %q %q", m.path, m.name, settings.Address)
	if settings.Serial != "" {
		config += fmt.Sprintf(" %q", settings.Serial)
	}
	return powerman{
		name: "the controller " + name, lock: site.State.ControllerLock(name), plugs: plugs,
		define: func() (string, error) { return config + "\n", err },
	}
}

// render has apply find an unknown model or outlet, before the night when it is needed.
func render(site *racks.Site) service.Service {
	return service.Service{Sync: func(context.Context, bool, func(string)) error {
		var faults []error
		models := map[string]model{}
		for _, name := range racks.SortedKeys(site.Controllers) {
			m, err := readModel(site, name)
			models[name], faults = m, append(faults, err)
		}
		for _, item := range site.RackItems() {
			for _, outlet := range item.Outlets {
				if _, err := models[outlet.Controller].plug(outlet); err != nil {
					faults = append(faults, fmt.Errorf("%s: %w", &item, err))
				}
			}
		}
		return errors.Join(faults...)
	}}
}
