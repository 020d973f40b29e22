package realsite

import (
	"path/filepath"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

func TestRolesAndNetworks(t *testing.T) {
	l := labtest.Start(t, lab.Options{ExtraCards: 1, Settings: "[networks.data]\ninterface = 'eth1'\n" + commonSettings + "\n[groups.store]\nrole = 'storage'"})
	populate(t, l, "r01n01,2,fast", "r01n02,2,fast", "r01n03,2,", "login1,,login", "store1,,store")
	l.AddSettings(t, recordMounts(l)+"[[mounts]]\npath = '/mnt'\nsource = 'store1:/tank'\nnetwork = 'data'\n\n[health]\nignore = ['mount']")
	l.Sh(t, "muster apply")
	powerOn(t, l)
	ada := logIn(t, l)

	t.Run("each role is as it should be", func(t *testing.T) {
		l.Eventually(t, "muster nodes --fold --state idle", "r01n[01-03]")
		l.Is(t, "muster nodes --state login,storage | xargs; kickexecds", "login1 store1")
		l.Sh(t, "muster health survey", "3 of 3 nodes are sound")
		l.Sh(t, "muster drain @all; muster resume @all", "drained r01n[01-03]")
		l.Fails(t, "muster drain login1", "run no jobs")
		l.Sh(t, "muster doctor || true", "the head is on 1 of the 1 extra networks", "hears every node that is on")
		l.Sh(t, "muster apply --check")
	})

	t.Run("nodes and Nagios know the other names", func(t *testing.T) {
		l.On("r01n03").Sh(t, "getent hosts licences r01n02-data head-data; cat /etc/fstab", "10.5.0.3 ", "10.7.1.2 ", "10.7.0.1 ", "store1:/tank")
		l.On("r01n01").Sh(t, "cat /etc/fstab", "store1-data:/tank")
		l.AwaitNagios(t, "r01n02", "ping-data", "0 PING OK")
		l.AwaitNagios(t, "licences", "", "1 ")
		l.Is(t, `awk '$1 == "host_name" { host = $2 } $1 == "service_description" && host ~ /login1|store1|r01n03/ { print host ":" $2 }' `+
			l.HeadPlatform().NagiosVar+`/objects.cache | grep -v ':ping$\|:ssh$' | sort | xargs`,
			"login1:ping-data r01n03:execd r01n03:health store1:exports store1:ping-data")
	})

	t.Run("a login node reads the head's records", func(t *testing.T) { checkRecords(t, ada.After("PATH=$PATH:/run/lab/bin")) })

	t.Run("a login node serves the portal through ssh", func(t *testing.T) { checkPortal(t, l, ada) })

	t.Run("Open MPI takes the fast network only if all its nodes have it", func(t *testing.T) {
		l.Put(t, "../../sge-port/mpi/openmpi/port/files/hello.c", "/home/ada/hello.c")
		l.As("ada").Sh(t, "cd; mpicc.openmpi -o mpi-hello hello.c")
		const (
			command = "mpirun.openmpi --bind-to none ./mpi-hello 2"
			peers   = `ss -Htnp | awk '/mpi-hello/ { sub(/:.*/, "", $5); print $5 }'`
		)
		checkMPINetwork(t, l, ada, "-pe mpi 4 -l 'h=r01n01|r01n02'", command, peers, "10.7.1.2")
		checkMPINetwork(t, l, ada, "-pe mpi 4 -l 'h=r01n01|r01n03'", command, peers, "10.5.1.3")
	})

	if err := lab.CanWire(); err != nil {
		t.Skip(err)
	} else if err := l.Wire(t.Context(), false); err != nil {
		t.Fatal(err)
	}

	t.Run("a storage node stays while jobs use it", func(t *testing.T) {
		job := ada.Sh(t, "qsub -terse -b y -q all.q@r01n03 sleep 900")
		l.Eventually(t, "muster nodes --state busy", "r01n03")
		l.Fails(t, "muster power off store1", "jobs are running on r01n03, with files from store1")
		l.Fails(t, "muster node set store1 groups=fast", "take the role from store1, which serves /mnt, under the running job "+job)
		l.Fails(t, "muster node set store1 ip=10.5.0.99", "which serves /mnt")
		ada.Sh(t, "qdel "+job)
	})

	t.Run("an outage ends a storage node last, and starts it first", func(t *testing.T) {
		l.Sh(t, "muster outage start --grace 1m", "shutting the storage nodes down")
		l.Sh(t, `muster outage end 2>&1 | awk '/store1: reached ssh/ { print "storage" } /r01n.*reached/ { print "compute" }' | uniq | xargs`, "storage compute")
		l.Eventually(t, "muster nodes --fold --state idle,login,storage", "login1,r01n[01-03],store1")
	})

	t.Run("an upgrade reboots only the nodes that run jobs", func(t *testing.T) {
		l.Sh(t, "mkdir /run/lab/tiny")
		if err := imagetest.WriteSets(filepath.Join(l.Dir, "tiny")); err != nil {
			t.Fatal(err)
		}
		l.Sh(t, "for image in old new; do muster image build $image --sets /run/lab/tiny; done; muster image use old @all")
		l.Fails(t, "muster upgrade new @login", "no node of @login runs jobs")
		l.Sh(t, "muster upgrade new @all --keep 30%", "login1,store1: not rebooted", "keeping 1 of 3 nodes", "3 upgraded")
		l.Sh(t, `grep 'image = "new"' /etc/muster/cluster.toml`)
		l.Eventually(t, `muster nodes --fold --state needs-boot | sed 's/.*/[&]/'`, "[login1,store1]")
	})
}
