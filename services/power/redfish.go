package power

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stmcginnis/gofish/schemas"

	"muster/internal/state/secrets"
	"muster/racks"
)

// systemsPath is fixed by the Redfish specification. The names below it are each vendor's own.
const systemsPath = "/redfish/v1/Systems"

// resetTypes lists the ways to reach each state, best first.
var resetTypes = map[State][]schemas.ResetType{
	On:  {schemas.OnResetType, schemas.ForceOnResetType, schemas.PushPowerButtonResetType},
	Off: {schemas.ForceOffResetType, schemas.GracefulShutdownResetType, schemas.PushPowerButtonResetType},
}

// resource is what muster reads of a system or a chassis. gofish's own ComputerSystem
// fails to decode when a BMC gives the wrong type for any of its many other properties.
type resource struct {
	schemas.Entity
	PowerState              schemas.PowerState
	IndicatorLED            schemas.IndicatorLED
	LocationIndicatorActive *bool
	Boot                    bootOverride
	Settings                struct{ SettingsObject schemas.Link } `json:"@Redfish.Settings"`
	Links                   struct{ Chassis schemas.Links }
	Actions                 struct {
		Reset struct {
			schemas.ActionTarget
			Allowed []schemas.ResetType `json:"ResetType@Redfish.AllowableValues"`
		} `json:"#ComputerSystem.Reset"`
	}
}

// UnmarshalJSON skips a property of the wrong type.
func (r *resource) UnmarshalJSON(data []byte) error {
	type plain resource
	err := json.Unmarshal(data, (*plain)(r))
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is && wrong.Field != "" {
		return nil
	}
	return err
}

// redfish is a node's system on a Redfish BMC.
type redfish struct {
	server   *redfishServer
	login    login
	loginErr error
	path     string    // empty until it is found, if the site gives none
	system   *resource // as last read
}

func newRedfish(site *racks.Site, node *racks.Node, servers map[string]*redfishServer) *redfish {
	url, path := node.Power.Redfish()
	if servers[url] == nil {
		servers[url] = newRedfishServer(url, site.Power.BMCTimeout.Duration)
	}
	_, password, err := secrets.BMCPassword(site, node)
	return &redfish{server: servers[url], login: login{url, site.Power.User, strings.TrimRight(password, "\r\n")}, loginErr: err, path: path}
}

func (r *redfish) ask(ctx context.Context, request func(schemas.Client) error) error {
	return r.server.ask(ctx, r.login, request)
}

// load reads the system, and first finds it if need be.
func (r *redfish) load(ctx context.Context) error {
	if r.loginErr != nil {
		return r.loginErr
	}
	if err := r.fetch(ctx); err != nil {
		return fmt.Errorf("the Redfish BMC gives no state: %w", err)
	}
	return nil
}

func (r *redfish) fetch(ctx context.Context) error {
	if r.path == "" {
		paths, err := r.systems(ctx)
		if err != nil {
			return err
		} else if len(paths) > 1 {
			return fmt.Errorf("it has %d systems, so the node's bmc must end in the path of one: %s", len(paths), r.list(paths))
		}
		r.path = paths[0]
	}
	system, err := get[resource](ctx, r, r.path)
	if err == nil {
		r.system = system
	} else if hasStatus(err, http.StatusNotFound) {
		if paths, err := r.systems(ctx); err == nil && !slices.Contains(paths, r.path) {
			return fmt.Errorf("it has no %s, only %s", r.path, r.list(paths))
		}
	}
	return err
}

// systems gives the paths of the BMC's systems, at least one.
func (r *redfish) systems(ctx context.Context) (paths []string, err error) {
	err = r.ask(ctx, func(client schemas.Client) error {
		collection, err := schemas.GetCollection(client, systemsPath)
		if err == nil {
			paths = collection.ItemLinks
		}
		return err
	})
	if err == nil && len(paths) == 0 {
		err = errors.New("it lists no system")
	}
	return paths, err
}

func (r *redfish) list(paths []string) string {
	const most = 4
	if len(paths) > most {
		paths = append(paths[:most:most], "...")
	}
	words := make([]string, len(paths))
	for i, path := range paths {
		words[i] = quote(strings.TrimSuffix(path, "/"), r.login.password)
	}
	return strings.Join(words, " ")
}

func (r *redfish) read(ctx context.Context) ([]State, error) {
	if err := r.load(ctx); err != nil {
		return nil, err
	}
	switch r.system.PowerState {
	case schemas.OffPowerState:
		return []State{Off}, nil
	case schemas.OnPowerState, schemas.PoweringOnPowerState, schemas.PoweringOffPowerState, schemas.PausedPowerState:
		return []State{On}, nil
	}
	return nil, fmt.Errorf("the Redfish BMC gives no state: its PowerState is %q", quote(string(r.system.PowerState), r.login.password))
}

// set follows a read.
func (r *redfish) set(ctx context.Context, state State) error {
	reset, err := r.resetType(ctx, state)
	if err != nil {
		return err
	}
	if reset == schemas.PushPowerButtonResetType && r.system.PowerState == schemas.PoweringOffPowerState {
		return nil // the button would start it again
	}
	target := cmp.Or(r.system.Actions.Reset.Target, r.path+"/Actions/ComputerSystem.Reset")
	err = r.ask(ctx, func(client schemas.Client) error {
		response, err := client.Post(pathOf(target), struct{ ResetType schemas.ResetType }{reset})
		schemas.DeferredCleanupHTTPResponse(response)
		return err
	})
	if err == nil {
		return nil
	}
	err = fmt.Errorf("the Redfish BMC did not take the order %s: %w", reset, err)
	if status, is := errors.AsType[statusError](err); errors.Is(err, errLoginRefused) || is && status.code < 500 && status.code != http.StatusConflict {
		return err
	}
	return unconfirmed{err}
}

func (r *redfish) resetType(ctx context.Context, state State) (schemas.ResetType, error) {
	allowed := r.system.Actions.Reset.Allowed
	if link := r.system.Actions.Reset.ActionInfoTarget; len(allowed) == 0 && link != "" {
		// A BMC that cannot say what it allows gets the usual order.
		if info, err := get[schemas.ActionInfo](ctx, r, link); err == nil {
			words, _ := info.GetParamValues("ResetType", schemas.StringParameterTypes)
			for _, word := range words {
				allowed = append(allowed, schemas.ResetType(word))
			}
		}
	}
	for _, reset := range resetTypes[state] {
		if len(allowed) == 0 || slices.Contains(allowed, reset) {
			return reset, nil
		}
	}
	return "", fmt.Errorf("the Redfish BMC has no order that powers %s, only %s", state, quote(fmt.Sprint(allowed), r.login.password))
}
