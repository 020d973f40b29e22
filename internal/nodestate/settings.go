package nodestate

import (
	"bufio"
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"muster/internal/service"
	"muster/netboot-image/nodeconf"
	"muster/racks"
	"muster/racks/nodeset"
)

// How a running node's settings compare with those that apply last rendered. Unknown is the fourth word.
const (
	Current   = "current"
	NeedsPush = "needs-push"
	NeedsBoot = "needs-boot" // whether or not a push has something to give it too
)

// maxVersionLine is ssh's limit.
const maxVersionLine = 255

// readVersionLine gives what an sshd says first, or nothing if it is slow to.
func readVersionLine(connection net.Conn) string {
	_ = connection.SetReadDeadline(time.Now().Add(pollLimit))
	line, err := bufio.NewReaderSize(io.LimitReader(connection, maxVersionLine), maxVersionLine).ReadString('\n')
	if err != nil {
		return ""
	}
	return line
}

// lagOf looks for a silent node at its former address too, where it stays until it boots.
func lagOf(ctx context.Context, found ports, wanted nodeconf.Stamp) nodeconf.Lag {
	if found.alive || !wanted.Former.IsValid() {
		return wanted.Compare(found.versionLine)
	}
	connection, err := service.Dial(ctx, wanted.Former, sshPort)
	if err != nil {
		return nodeconf.Lag{}
	}
	defer func() { _ = connection.Close() }()
	lag := wanted.Compare(readVersionLine(connection))
	if !lag.Known || slices.Contains(lag.Boot, "name") { // another node has the address now
		return nodeconf.Lag{}
	}
	return nodeconf.Lag{Known: true, Boot: append([]string{"address"}, lag.Boot...)}
}

// Settings is a node's part of a report on AskSettings.
type Settings struct {
	SettingsState string   `json:"settings"`
	NeedsPush     bool     `json:"needs_push"`
	BootReasons   []string `json:"boot_reasons"`
}

// SettingsOf puts a lag into words.
func SettingsOf(lag nodeconf.Lag) Settings {
	settings := Settings{Current, lag.Push, append([]string{}, lag.Boot...)}
	switch {
	case !lag.Known:
		settings.SettingsState = Unknown
	case len(lag.Boot) > 0:
		settings.SettingsState = NeedsBoot
	case lag.Push:
		settings.SettingsState = NeedsPush
	}
	return settings
}

// Behind gives a line for the nodes that need a push, for each set that needs a boot, and for the running ones that do not say.
func (r Report) Behind() (lines []string) {
	var push, unknown []string
	boot := map[string][]string{}
	for _, node := range r.Nodes {
		if node.NeedsPush {
			push = append(push, node.Name)
		}
		if reasons := strings.Join(node.BootReasons, ", "); reasons != "" {
			boot[reasons] = append(boot[reasons], node.Name)
		} else if node.Reachable && node.SettingsState == Unknown {
			unknown = append(unknown, node.Name)
		}
	}
	if push != nil {
		lines = append(lines, "behind, needs a push: "+nodeset.Fold(push))
	}
	for _, reasons := range racks.SortedKeys(boot) {
		lines = append(lines, "behind, needs a boot ("+reasons+"): "+nodeset.Fold(boot[reasons]))
	}
	if unknown != nil {
		lines = append(lines, "settings not known: "+nodeset.Fold(unknown))
	}
	return lines
}
