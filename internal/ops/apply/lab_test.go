package apply_test

import (
	"os"
	"strings"
	"testing"

	"muster/lab/labtest"
	"muster/racks"
)

const (
	pids  = `for daemon in dnsmasq sge_qmaster gmond gmetad nagios4 ganesha.nfsd; do pgrep -ox $daemon; done`
	ready = "muster nodes --fold --state reachable --state idle"
)

func TestLab(t *testing.T) {
	hostsBefore, _ := os.ReadFile("/etc/hosts")
	lab := labtest.New(t, 2)
	demo := lab.As("demo")

	t.Run("a second apply changes nothing", func(t *testing.T) {
		before := lab.Sh(t, pids)
		lab.Is(t, "muster apply", "nothing to change")
		lab.Is(t, "muster apply --dry-run", "nothing to change")
		lab.Is(t, pids, before)
	})

	t.Run("from a MAC to an MPI job", func(t *testing.T) {
		before := lab.Sh(t, pids)
		if err := lab.Plug(t.Context(), racks.MAC{2, 0, 0, 0, 0, 0x31}); err != nil {
			t.Fatal(err)
		}
		lab.Sh(t, "muster node add --no-apply 02-00-00-00-00-31 --rack 2 --cores 2")
		lab.Sh(t, "muster apply --dry-run", "+02:00:00:00:00:31,10.5.2.1,r02n01", "scheduler: add r02n01", "secret, not shown")
		lab.Fails(t, "grep r02n01 /etc/hosts || qconf -se r02n01")
		lab.Sh(t, "muster apply", "reload dnsmasq", "reload nagios4")
		lab.Is(t, pids, before)
		lab.Eventually(t, ready, "r01n[01-02],r02n01")

		source, err := os.ReadFile("../../../sge-port/mpi/testdata/hello.c")
		if err != nil {
			t.Fatal(err)
		}
		demo.Sh(t, "cat >hello.c <<'END'\n"+string(source)+"END\nmpicc.openmpi -o hello hello.c")
		demo.Sh(t, "timeout 200 qsub -sync y -pe mpi 6 -N hello -cwd -j y -o out -b y mpirun.openmpi ./hello >/dev/null; cat out",
			"of 6 on r01n01", "of 6 on r01n02", "of 6 on r02n01")
		// The user cannot ssh to a node, so the scheduler started the ranks. Their tasks share one record.
		demo.Fails(t, "ssh -o BatchMode=yes r02n01 true")
		lab.Eventually(t, `qacct -j hello | awk '$1 == "slots" { print "[" $2 "]" }' | xargs | grep -Fx '[6]'`, "[6]")
		lab.Is(t, "onallnodes hostname | sort", "r01n01: r01n01\nr01n02: r01n02\nr02n01: r02n01")
	})

	t.Run("a new board takes the old one's address", func(t *testing.T) {
		lab.Outer().Sh(t, "machine off 020000000031; echo 02:00:00:00:00:32 >/run/lab/machines/020000000031/mac")
		lab.Sh(t, "muster node set r02n01 mac=020000000032; ip neighbour flush all")
		lab.Outer().Sh(t, "machine on 020000000031")
		lab.Eventually(t, "muster run -c 'cat /sys/class/net/eth0/address' r02n01", "02:00:00:00:00:32")
		lab.Eventually(t, ready, "r02n01")
	})

	t.Run("slots follow cores", func(t *testing.T) {
		const slots = `qconf -sq all.q@r01n01 | awk '$1 == "slots" { print $2 }'`
		lab.Sh(t, "muster node set r02n01 cores=5; muster node set r01n01 cores=5")
		lab.Is(t, slots, "5")
		lab.Sh(t, "muster node set r01n01 cores=2")
		lab.Is(t, slots, "2")
	})

	t.Run("status", func(t *testing.T) {
		job := demo.Sh(t, "qsub -terse -l h=r01n01 -b y sleep 600")
		lab.Eventually(t, "muster nodes --state busy", "r01n01")
		lab.Outer().Sh(t, "machine off 020000000031")
		screen := strings.Join(strings.Fields(lab.Sh(t, "muster status")), " ")
		for _, want := range []string{"1 reachable busy 1 1/2", "1 reachable idle 0 0/2", "1 unreachable execd-down", "jobs running: 1"} {
			if !strings.Contains(screen, want) {
				t.Errorf("no %q in %s", want, screen)
			}
		}
		lab.Is(t, "muster nodes --state unreachable,busy", "r01n01\nr02n01")
		lab.Sh(t, "muster status --json r01n01", `"owner": "demo"`)
		lab.Fails(t, "muster status --json r01n01 | grep '\"load\": null'")
		lab.Sh(t, "qdel "+job)
	})

	t.Run("what the admin made stays", func(t *testing.T) {
		lab.Sh(t, `echo '10.5.9.9 byhand' >>/etc/hosts
			cd /run; qconf -se r01n01 | grep -E '^(hostname|.*scaling|complex_values|.*user_lists|.*projects|report_variables)' | sed 's/r01n01/byhand/; s/^complex_values.*/complex_values NONE/' >host; qconf -Ae host
			qconf -aattr hostgroup hostlist byhand @rack2
			printf 'group_name @mine\nhostlist r01n01\n' >group; qconf -Ahgrp group
			qconf -sp smp | sed s/smp/mine/ >pe; qconf -Ap pe; qconf -aattr queue pe_list mine all.q
			qconf -mattr queue priority 5 all.q; qconf -aattr queue slots '[r01n02=1]' all.q; qconf -mattr pe allocation_rule '$round_robin' mpi`)
		lab.Sh(t, "muster node remove r02n01; muster node set r01n01 cores=3 groups=big")
		lab.Is(t, "qconf -sel | xargs", "byhand r01n01 r01n02")
		lab.Is(t, "qconf -shgrp_resolved @rack2; qconf -shgrp_resolved @mine; qconf -shgrp_resolved @big", "byhand\nr01n01\nr01n01")
		lab.Sh(t, "qconf -sq all.q | xargs; qconf -sp mpi; cat /etc/hosts", "priority 5", "mine", "$round_robin", "byhand")
		lab.Is(t, "qstat -f | awk '/^all.q/ { sub(\".*/\", \"\", $3); print $3 }' | xargs", "3 1")
		lab.Is(t, "muster apply", "nothing to change")
	})

	t.Run("a failed check keeps the old files", func(t *testing.T) {
		lab.Sh(t, `printf 'define service {\nuse muster-service\nservice_description x\ncheck_command muster-ssh\nhost_name r01n02\n}\n' >/etc/nagios4/local/mine.cfg`)
		lab.Fails(t, "muster node set r01n02 name=renamed", "nagios: the new settings fail", "r01n02")
		lab.Sh(t, "grep r01n02 /etc/nagios4/muster/nodes.cfg; grep renamed /etc/hosts; systemctl status nagios4; rm /etc/nagios4/local/mine.cfg")
		lab.Sh(t, "muster apply; grep renamed /etc/nagios4/muster/nodes.cfg", "reload nagios4")
	})

	t.Run("a daemon that cannot start is named, and the next apply catches up", func(t *testing.T) {
		lab.Sh(t, "systemctl stop dnsmasq; echo nonsense >/etc/dnsmasq.d/broken")
		lab.Fails(t, "muster node add 020000000041", "dnsmasq failed to restart")
		lab.Sh(t, "qconf -se r01n02; rm /etc/dnsmasq.d/broken; muster apply", "dnsmasq is not running")
		lab.Is(t, "muster apply", "nothing to change")
	})

	if hostsAfter, _ := os.ReadFile("/etc/hosts"); string(hostsAfter) != string(hostsBefore) {
		t.Error("the lab changed this machine's /etc/hosts")
	}
	if _, err := os.Stat("/etc/dnsmasq.d/muster.conf"); err == nil {
		t.Error("the lab wrote this machine's dnsmasq settings")
	}
}
