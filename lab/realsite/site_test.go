package realsite

import (
	"fmt"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// commonSettings needs a table [networks.data] before it, with the cards.
const commonSettings = `cidr = "10.7.0.0/16"
head = "10.7.0.1"
mtu = 9000
mpi = true
groups = ["fast", "login", "store"]

[hosts]
licences = "10.5.0.3"

[groups.login]
role = "login"

[users.ada]
uid = 5001

[projects.astro]
members = ["ada"]
`

// populate adds machines, each given as NAME,CORES,GROUPS, and waits for them. The head joins the data network first.
func populate(t *testing.T, l *labtest.Lab, machines ...string) {
	t.Helper()
	l.Sh(t, "ip address add 10.7.0.1/16 dev eth1; ip link set eth1 mtu 9000 up")
	table := "mac,name,cores,groups\n"
	for i, machine := range machines {
		table += fmt.Sprintf("%s,%s\n", lab.NodeMAC(i+1), machine)
	}
	l.Sh(t, "echo '"+table+"' | muster node import -")
	l.Nodes = strings.Fields(l.Sh(t, "muster nodes"))
}

func powerOn(t *testing.T, l *labtest.Lab) {
	t.Helper()
	for i := range l.Nodes {
		if err := l.Plug(t.Context(), lab.NodeMAC(i+1)); err != nil {
			t.Fatal(err)
		}
	}
	if err := l.AwaitNodes(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// logIn gives ada's shell on login1, which she reaches by ssh with a key.
func logIn(t *testing.T, l *labtest.Lab) labtest.Shell {
	t.Helper()
	l.As("ada").Sh(t, "cd; mkdir -p .ssh; ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519; cp .ssh/id_ed25519.pub .ssh/authorized_keys")
	return l.As("ada").Behind("ssh -n -o BatchMode=yes -o KexAlgorithms=curve25519-sha256 login1")
}

// checkMPINetwork runs a job from the login node. From their start to their end, the ranks on r01n01 must be connected
// to just one address of another node. peers prints the far ends of the ranks' connections.
func checkMPINetwork(t *testing.T, l *labtest.Lab, ada labtest.Shell, request, command, peers, want string) {
	t.Helper()
	seen := make(chan string, 1)
	go func() {
		out, _ := l.On("r01n01").Try(`timeout 600 sh -c 'until pgrep -x mpi-hello; do sleep 0.2; done' >/dev/null
			while pgrep -x mpi-hello >/dev/null; do ` + peers + `; sleep 0.2; done | grep -v '^127\.\|\.1\.1$' | sort -u | xargs`)
		seen <- out
	}()
	job := ada.Sh(t, "qsub -terse -N ranks -j y -b y "+request+" "+command)
	if got := <-seen; got != want {
		t.Errorf("the ranks were connected to %q, want %s", got, want)
	}
	l.Eventually(t, "qstat -j "+job+" 2>&1 || true", "do not exist")
	l.Sh(t, "cat ~ada/ranks.o"+job, "rank 3 of 4")
	l.Eventually(t, "qacct -j "+job+` | awk '$1 ~ /^(project|failed|exit_status)$/ { print $1, $2 }' | sort -u | xargs`, "exit_status 0 failed 0 project astro")
}

// recordMounts gives the tables of docs/roles.md by which login nodes read qmaster's records.
func recordMounts(l *labtest.Lab) string {
	const table = "\n[[mounts]]\npath = '/var/cell/%s'\nsource = '%s'\nread_only = true\ngroups = ['login']\n"
	return fmt.Sprintf(table+table, "common", l.HeadPlatform().SGECommon, "spool", "/var/spool/gridengine/qmaster")
}

// checkRecords needs the shell of a user on a login node.
func checkRecords(t *testing.T, user labtest.Shell) {
	t.Helper()
	job := user.Sh(t, "cd; qsub -terse -N noted -b y sleep 900")
	user.Eventually(t, "muster job "+job, "It is running")
	user.Sh(t, "qdel "+job)
	user.Eventually(t, "muster job "+job, "It was deleted by")
	user.Sh(t, "muster job "+job+"; qacct -j "+job+"; muster usage --by queue; rm -f ~/noted.?"+job, "/noted.o"+job, "exit_status", "\nall.q ")
}
