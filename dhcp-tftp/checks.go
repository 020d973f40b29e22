package dhcptftp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pin/tftp/v3"
	"golang.org/x/net/dns/dnsmessage"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

const seeLog = service.Reapply + "; if that does not help, read " + LogFile

var loaderFiles = []string{"boot/pxeboot", "boot/loader.efi"}

// checkDHCP cannot ask for a lease, since dnsmasq answers only what arrives on the cluster's interface.
func checkDHCP(_ context.Context, site *racks.Site) service.Finding {
	socket, err := net.ListenPacket("udp4", ":67")
	if err == nil {
		_ = socket.Close()
		return service.Fail("nothing listens on the DHCP port", seeLog)
	} else if !errors.Is(err, syscall.EADDRINUSE) {
		return service.Fail(err, seeLog)
	}
	leases, _ := os.ReadFile(site.State.DHCPHosts())
	listed := map[string]bool{}
	for line := range strings.Lines(string(leases)) {
		listed[line] = true
	}
	if missing := slices.DeleteFunc(slices.Clone(site.Nodes), func(node *racks.Node) bool { return listed[leaseLine(node)] }); len(missing) > 0 {
		return service.Fail("no lease for "+racks.Fold(missing), service.Reapply)
	}
	return service.Pass("the port is open, and every node has a lease")
}

func checkImages(_ context.Context, site *racks.Site) service.Finding {
	for _, image := range site.ImagesInUse() {
		for _, file := range append([]string{"boot/kernel/kernel"}, loaderFiles...) {
			if _, err := os.Stat(site.State.ImageRoot(image, file)); err != nil {
				return service.Fail(fmt.Sprintf("the image %s has no %s", image, file), "build another with `muster image build`, or go back with `muster image rollback`")
			}
		}
	}
	if bare := slices.DeleteFunc(slices.Clone(site.Nodes), func(node *racks.Node) bool { return node.Image != "" }); len(bare) > 0 {
		return service.Warn("no image to boot for "+racks.Fold(bare), "run `muster image build`, then `muster image use`")
	}
	if warnings := service.LoaderWarnings(site); len(warnings) > 0 {
		return service.Warn(strings.Join(warnings, "; "), "build the image again with `muster image build`")
	}
	return service.Pass("each image in use has its loaders and kernel")
}

func checkTFTP(ctx context.Context, site *racks.Site) service.Finding {
	client, err := tftp.NewClient(site.Network.Head.String() + ":69")
	if err != nil {
		return service.Fail(err, seeLog)
	}
	client.SetRetries(2)
	for _, image := range site.ImagesInUse() {
		for _, file := range loaderFiles {
			path := image + "/root/" + file
			transfer, err := client.Receive(path, "octet")
			if err == nil {
				_, err = transfer.WriteTo(io.Discard)
			}
			if err := errors.Join(err, ctx.Err()); err != nil {
				return service.Fail(fmt.Sprintf("fetching %s: %v", path, err), "let everyone read it under "+site.State.Images()+", and "+seeLog)
			}
		}
	}
	return service.Pass("fetched the BIOS and UEFI loaders of %s", strings.Join(site.ImagesInUse(), ", "))
}

func checkNFS(ctx context.Context, site *racks.Site) service.Finding {
	if err := checkGaneshaVersion(ctx, nil); err != nil { // after an upgrade of the system, apply has no file to check
		return service.Fail(err, "see debian-head.md")
	}
	if err := answersLoaders(ctx, site.Network.Head); err != nil {
		restart := strings.Join(site.Platform.Control("restart", site.Platform.NFS.Name), " ")
		return service.Fail(err, service.Reapply+", or `"+restart+"` if rpcbind was restarted under it")
	}
	for _, server := range append([]netip.Addr{site.Network.Head}, site.Boot.NFSServers...) {
		if err := service.Listening(server, 2049)(ctx); err != nil {
			return service.Fail(err, "start the NFS server of "+server.String())
		}
		if server == site.Network.Head {
			continue
		}
		if err := answersLoaders(ctx, server); err != nil {
			return service.Fail(server.String()+": "+err.Error(), "have it serve NFSv3 over UDP too, which is all that loaders speak")
		}
		if err := checkCopies(site, server); err != nil {
			return service.Fail(server.String()+": "+err.Error(), "copy "+site.State.Images()+" to it again, and export it; see \"Several NFS servers\" in netboot.md")
		}
	}
	return service.Pass("mountd and nfsd answer")
}

// answersLoaders asks rpcbind for the two programs that a loader calls. It speaks only UDP.
func answersLoaders(ctx context.Context, server netip.Addr) error {
	for _, program := range []string{"mountd", "nfs"} {
		if _, err := command.Run(ctx, "rpcinfo", "-T", "udp", server.String(), program, "3"); err != nil {
			return fmt.Errorf("%s does not answer over UDP: %w", program, err)
		}
	}
	return nil
}

func checkDNS(ctx context.Context, site *racks.Site) service.Finding {
	name, want := site.Head.Name, site.Network.Head
	if len(site.Nodes) > 0 { // the newest is the likeliest to be missing
		name, want = site.Nodes[len(site.Nodes)-1].Name, site.Nodes[len(site.Nodes)-1].IP
	}
	name += "." + site.Network.Domain + "."
	if got, err := askDNS(ctx, site.Network.Head, name); err != nil {
		return service.Fail(err, seeLog)
	} else if got != want {
		return service.Fail(fmt.Sprintf("dnsmasq does not give %s for %s", want, name), seeLog)
	}
	return service.Pass("%s is %s", name, want)
}

// askDNS goes to the server itself. A resolver would find the name in /etc/hosts first.
func askDNS(ctx context.Context, server netip.Addr, name string) (netip.Addr, error) {
	question, err := dnsmessage.NewName(name)
	if err != nil {
		return netip.Addr{}, err
	}
	message := dnsmessage.Message{Questions: []dnsmessage.Question{{Name: question, Type: dnsmessage.TypeA, Class: dnsmessage.ClassINET}}}
	packet, err := message.Pack()
	if err != nil {
		return netip.Addr{}, err
	}
	socket, err := new(net.Dialer).DialContext(ctx, "udp", server.String()+":53")
	if err != nil {
		return netip.Addr{}, err
	}
	defer func() { _ = socket.Close() }()
	_ = socket.SetDeadline(time.Now().Add(10 * time.Second))
	_, _ = socket.Write(packet) // if it fails, so does the read
	reply := make([]byte, 512)
	length, err := socket.Read(reply)
	if err == nil {
		err = message.Unpack(reply[:length])
	}
	for _, answer := range message.Answers {
		if record, isAddress := answer.Body.(*dnsmessage.AResource); isAddress {
			return netip.AddrFrom4(record.A), nil
		}
	}
	return netip.Addr{}, err
}

// checkSecrets compares file systems, as both NFS servers do: they serve any file handle of one that has an export.
func checkSecrets(_ context.Context, site *racks.Site) service.Finding {
	secrets, err := deviceOf(site.State.Secrets())
	if err != nil {
		return service.Fail(err, service.Reapply)
	}
	for _, export := range exportsOf(site) {
		if device, err := deviceOf(export.Path); err != nil || device != secrets {
			continue
		}
		fix := "give " + site.State.Dir + " a file system of its own, or set head.private to a directory on one that is not exported"
		if site.State.Private == site.State.Dir || !export.TrustsRoot {
			fix = "set head.private in cluster.toml to a directory on a file system that is not exported"
		}
		return service.Warn(fmt.Sprintf("%s is on the same file system as the export %s, so a machine on the cluster's network may be able to read it",
			site.State.Secrets(), export.Path), fix+", then "+service.Reapply)
	}
	return service.Pass("%s is on no exported file system", site.State.Secrets())
}
