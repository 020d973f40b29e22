package debianhead

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// dropIfupdown takes the campus link from ifupdown and resolvconf, for another manager.
const dropIfupdown = "ifdown eno1; rm /etc/network/interfaces.d/campus /etc/resolv.conf; apt-get purge ifupdown resolvconf\n"

// A system is a head that is not Debian 12 as its installer leaves a server.
type system struct {
	name, suite string
	// setUp makes it so, and networkStep is the page's heading that then stands for step 1.
	setUp, networkStep string
	nameServer         string
}

var systems = []system{
	{"Debian 12 with NetworkManager", "bookworm", dropIfupdown + `apt-get update; apt-get install --no-install-recommends network-manager
systemctl start NetworkManager
nmcli connection add type ethernet con-name campus ifname eno1 ipv4.method manual ipv4.addresses 192.0.2.2/24 ipv4.gateway 192.0.2.1 ipv4.dns 192.0.2.1
nmcli connection up campus`, "With NetworkManager", "192.0.2.1"},

	{"Debian 13 with networkd and resolved", "trixie", dropIfupdown + `apt-get update; apt-get install --no-install-recommends systemd-resolved
printf '%s\n' '[Match]' Name=eno1 '[Network]' Address=192.0.2.2/24 Gateway=192.0.2.1 DNS=192.0.2.1 >/etc/systemd/network/campus.network
systemctl enable --now systemd-networkd`, "With systemd-networkd", "127.0.0.53"},
}

// TestLongDebianHeads follows the guide's other ways, with real release sets and a FreeBSD node.
func TestLongDebianHeads(t *testing.T) {
	shared := labtest.Long(t)
	for _, s := range systems {
		t.Run(s.name, func(t *testing.T) {
			spare := filepath.Join(t.TempDir(), "root")
			password := rand.Text()[:16]
			guide := s.readGuide(t, password)
			if t.Run("the guide", func(t *testing.T) { s.followGuide(t, guide, password, shared, spare) }) {
				t.Run("a spare machine is rebuilt from the backup", func(t *testing.T) { s.checkRebuild(t, guide, spare) })
			}
		})
	}
}

func (s system) readGuide(t *testing.T, password string) *labtest.Guide {
	guide := labtest.ReadGuide(t, "../../docs/debian-head.md")
	guide.Substitute(t, "--release 15.1", "--sets sets", "the head has no route to FreeBSD's mirrors")
	guide.Substitute(t, ">image.conf\n", ">image.conf\ncat >>image.conf <<'END'\n"+labtest.WithoutASLR+"\nEND\n", "an emulator is several times slower with ASLR")
	guide.PipeBMCPassword(t, "/etc/muster", password)
	if s.suite == "trixie" {
		guide.Substitute(t, "ganglia-monitor gmetad ", "", "the page says so for Debian 13")
		guide.Substitute(t, "[backup]\n", guide.Blocks(t, "Debian 13")[1]+"[backup]\n", "the page says so for Debian 13")
		guide.Substitute(t, "http://deb.debian.org/debian trixie-backports main", "[trusted=yes] file:/srv/backports ./", "the head has no route to a mirror")
	}
	return guide
}

// followGuide leaves at spare the system as it was after step 2, with the volumes of the last backup.
func (s system) followGuide(t *testing.T, guide *labtest.Guide, password, shared, spare string) {
	h := startHead(t, s.suite, packagesOf(append(guide.Blocks(t, installStep), s.setUp)))
	run(t, "cp", "-R", filepath.Join(shared, "sets"), filepath.Join(shared, "Pkg"), h.path("/root"))
	h.Sh(t, s.setUp)
	guide.Follow(t, h.Shell, s.networkStep)
	guide.Follow(t, h.Shell, installStep)
	run(t, "cp", "-a", h.path("/"), spare)
	if s.suite == "trixie" {
		h.Fails(t, guide.Blocks(t, "3. Create the site")[0], "nfs-ganesha 6.5 cannot serve")
		installBackports(t, h, guide)
		h.Sh(t, "muster apply")
	} else {
		guide.Follow(t, h.Shell, "3. Create the site")
	}
	h.Sh(t, "muster apply", "nothing to change")

	id := lab.MachineID(lab.NodeMAC(1))
	must(t, os.WriteFile(filepath.Join(h.Dir, "kind"), []byte(lab.QEMU), 0o644))
	must(t, os.WriteFile(filepath.Join(h.Dir, "bmc-password"), []byte(password), 0o600))
	must(t, h.Plug(t.Context(), lab.NodeMAC(1)))
	h.Outer().Sh(t, "machine off "+id+"; bmc start "+id+" 10.5.254.1")
	guide.Follow(t, h.Shell, "4. Build an image and add nodes")
	h.Sh(t, "muster power on --wait r01n01", "r01n01: up")
	h.Sh(t, "muster console --log r01n01", "FreeBSD")
	h.Sh(t, "muster run -c mount r01n01", lab.HeadAddress+":/var/lib/muster/images/first/root on / (nfs", lab.HeadAddress+":/home on /home (nfs")
	guide.Follow(t, h.Shell, firstJob, "exited with exit code 0", "r01n01")
	h.Sh(t, "su - alice -c 'qsub -h -N held -b y -j y -o held.out hostname'")
	guide.Follow(t, h.Shell, "6. Make a backup, and check the head")
	run(t, "cp", "-a", h.path("/backup"), spare)

	s.checkServes(t, h)
	h.reboot(t)
	h.Eventually(t, "muster doctor", "the head matches the site")
	h.Fails(t, "journalctl -b | grep 'ordering cycle'")
	s.checkServes(t, h)
	labtest.CheckHeadLogsAndMail(t, h.Try)
}

func installBackports(t *testing.T, h head, guide *labtest.Guide) {
	run(t, "sh", "testdata/add-backports", h.path("/"), "trixie", "nfs-ganesha", "nfs-ganesha-vfs")
	h.Sh(t, guide.Blocks(t, "Debian 13")[0])
}

// checkServes has the head and its FreeBSD node resolve a campus name, and the node lock a file of /home and log a line.
func (s system) checkServes(t *testing.T, h head) {
	line := rand.Text()
	h.Is(t, "grep ^nameserver /etc/resolv.conf", "nameserver "+s.nameServer)
	h.Sh(t, "getent hosts www.example.org", "192.0.2.80")
	h.Sh(t, "muster run -c 'getent hosts www.example.org' r01n01", "192.0.2.80")
	h.Eventually(t, "muster nodes --state idle", "r01n01")
	h.Eventually(t, `muster run -c "su alice -c 'lockf -k -t 60 /home/alice/first.out echo locked'" r01n01`, "locked")
	h.Eventually(t, "muster run -c 'logger "+line+"' r01n01; cat /var/log/muster-nodes/r01n01.log", line)
}

func (s system) checkRebuild(t *testing.T, guide *labtest.Guide, spare string) {
	h := bootHead(t, func(root string) { must(t, os.Rename(spare, root)) })
	h.Eventually(t, "ip address show eno2", lab.HeadAddress)
	if s.suite == "trixie" {
		installBackports(t, h, guide)
	}
	h.Sh(t, "muster backup rebuild /backup", "the head is rebuilt")
	h.Sh(t, "muster apply --check; test -s /var/lib/muster/images/first/root/boot/loader.efi")
	h.Is(t, "cat /home/alice/first.out | cut -d. -f1; stat -c %U /home/alice/first.out", "r01n01\nalice")
	must(t, h.Plug(t.Context(), lab.NodeMAC(1)))
	h.Sh(t, "su - alice -c 'qrls held'")
	h.Eventually(t, "cat /home/alice/held.out", "r01n01")
	h.Sh(t, "muster backup run; muster backup verify", "restored files agree")
}
