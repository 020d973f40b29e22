package power

import (
	_ "embed"
	"fmt"
	"os/exec"
	"strings"

	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
)

// powerman's own Redfish scripts must be edited for each login and system, so muster fills in one of its own.
//
//go:embed redfish.dev.tmpl
var redfishScript string

func redfish(site *racks.Site, node *racks.Node) powerman {
	server, path, _ := strings.Cut(node.Power.BMC, "/redfish/")
	return powerman{
		name: "the Redfish BMC", plugs: []string{"system"},
		define: func() (string, error) {
			_, password, err := secrets.BMCPassword(site, node)
			if err != nil {
				return "", err
			}
			program, err := exec.LookPath("httppower")
			if err != nil {
				return "", fmt.Errorf("%w; is powerman installed?", err)
			}
			// powerman reads a string as C does, and then uses it as a printf format.
			login := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(site.Power.User + ":" + password)
			return string(service.Render(redfishScript, struct{ Login, Path, Program, Server string }{login, "redfish/" + path, program, server})), nil
		},
	}
}
