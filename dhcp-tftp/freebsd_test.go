package dhcptftp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"muster/lab"
	"muster/lab/labtest"
)

// bootLimit is long, so that only a fault ends the wait.
const bootLimit = 15 * time.Minute

// server is a machine with two cards that need a driver, two serial ports and a screen.
type server struct {
	*labtest.Lab
	name, id, first, second string
	read                    int // how much of the second port's log is from earlier boots
}

func (s *server) set(t *testing.T, setting, value string) {
	t.Helper()
	s.Outer().Sh(t, fmt.Sprintf("echo %s >/run/lab/qemu/%s.%s", value, setting, s.id))
}

// serial gives what the second serial port has shown in this boot.
func (s *server) serial() string {
	log, _ := os.ReadFile(filepath.Join(s.Dir, "machines", s.id, "console2.log"))
	return string(log[s.read:])
}

// await waits until the serial port has shown one of the texts in this boot, and gives that one.
func (s *server) await(t *testing.T, texts ...string) string {
	t.Helper()
	for deadline := time.Now().Add(bootLimit); time.Now().Before(deadline); time.Sleep(time.Second) {
		serial := s.serial()
		if i := slices.IndexFunc(texts, func(text string) bool { return strings.Contains(serial, text) }); i >= 0 {
			return texts[i]
		}
	}
	t.Fatalf("the serial port has shown none of %q:\n%s", texts, s.serial())
	return ""
}

// shows waits until the screen, which must be coming to rest, has the text.
func (s *server) shows(t *testing.T, text string) {
	t.Helper()
	for deadline := time.Now().Add(labtest.WaitLimit); ; time.Sleep(time.Second) {
		if screen, err := s.Screen(s.id); screen.Shows(text) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the screen does not show %q (%v)", text, err)
		}
	}
}

func (s *server) reset(t *testing.T) {
	t.Helper()
	s.Outer().Sh(t, "machine off "+s.id)
	s.read += len(s.serial())
	s.Outer().Sh(t, "machine on "+s.id)
}

// hangsInTheLoader needs a head that sends jumbo frames and has not told the loader.
func (s *server) hangsInTheLoader(t *testing.T) {
	s.await(t, "Loading kernel...")
	s.shows(t, "Loading kernel...")
	s.Fails(t, "muster doctor "+s.name, "reached loader", s.first+" fetched", "which started")
	if strings.Contains(s.serial(), "text=") {
		t.Errorf("the loader reads the kernel in spite of the jumbo frames:\n%s", s.serial())
	}
}

func (s *server) findsNoCard(t *testing.T) {
	s.reset(t)
	if s.await(t, "mountroot>", "le0: <") != "mountroot>" {
		t.Skip("this kernel has le built in, so the next boot does not show that the loader's driver is what brings the card up")
	}
	s.shows(t, "Manual root filesystem specification:")
	s.Fails(t, "muster doctor "+s.name, "reached loader", "at `mountroot>` its card needs `drivers`")
	// As conserver would keep it.
	log := "/var/log/conserver/" + s.name + ".log"
	s.Sh(t, fmt.Sprintf("mkdir -p /var/log/conserver; cp /run/lab/machines/%s/console2.log %s", s.id, log))
	defer s.Sh(t, "rm "+log)
	t.Log(s.Fails(t, "muster doctor "+s.name, "reached kernel", "the kernel has no driver for the card"))
}

func (s *server) bootsFromItsSecondCard(t *testing.T) {
	s.set(t, "second-mac", s.second)
	s.reset(t)
	s.await(t, "login:", "mountroot>", "muster: boot failed")
	for _, want := range []string{"muster: loading the driver if_le", "Trying to mount root from nfs", "Starting sshd.", "(ttyu1)"} {
		if !strings.Contains(s.serial(), want) {
			t.Fatalf("the serial port has not shown %q:\n%s", want, s.serial())
		}
	}
	s.shows(t, "Performing sanity check on sshd configuration.")
	s.shows(t, "FreeBSD/amd64 ("+s.name+") (ttyv0)")
	s.On(s.name).Is(t, `hostname -s; sysctl -n machdep.bootmethod; kenv boot.netif.name; kenv boot.netif.hwaddr
		sysctl -n kern.console | cut -d / -f 1; stty -f /dev/ttyu1 speed`,
		strings.Join([]string{s.name, strings.ToUpper(s.name), "le1", s.second, "ttyu1,ttyv0,", "57600"}, "\n"))
	// Whether it has an execd depends on the lab's packages.
	t.Log(s.Sh(t, "muster doctor "+s.name+" || true", "its sshd answers", s.second+" fetched"))
}

// Boots are slow, so each shows several things. The head has jumbo frames and a second address throughout.
func TestFreeBSDBootsRealServers(t *testing.T) {
	l := labtest.FreeBSD(t)
	var servers []*server
	for i, firmware := range []string{"uefi", "bios"} {
		mac := lab.NodeMAC(901 + i)
		servers = append(servers, &server{Lab: l, name: firmware, id: lab.MachineID(mac), first: mac.String(), second: lab.NodeMAC(911 + i).String()})
	}
	l.Sh(t, "mkdir /run/site; cp /etc/muster/cluster.toml /etc/muster/nodes.csv /run/site")
	t.Cleanup(func() {
		for _, s := range servers {
			l.Outer().Sh(t, fmt.Sprintf("cd /run/lab; [ ! -d machines/%s ] || machine off %[1]s; rm -rf machines/%[1]s qemu/*.%[1]s", s.id))
		}
		l.Outer().Sh(t, "ip link set mhead mtu 1500")
		l.Sh(t, `ip link set eth0 mtu 1500; ip address delete 192.0.2.1/24 dev eth0 || true
			muster node remove --force @server || true; mv /run/site/* /etc/muster; rmdir /run/site; muster apply`)
	})
	l.Sh(t, `ip address add 192.0.2.1/24 dev eth0
		printf '[groups.server]\nserial_port = 2\nserial_speed = 57600\n[groups.lance]\ndrivers = ["le"]\n' >>/etc/muster/cluster.toml`)
	for _, s := range servers {
		l.Sh(t, fmt.Sprintf("muster node add --no-apply --name %s --group server %s; muster node set --no-apply %[1]s second_mac=%[3]s", s.name, s.first, s.second))
		for setting, value := range map[string]string{"firmware": s.name, "card": "pcnet", "server": "yes", "memory": "1024"} {
			s.set(t, setting, value)
		}
	}
	l.Outer().Sh(t, "ip link set mhead mtu 9000")
	l.Sh(t, "muster node set bios 'groups=server lance'; ip link set eth0 mtu 9000")

	for i := range servers {
		if err := l.Plug(t.Context(), lab.NodeMAC(901+i)); err != nil {
			t.Fatal(err)
		}
	}
	for _, s := range servers {
		t.Run(s.name+" hangs until the jumbo frames are applied", s.hangsInTheLoader)
		l.Outer().Sh(t, "machine off "+s.id)
	}
	l.Sh(t, "muster apply")

	uefi, bios := servers[0], servers[1]
	t.Run("bios", func(t *testing.T) {
		t.Parallel()
		bios.bootsFromItsSecondCard(t)
	})
	t.Run("uefi", func(t *testing.T) {
		t.Parallel()
		t.Run("without the driver", uefi.findsNoCard)
		l.Sh(t, "muster node set uefi 'groups=server lance'")
		uefi.bootsFromItsSecondCard(t)
	})
}
