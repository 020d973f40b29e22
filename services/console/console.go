// Package console has conserver hold and log every node's serial console.
package console

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
)

// port is the one on which Debian's unit starts conserver.
const port = 3109

//go:embed conserver.cf.tmpl
var serverTemplate string

// entry is a node's console, with the statements that say how to reach it.
type entry struct{ Name, Line string }

// LogFile is where conserver keeps all that a node's console has shown.
func LogFile(site *racks.Site, node *racks.Node) string {
	return filepath.Join(site.Platform.ConserverLogs, node.Name+".log")
}

// ReadLog gives the lines of LogFile. They may hold control characters.
func ReadLog(site *racks.Site, node *racks.Node) ([]string, error) {
	log, err := os.ReadFile(LogFile(site, node))
	if err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimRight(strings.ReplaceAll(string(log), "\r", ""), "\n"), "\n"), nil
}

// Check says why the node has no console, if it has none.
func Check(site *racks.Site, node *racks.Node) (err error) {
	if !site.Power.Consoles {
		return fmt.Errorf("%s turns power.consoles off", racks.SettingsFile)
	}
	if node.Power.Console != "" {
		return nil
	}
	if !node.Power.HasIPMI() {
		return fmt.Errorf("%s has neither a console nor an IPMI bmc in %s", node.Name, racks.NodesFile)
	}
	_, _, err = secrets.BMCPassword(site, node)
	return err
}

// Client gives the command that attaches to the node's console, or only watches it.
func Client(site *racks.Site, node *racks.Node, readOnly bool) []string {
	mode := "-a"
	if readOnly {
		mode = "-s"
	}
	return []string{"console", "-n", "-C", site.State.Console("console.cf"), mode, node.Name}
}

// render gives conserver, or nothing if no node has a console.
func render(in service.Input) (service.Service, error) {
	site, keys := in.Site, in.Secrets
	entries, files, err := consoles(site)
	if err != nil || len(entries) == 0 || !site.Power.Consoles {
		return service.Service{}, err
	}
	pem, err := credentials(keys.Password("console"))
	if err != nil {
		return service.Service{}, err
	}
	credentialsFile, config := site.State.Console("credentials.pem"), site.Platform.Conserver.Config
	files = append(files, service.File{Path: credentialsFile, Data: pem, Mode: 0o600, OnChange: service.Restart})
	private := len(files)
	files = append(files,
		// Debian's unit cannot reload.
		service.File{Path: config, OnChange: service.Restart, Data: service.RenderConfig(serverTemplate, struct {
			Port              int
			Credentials, Logs string
			Consoles          []entry
		}{port, credentialsFile, site.Platform.ConserverLogs, entries})},
		service.File{Path: site.State.Console("console.cf"), Data: fmt.Appendf([]byte(service.Banner),
			"config * {\n\tmaster 127.0.0.1;\n\tport %d;\n\tsslcredentials %s;\n\tsslcacertificatefile %[2]s;\n}\n", port, credentialsFile)})
	return service.Service{
		Files: files, Owns: site.State.Console(),
		Check: func(ctx context.Context, staged func(string) string) error {
			_, err := command.Run(ctx, "conserver", "-S", "-C", staged(config))
			return err
		},
		Prepare: func(context.Context) error { return giveToConserver(site, files[:private]) },
		Daemons: []string{site.Platform.Conserver.Name},
		Alive:   service.Listening(netip.MustParseAddr("127.0.0.1"), port),
		Answers: Answers,
	}, nil
}

// Answers fails unless conserver greets a client.
func Answers(ctx context.Context) error {
	return service.Answers("conserver", "tcp", netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), port), nil)(ctx)
}

// consoles also gives conserver's copies of the BMCs' passwords.
func consoles(site *racks.Site) (entries []entry, files []service.File, err error) {
	copied := map[string]bool{}
	for _, node := range site.Nodes {
		if line := node.Power.Console; line != "" {
			entries = append(entries, entry{node.Name, serialLine(line, node.Profile.Loader.SerialSpeed)})
			continue
		} else if !node.Power.HasIPMI() {
			continue
		}
		original, password, err := secrets.BMCPassword(site, node)
		if errors.Is(err, secrets.ErrNoBMCPassword) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		file := site.State.Console("passwords", filepath.Base(original))
		if !copied[file] {
			copied[file] = true
			files = append(files, service.File{Path: file, Data: []byte(password), Mode: 0o600, OnChange: service.Restart})
		}
		// A BMC has one session for its console, and keeps it for a client that died.
		tool := site.Platform.ConserverIPMITool + " " + strings.Join(service.IPMITool(site, node, file)[1:], " ")
		entries = append(entries, entry{node.Name, fmt.Sprintf(`type exec; exec "%s sol deactivate >/dev/null 2>&1 || :; exec %[1]s sol activate";`, tool)})
	}
	return entries, files, nil
}

func serialLine(line string, speed *int) string {
	if host, port, err := net.SplitHostPort(line); err == nil {
		return fmt.Sprintf("type host; host %s; port %s;", host, port)
	}
	return fmt.Sprintf("type device; device %s; baud %d; parity none;", line, *cmp.Or(speed, new(115200)))
}
