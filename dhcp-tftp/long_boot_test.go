package dhcptftp_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

const (
	imageRoot    = "/var/db/muster/images/" + lab.Image + "/root"
	refusedMount = "nodeconf: Permission denied"
)

// serveHardLinks gives the other server the lab's image, with the mount points that apply makes on the head.
// This server has no jumbo frames, so its copy takes larger reads, which are quicker.
func serveHardLinks(t *testing.T, l *labtest.Lab) {
	startOtherServer(t, l, `cp -al ../head/var/lib/muster/images .; cd images/lab/root; mkdir -p home shared
		{ cat boot/loader.conf; echo 'nfs.read_size="8192"'; } >boot/loader.conf.built; cp -p --remove-destination boot/loader.conf.built boot/loader.conf`)
}

// setLoaderConf adds a line to loader.conf as it was built, in the other server's copy.
func setLoaderConf(t *testing.T, l *labtest.Lab, line string) {
	l.Outer().Sh(t, "cd "+otherDir+"/images/lab/root/boot; echo '"+line+"' | cat loader.conf.built - >loader.conf")
}

// complicateHead gives the head jumbo frames, and another address that comes before the cluster's.
func complicateHead(t *testing.T, l *labtest.Lab) {
	t.Cleanup(func() {
		l.Sh(t, `ifconfig vtnet0 mtu 1500; ifconfig vtnet0 inet 10.5.0.9 -alias; ifconfig vtnet0 inet 10.5.0.1/16`)
		l.Outer().Sh(t, "ip link set mhead mtu 1500")
	})
	l.Outer().Sh(t, "ip link set mhead mtu 9000")
	l.Sh(t, `ifconfig vtnet0 mtu 9000; ifconfig vtnet0 inet 10.5.0.9/16; ifconfig vtnet0 inet 10.5.0.1/32 alias`)
	l.Is(t, `ifconfig vtnet0 inet | awk '$1 == "inet" { print $2 }'`, "10.5.0.9\n10.5.0.1")
	l.Fails(t, "muster apply --check", "dnsmasq")
}

// Boots are slow, so two new machines take theirs side by side, and each boot shows several things.
// One has its root on the head, and the other on another server.
func TestLongNetboot(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	first, second := unpack(t, l, "first"), unpack(t, l, "second")
	l.SetMachine(t, second.mac, "server", "yes") // with a screen, rc runs under script(1)
	serveHardLinks(t, l)
	l.KeepSite(t)
	site := l.HeadPlatform().SiteDir
	t.Cleanup(func() { l.Sh(t, "rm -rf "+site+"/overlays/second") })
	complicateHead(t, l)
	l.AddSettings(t, "[[mounts]]\npath = \"/shared\"\nsource = \""+otherAddress+":/var/shared\"\ngroups = [\"new\"]")
	l.AddToTable(t, "boot", `nfs_servers = ["10.5.0.1", "`+otherAddress+`"]`)
	l.Sh(t, fmt.Sprintf(`cd %s
		printf 'name,mac,ip,rack,groups\nfirst,%s,10.5.1.200,1,new\nsecond,%s,10.5.2.200,2,new\n' | muster node import --no-apply -
		hooks=overlays/second/etc/muster/configure.d; mkdir -p $hooks; echo 'ps -axww -o args >/etc/processes-at-boot' >$hooks/ps.sh`,
		site, first.mac, second.mac))
	if err := l.Wire(t.Context(), false, "first", "second"); err != nil {
		t.Fatal(err)
	}

	together(t, map[string]func(*testing.T){"stalls": first.getsPastEachStall, "failures": second.rebootsUntilItCanBoot})
	for _, n := range []*newcomer{first, second} {
		l.On(n.name).Sh(t, "true")
	}
	t.Run("doctor asks the other server as a loader does", func(t *testing.T) {
		const check = "muster doctor | grep -E '^[a-z]+ +nfs '"
		l.Sh(t, check, "mountd and nfsd answer")
		l.Outer().Sh(t, "machine enter "+otherServer+` nft 'add table ip wall; add chain ip wall in { type filter hook input priority 0; }; add rule ip wall in udp dport 2049 reject'`)
		defer l.Outer().Sh(t, "machine enter "+otherServer+" nft delete table ip wall")
		l.Sh(t, check, otherAddress+": nfs does not answer over UDP")
	})

	const onOther = "/shared/lock"
	one, two := l.On(first.name), l.On(second.name)
	t.Run("locks on the other server", func(t *testing.T) {
		release := one.HoldLock(t, onOther)
		two.IsLocked(t, onOther)
		release()
		two.GetsLock(t, onOther)
		two.Sh(t, ": >"+onOther)
		two.HoldLock(t, onOther)
		one.IsLocked(t, onOther)
	})
	t.Run("a panic", func(t *testing.T) {
		second.comesBackFromAPanic(t)
		two.GetsLock(t, onOther)
	})
}

// together runs subtests at once, whatever -parallel is.
func together(t *testing.T, subtests map[string]func(*testing.T)) {
	var all sync.WaitGroup
	for name, subtest := range subtests {
		all.Go(func() { t.Run(name, subtest) })
	}
	all.Wait()
}

// getsPastEachStall follows docs/first-node.md, with the switch's filter for a firewall on the head too.
func (n *newcomer) getsPastEachStall(t *testing.T) {
	n.doctorSays(t, "reached nothing", "its power is off")
	stalls := func(filter string, texts ...string) {
		t.Helper()
		n.resetBehind(t, filter)
		n.awaitRetry(t)
		n.paused(t, func() { n.doctorSays(t, texts...) })
	}

	// A port in another VLAN, or one that does not forward yet.
	n.resetBehind(t, "FROM", "TO")
	n.await(t, "Start PXE over IPv4")
	n.await(t, "PXE-E")
	n.paused(t, func() {
		n.doctorSays(t, "reached power", "no request from it", "VLAN and spanning tree")
		n.Sh(t, "! muster discover | grep "+n.mac.String())
	})

	stalls("TO udp sport 67", "asked for an address, and did not take", "reached power", "firewall")
	stalls("FROM udp dport 69", "reached dhcp", "fetched no loader", "firewall")
	// Until dnsmasq gives up, its log has only the transfer in which the firmware asked for the size.
	stalls("TO ip length > 1400", "reached dhcp", "fetched no loader", "MTU")
	n.paused(t, func() { n.doctorSays(t, "failed sending", "reached dhcp") })

	// From here on it is one boot, which goes on whenever the filter lets it.
	const tcp = "FROM tcp dport 2049"
	n.resetBehind(t, "FROM udp dport 2049")
	n.awaitRetry(t)
	n.doctorSays(t, "which started", "reached loader", "firewall")
	if shown := n.console()[n.read:]; strings.Contains(shown, "Loading /boot") {
		t.Errorf("the loader has read a file:\n%s", shown)
	}
	n.drop(t, tcp)
	n.await(t, "NFS ROOT: 10.5.0.1:"+imageRoot)
	n.awaitRetry(t)
	n.doctorSays(t, "its kernel answers", "reached kernel", "it waits for its root")
	// As when the driver resets the link, and spanning tree starts again.
	n.drop(t, "FROM", "TO")
	n.doctorSays(t, "it waits for its root", "reached kernel", "NFS ROOT")
	n.drop(t)
	n.awaitReady(t)

	node := n.On(n.name)
	node.Is(t, "kenv nfs.read_size; kenv dhcp.dhcp-server-identifier; ifconfig vtnet0 | grep -o 'mtu .*'", "1280\n10.5.0.1\nmtu 1500")
	n.As(lab.DemoUser).Is(t, "qrsh -now no -l h="+n.name+" hostname -s </dev/null", n.name)
	node.Sh(t, "service sge_execd stop")
	n.doctorSays(t, "reached ssh", "its execd never reached qmaster", "kickexecds")
	n.Sh(t, "kickexecds")
	n.doctorSays(t, "reached execd")
}

// rebootsUntilItCanBoot is switched on once.
func (n *newcomer) rebootsUntilItCanBoot(t *testing.T) {
	// Only the first rack may mount the settings.
	n.Sh(t, `sed -i '' '/nodeconf/s,10.5.0.0/16,10.5.1.0/24,' /etc/exports; service mountd reload; muster power on `+n.name)
	n.await(t, "NFS ROOT: "+otherAddress+":"+imageRoot)
	setLoaderConf(t, n.Lab, `muster.boot_timeout="15"`)
	if tries := strings.Count(n.await(t, "muster: boot failed: cannot get this node's settings"), refusedMount); tries != 8 {
		t.Errorf("it tried the mount %d times", tries)
	}

	// The pauses between the tries are longer than the limit.
	n.await(t, "NFS ROOT")
	setLoaderConf(t, n.Lab, "")
	n.await(t, "muster: boot failed: /etc/rc did not finish in 15 seconds")
	n.paused(t, func() { n.doctorSays(t, "did not finish in 15 seconds", "reached kernel", "it tries again by itself") })

	n.await(t, "NFS ROOT")
	n.await(t, refusedMount)
	n.paused(t, func() { n.Sh(t, "muster apply") })
	if shown := n.await(t, "Setting hostname"); strings.Contains(shown, "boot failed") {
		t.Errorf("a later try did not mount the settings:\n%s", shown)
	}
	n.awaitReady(t)
	n.On(n.name).Sh(t, "mount; cat /etc/processes-at-boot", otherAddress+":"+imageRoot+" on / ", "script -qF /dev/ttyv0 timeout --foreground -s KILL 1800 ")
}

func (n *newcomer) comesBackFromAPanic(t *testing.T) {
	const panicked = "panic: kdb_sysctl_panic"
	n.On(n.name).Sh(t, "logger -t trial before the panic")
	n.Eventually(t, "cat /var/log/muster-nodes/"+n.name+".log", "before the panic")
	n.On(n.name).Sh(t, "daemon -f sh -c 'sleep 2; sysctl debug.kdb.panic=1'")
	n.await(t, panicked)
	n.await(t, "Automatic reboot in 15 seconds")
	n.paused(t, func() { n.doctorSays(t, panicked, "reached kernel") })
	n.awaitReady(t)
	n.Sh(t, "muster console --log "+n.name, panicked, "KDB: stack backtrace")
	t.Log(n.Sh(t, "grep -a -A3 panic /var/log/muster-nodes/"+n.name+".log"))
}
