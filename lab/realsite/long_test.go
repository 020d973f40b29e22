package realsite

import (
	"os"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

const freeBSDCards = `interface = "vtnet1"
interfaces = { store = "vtnet1 vtnet2" }
lagg_protocol = "failover"
`

const freeBSDSettings = `[networks.tagged]
cidr = "10.8.0.0/16"
vlan = 100
mtu = 9000
` + freeBSDCards + `
[networks.side]
cidr = "10.9.0.0/16"
vlan = 200
gateway = "10.9.255.254"

[groups.store]
role = "storage"
pools = ["tank"]
disks = { "/archive" = "/dev/gpt/archive" }

[[mounts]]
path = "/apps"
network = "data"

[[mounts]]
path = "/projects"
source = "store1:/tank/projects"
network = "data"

[[mounts]]
path = "/archive"
source = "store1:/archive"
read_only = true
`

func TestLongRealSiteOnFreeBSD(t *testing.T) {
	labtest.Long(t)
	l := labtest.Start(t, lab.Options{
		ExtraCards: 2, Settings: "[networks.data]\n" + freeBSDCards + commonSettings,
		FreeBSD: lab.FreeBSD{Sets: os.Getenv("FREEBSD_SETS"), Packages: os.Getenv("PACKAGES"), MemoryMB: 1024, Firmware: "uefi"},
	})
	populate(t, l, "r01n01,2,fast", "r01n02,2,fast", "login1,,login", "store1,,store")
	l.AddSettings(t, freeBSDSettings+"\n[health]\nignore = ['mount']")
	l.Sh(t, "muster apply")
	powerOn(t, l)
	ada, node, store := logIn(t, l), l.On("r01n01"), l.On("store1")

	t.Run("cards, laggs and VLANs carry their MTU", func(t *testing.T) {
		store.Sh(t, "ifconfig data; ifconfig tagged", "laggproto failover", "laggport: vtnet1", "laggport: vtnet2", "vlan: 100", "parent interface: data")
		node.Sh(t, "ifconfig side; route -n get default", "vlan: 200", "parent interface: vtnet0", "gateway: 10.9.255.254")
		for _, peer := range []string{"r01n02-data", "store1-data", "head-data", "store1-tagged"} {
			node.Eventually(t, "ping -D -s 8972 -c 1 -t 5 "+peer, "1 packets received")
		}
		node.Eventually(t, "ping -c 1 -t 5 login1-side", "from 10.9.")
		node.Sh(t, "mount -t nfs; sockstat -4c", "10.7.0.1:/apps on /apps", "10.7.0.1:2049")
	})

	for _, mpi := range []string{"mpich", "openmpi"} {
		t.Run(mpi+" runs over the second network, from the login node", func(t *testing.T) {
			if !l.ImageHas("usr/local/mpi/" + mpi) {
				t.Skipf("the lab's image has no %s; `make test-long` builds its package", mpi)
			}
			bin := "/usr/local/mpi/" + mpi + "/bin/"
			const peers = `sockstat -4c | awk '$2 ~ /^mpi-hello/ { sub(/:.*/, "", $7); print $7 }'`
			checkMPINetwork(t, l, ada, "-pe mpi 4", bin+"mpiexec "+bin+"mpi-hello 10", peers, "10.7.1.2")
		})
	}

	t.Run("a storage node keeps and exports its disks", func(t *testing.T) {
		store.Sh(t, "[ $(head -c 1048576 /dev/vtbd0 | tr -d '\\0' | wc -c) = 0 ]")
		store.Fails(t, "service muster_storage start", "zpool import", "/tank/projects is not exported")
		l.Sh(t, "muster push r01n01 || true")
		node.Is(t, "pgrep -f '^mount_nfs.* /projects$' | wc -l | xargs", "1")
		l.AwaitNagios(t, "store1", "exports", "2 CRITICAL - not exported: /tank/projects /archive")
		store.Sh(t, `gpart create -s gpt vtbd0; gpart add -t freebsd-ufs -s 64M -l archive vtbd0; gpart add -t freebsd-zfs -s 1G -l tank vtbd0
			newfs /dev/gpt/archive; zpool create -o cachefile=none tank gpt/tank; zfs create tank/projects
			install -d -g astro -m 2770 /tank/projects/astro; service muster_storage start; echo old >/archive/note; umount /archive; service muster_storage start`)
		node.Eventually(t, "mount -t nfs", "store1-data:/tank/projects on /projects")
		ada.Sh(t, "qsub -sync y -b y -q all.q@r01n01 -N write 'echo kept >/projects/astro/result'")
		l.PowerCycle(t, 4)
		store.Eventually(t, "cat /tank/projects/astro/result", "kept")
		ada.Eventually(t, "cat /projects/astro/result /archive/note | xargs", "kept old")
		l.AwaitNagios(t, "store1", "exports", "0 OK")
		ada.Sh(t, "lockf -w -k -t 120 /projects/astro/result true")
		node.Fails(t, "touch /projects/by-root", "Permission denied")
		store.Is(t, "grep -c -- '^/archive -ro ' /etc/muster/exports; cat /var/run/muster_storage.faults", "4")
	})

	t.Run("a node whose link is gone takes no jobs", func(t *testing.T) {
		l.On("r01n02").Sh(t, "ifconfig side destroy; ifconfig tagged destroy; ifconfig data name gone")
		l.On("r01n02").Fails(t, "service muster_networks start", "data: there is no card vtnet1")
		l.Eventually(t, "muster status r01n02 || true", "data: there is no card vtnet1")
		l.On("r01n02").Sh(t, "ifconfig gone name vtnet1; service muster_networks start; ping -c 1 -t 9 r01n01-tagged")
		l.Eventually(t, "muster nodes --fold --state idle", "r01n[01-02]")
	})
}
