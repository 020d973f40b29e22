package dhcptftp_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/insomniacslk/dhcp/iana"

	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

// forEach runs work at once for each node, which it gets as name, MAC and address.
func forEach(t *testing.T, lab *labtest.Lab, set string, count int, work func(i int, node []string) error) {
	t.Helper()
	lines := strings.Split(lab.Sh(t, "muster nodes --csv "+set), "\n")[1:]
	if len(lines) != count {
		t.Fatalf("%d nodes, want %d", len(lines), count)
	}
	var clients sync.WaitGroup
	for i, line := range lines {
		clients.Go(func() {
			if err := work(i, strings.Split(line, ",")); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		})
	}
	clients.Wait()
}

func TestManyNodes(t *testing.T) {
	lab := labtest.New(t, 0)
	wire := plugIn(t, lab)

	t.Run("Fellowship", func(t *testing.T) {
		file, _ := filepath.Abs("../../shared/data/fellowship.csv")
		nodes, err := os.ReadFile(file)
		if err != nil {
			t.Skip("needs ../shared/data/fellowship.csv")
		}
		lab.Sh(t, "muster node import - <<'END'\n"+string(nodes)+"END")
		lab.Is(t, "qconf -sel | wc -l", "352")
		lab.Is(t, `qstat -f | awk '/^all.q/ { split($3, slots, "/"); sum += slots[3] } END { print sum }'`, "1008")
		lab.Sh(t, "nagios4 -v /etc/nagios4/nagios.cfg", "Checked 364 hosts", "Total Errors:   0")
		forEach(t, lab, "@all", 352, func(_ int, node []string) error {
			lease, err := wire.lease(node[1], iana.INTEL_X86PC)
			if err == nil && !strings.Contains(string(nodes), fmt.Sprintf("\n%s,%s,%s,", lease.HostName(), node[1], lease.YourIPAddr)) {
				err = fmt.Errorf("leased %s as %s", lease.YourIPAddr, lease.HostName())
			}
			return err
		})
		lab.Is(t, "muster apply", "nothing to change")
		lab.Sh(t, "muster node remove --force @all")
		lab.Fails(t, "qconf -sel", "no execution host")
		lab.Is(t, "qconf -shgrpl", "@allhosts")
	})

	// The rest needs neither, and a thousand dead nodes would keep both busy.
	lab.Sh(t, `printf '[services]\nnagios = false\nscheduler = false\n' >>/etc/muster/cluster.toml; systemctl stop nagios4`)
	sets := filepath.Join(lab.Dir, "sets")
	if err := os.Mkdir(sets, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := imagetest.WriteSets(sets); err != nil {
		t.Fatal(err)
	}
	// The loaders have the sizes of FreeBSD 15's.
	lab.Sh(t, `muster image build --sets /run/lab/sets a >/dev/null 2>&1; cd "$(muster image path a)/boot"
		head -c 326000 /dev/urandom >pxeboot; head -c 496000 /dev/urandom >loader.efi; chmod 644 pxeboot loader.efi`)
	clients := labtest.Count(100, 1000)
	lab.Sh(t, "muster image use --no-apply a @all")
	importStorm(t, lab, clients)
	lab.Outer().Sh(t, "ip address add 10.5.200.1/16 dev switch")

	t.Run("an unknown MAC is given nothing to boot", func(t *testing.T) {
		lease, err := wire.lease("02:99:00:00:00:01", iana.INTEL_X86PC)
		if err != nil || !strings.HasPrefix(lease.YourIPAddr.String(), "10.5.255.") || lease.BootFileName+lease.BootFileNameOption()+lease.RootPath() != "" {
			t.Fatalf("%v, %v", lease, err)
		}
	})

	t.Run("each node is given its own image", func(t *testing.T) {
		lab.Sh(t, `muster image build --sets /run/lab/sets b; muster node add --no-apply --rack 70 020900000001 020900000002
			muster image use b r70n01`)
		for mac, want := range map[string]string{"02:09:00:00:00:01": "b/root/boot/pxeboot", "02:09:00:00:00:02": "a/root/boot/pxeboot"} {
			if lease, err := wire.lease(mac, iana.INTEL_X86PC); err != nil || lease.BootFileName != want {
				t.Errorf("%s: %v, %v", mac, lease, err)
			}
		}
	})

	t.Run("racks are divided among NFS servers", func(t *testing.T) {
		lab.Sh(t, `cd /etc/muster; cp cluster.toml /run/cluster.toml; muster node add --no-apply --rack 71 020900000003
			sed -i 's/^\[boot\]/&\nnfs_servers = ["10.5.0.1", "10.5.0.2"]/' cluster.toml; muster apply`)
		for mac, want := range map[string]string{
			"02:09:00:00:00:01": "10.5.0.2:/var/lib/muster/images/b/root",
			"02:09:00:00:00:02": "10.5.0.2:/var/lib/muster/images/a/root",
			"02:09:00:00:00:03": "10.5.0.1:/var/lib/muster/images/a/root",
		} {
			if lease, err := wire.lease(mac, iana.INTEL_X86PC); err != nil || lease.RootPath() != want {
				t.Errorf("%s: %v, %v", mac, lease, err)
			}
		}
		t.Run("doctor finds a copy that is out of date", func(t *testing.T) { keepCopiesInStep(t, lab) })
		lab.Sh(t, "cp /run/cluster.toml /etc/muster/cluster.toml; muster apply")
	})

	t.Run("a boot storm", func(t *testing.T) { fetchLoaders(t, lab, wire, "a", clients) })
	t.Run("a recorded boot is replayed", func(t *testing.T) { replayALoader(t, lab, wire) })
	t.Run("the NFS server takes more connections than by default", func(t *testing.T) { holdConnections(t, lab, 1100) })
	t.Run("a boot storm with loss, while nodes are added", func(t *testing.T) {
		// Both drops are on arrival, where a real loss is: the sender is not told.
		const lose = `nft 'add table ip loss; add chain ip loss in { type filter hook input priority 0; }; add rule ip loss in ip protocol udp numgen random mod 100 < 2 counter drop'`
		lab.Sh(t, lose)
		lab.Outer().Sh(t, lose)
		whileAddingNodes(t, lab, 9, func() { fetchLoaders(t, lab, wire, "a", clients) })
		if rules := lab.Sh(t, "nft list ruleset", "counter packets"); strings.Contains(rules, "packets 0 ") {
			t.Error("no packet was lost")
		}
	})
}

// importStorm adds the group storm, in racks of 40.
func importStorm(t *testing.T, lab *labtest.Lab, clients int) {
	t.Helper()
	lab.Sh(t, `awk 'BEGIN { print "mac,rack,groups"; for (i = 0; i < `+strconv.Itoa(clients)+`; i++) printf "0207%08x,%d,storm\n", i, 20 + i / 40 }' | muster node import -`)
}

// fetchLoaders has every node of the group storm take its lease and fetch its loader at once, half of them as UEFI machines.
func fetchLoaders(t *testing.T, lab *labtest.Lab, wire *wire, image string, clients int) {
	root := lab.HeadPlatform().StateDir + "/images/" + image + "/root"
	sums := lab.Sh(t, "cd "+root+"/boot; sha256sum pxeboot loader.efi")
	started := time.Now()
	forEach(t, lab, "@storm", clients, func(i int, node []string) error {
		firmware, file := iana.INTEL_X86PC, "pxeboot"
		if i%2 == 1 {
			firmware, file = iana.EFI_X86_64, "loader.efi"
		}
		lease, err := wire.lease(node[1], firmware)
		if err != nil {
			return err
		}
		if lease.HostName() != node[0] || lease.YourIPAddr.String() != node[2] || lease.RootPath() != "10.5.0.1:"+root {
			return fmt.Errorf("the wrong lease: %s", lease.Summary())
		}
		loader, err := wire.download(lease)
		if err == nil && !strings.Contains(sums, fmt.Sprintf("%x  %s", sha256.Sum256(loader), file)) {
			err = fmt.Errorf("%s is not %s", lease.BootFileName, file)
		}
		return err
	})
	t.Logf("%d clients took %.1f s", clients, time.Since(started).Seconds())
}

// whileAddingNodes adds up to nine nodes during work. That must not restart dnsmasq.
func whileAddingNodes(t *testing.T, lab *labtest.Lab, count int, work func()) {
	dnsmasq := lab.Sh(t, "pgrep -x dnsmasq")
	var adds sync.WaitGroup
	defer adds.Wait()
	adds.Go(func() {
		if out, err := lab.Try(fmt.Sprintf("for i in $(seq %d); do muster node add --rack 60 02080000000$i; sleep 1; done", count)); err != nil {
			t.Error(out, err)
		}
	})
	work()
	adds.Wait()
	lab.Is(t, "pgrep -x dnsmasq", dnsmasq)
}
