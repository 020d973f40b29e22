package boot

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	dhcptftp "muster/dhcp-tftp"
	"muster/internal/nodestate"
	"muster/racks"
	"muster/services/console"
	"muster/services/power"
)

const (
	// loopWindow and loopBoots say when a node counts as rebooting by itself.
	loopWindow = 30 * time.Minute
	loopBoots  = 3
	// consoleTail is how many bytes of a console's log are searched.
	consoleTail = 32 << 10
)

// withoutExecd are the scheduler's words for a node that it does not hear.
var withoutExecd = []string{nodestate.Unknown, nodestate.Absent, nodestate.ExecdDown}

// Reached is how far a node got in its last boot.
type Reached struct {
	Stage Stage
	// At is when the head last saw it take a step; it is zero if dnsmasq's log has no boot of it.
	At   time.Time
	Seen string // the evidence
	Next string // what to look at; empty if the boot is complete
	Off  bool   // it is off on purpose
}

// LastReached looks at the nodes as they are now, and at what dnsmasq and conserver have logged of them.
// If dnsmasq's log cannot be read, it gives that error with all that is known without the log.
func LastReached(ctx context.Context, site *racks.Site, nodes []*racks.Node) (reached []Reached, err error) {
	report := nodestate.Collect(ctx, site, nodes, nodestate.AskPorts|nodestate.AskOff|nodestate.AskQueues|nodestate.AskPower)
	var boots map[*racks.Node][]dhcptftp.Boot
	if site.Services.Dnsmasq {
		boots, err = dhcptftp.Boots(nodes)
	}
	for i, node := range nodes {
		reached = append(reached, judge(site, node, report.Nodes[i], boots[node]))
	}
	return reached, err
}

func judge(site *racks.Site, node *racks.Node, state nodestate.Node, boots []dhcptftp.Boot) Reached {
	var last dhcptftp.Boot
	if len(boots) > 0 {
		last = boots[len(boots)-1]
	}
	r := fromLog(node, last)
	switch {
	case state.Off != nil:
		return Reached{Stage: Unpowered, At: state.Off.Since, Seen: "it is off on purpose", Next: "run `muster power on " + node.Name + "`", Off: true}
	case state.Power == power.Off:
		return Reached{Stage: Unpowered, Seen: "its power is off", Next: "run `muster power on " + node.Name + "`"}
	case state.Alive() && r.Stage == DHCP && node.Image != "" && slices.Contains(withoutExecd, state.Scheduler):
		r.Seen += "; yet a system answers at its address"
		r.Next = "it may have booted from its disk: put the network first in its boot order"
	case state.Reachable:
		r.Stage, r.Seen, r.Next = running(site, state, r)
		return r
	case state.Alive():
		r.Stage, r.Seen = Kernel, "its kernel answers, but sshd does not; "+r.Seen
		r.Next = "it is mounting its root or running rc: see its console, and check NFS with `muster doctor`, and the head's firewall"
	case len(boots) == 0 && state.Power == power.On:
		r.Stage, r.Seen = Powered, "its power is on; "+r.Seen
	}
	recent := slices.DeleteFunc(slices.Clone(boots), func(boot dhcptftp.Boot) bool { return time.Since(boot.Asked) > loopWindow })
	if len(recent) >= loopBoots {
		r.Seen += fmt.Sprintf("; it has started %d times in %.0f minutes", len(recent), loopWindow.Minutes())
	}
	if r.Stage >= Loader {
		r.addConsole(readConsole(site, node, last.Fetched))
	}
	return r
}

func running(site *racks.Site, state nodestate.Node, logged Reached) (stage Stage, seen, next string) {
	if logged.Stage == Loader {
		seen = "; " + logged.Seen
	}
	switch {
	case !site.Services.Scheduler || state.Unscheduled():
		return SSH, "its sshd answers" + seen, ""
	case state.Scheduler == nodestate.Unknown:
		return SSH, "its sshd answers, but qmaster does not" + seen, "check the head with `muster doctor`"
	case state.Scheduler == nodestate.Absent:
		return SSH, "its sshd answers, but the scheduler does not have it" + seen, "run `muster apply`"
	case state.Scheduler == nodestate.ExecdDown:
		return SSH, "its sshd answers, but " + hints[SSH] + seen, "run `kickexecds`; check that the image has the package gridengine, and the node's clock"
	}
	return Execd, "its sshd answers, and qmaster hears its execd" + seen, ""
}

// fromLog gives what dnsmasq's log alone says.
func fromLog(node *racks.Node, last dhcptftp.Boot) Reached {
	fault := ""
	if last.Fault != "" {
		fault = " (dnsmasq: " + last.Fault + ")"
	}
	fetched := fmt.Sprintf("%s fetched %s", last.MAC, path.Base(last.File))
	switch {
	case last.Asked.IsZero():
		return Reached{
			Stage: Unpowered, Seen: "dnsmasq's log has no request from it",
			Next: "check its power, its cable and its boot order, its switch port's VLAN and spanning tree, and the head's firewall; " +
				"if `muster discover` lists one of its ports, put that MAC in its mac or second_mac",
		}
	case last.Leased.IsZero():
		return Reached{
			Stage: Powered, At: last.Asked, Seen: fmt.Sprintf("%s asked for an address, and did not take %s%s", last.MAC, node.IP, fault),
			Next: "run `muster apply` and reset it; look for another DHCP server on the network, or a firewall on the head",
		}
	case last.Fetched.IsZero():
		r := Reached{
			Stage: DHCP, At: last.Leased, Seen: fmt.Sprintf("%s got its address, and fetched no loader%s", last.MAC, fault),
			Next: "check TFTP with `muster doctor`, that no firewall on the head blocks it, and that the switch's MTU is at least 1500; " +
				"the firmware must use PXE over IPv4, not HTTP boot",
		}
		if node.Image == "" {
			r.Next = "it has no image: run `muster image use NAME " + node.Name + "`"
		}
		return r
	case last.Started.IsZero():
		return Reached{
			Stage: Loader, At: last.Fetched, Seen: fetched + ", which has not asked for its address",
			Next: "see its console: firmware with Secure Boot on refuses the loader; if TFTP timed out, a firewall on the head lets only port 69 through",
		}
	}
	return Reached{
		Stage: Loader, At: last.Started, Seen: fetched + ", which started",
		Next: "see its console: at `mountroot>` its card needs `drivers` in cluster.toml; if the loader hangs or says `OK`, check NFS with `muster doctor`, and the head's firewall; " +
			"if it had come up since, it has crashed, or lost its power or its network",
	}
}

const triesAgain = "it tries again by itself; `muster console --log` shows what came before"

// consoleSigns are what a stalled console shows, the surest first.
var consoleSigns = []struct {
	sign  *regexp.Regexp
	stage Stage
	next  string
}{
	{regexp.MustCompile(`muster: boot failed: the kernel did not load[ -~]*`), Loader, triesAgain},
	{regexp.MustCompile(`muster: boot failed: [ -~]*`), Kernel, triesAgain},
	{regexp.MustCompile(`panic: [ -~]*`), Kernel, "`muster console --log` shows what came before"},
	{regexp.MustCompile(`nfs_diskless: no interface`), Kernel, "the kernel has no driver for the card that it booted from: add one to `drivers` in cluster.toml"},
	{regexp.MustCompile(`mountroot>`), Kernel, "it could not mount its root: its card may need `drivers` in cluster.toml; else check NFS with `muster doctor`"},
	{rootSign, Kernel, "it waits for its root: check its link, that its switch port forwards, and that NFS over TCP gets through the head's firewall"},
}

// rootSign is a stall only until rc shows that the root is there.
var rootSign = regexp.MustCompile(`NFS ROOT: [ -~]*`)

// addConsole looks at the last boot in a console's log.
func (r *Reached) addConsole(text string) {
	// The loader's first line may not reach the serial port.
	text = text[max(strings.LastIndex(text, "Consoles: "), strings.LastIndex(text, "Loading kernel"), 0):]
	hasRoot := strings.Contains(text, "Loading /etc using")
	for _, known := range consoleSigns {
		if known.sign == rootSign && hasRoot {
			continue
		}
		if found := known.sign.FindString(text); found != "" {
			r.Stage, r.Next = max(r.Stage, known.stage), known.next
			r.Seen = fmt.Sprintf("its console says %q; %s", found, r.Seen)
			return
		}
	}
}

// readConsole gives the end of the node's console log, if conserver has added to it since that time.
func readConsole(site *racks.Site, node *racks.Node, since time.Time) string {
	log, err := os.Open(console.LogFile(site, node))
	if err != nil {
		return ""
	}
	defer func() { _ = log.Close() }()
	info, err := log.Stat()
	if err != nil || info.ModTime().Before(since) {
		return ""
	}
	tail, _ := io.ReadAll(io.NewSectionReader(log, max(info.Size()-consoleTail, 0), consoleTail))
	return string(tail)
}
