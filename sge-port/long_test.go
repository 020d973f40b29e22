package sge_test

import (
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
)

func TestLongPolicy(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	l.KeepUsers(t, "ada")
	l.Sh(t, "muster user add ada; qconf -clearusage")
	t.Cleanup(func() { l.Sh(t, "qmod -e all.q; rm -f ~demo/burn.o* ~demo/sleep.*o[0-9]*") })
	t.Run("a light user overtakes a heavy one", func(t *testing.T) {
		demo, _ := l.JobDirectory(t, "demo")
		ada, _ := l.JobDirectory(t, "ada")
		checkFairShare(t, l, demo, ada)
	})
	t.Run("a wide job gathers slots, and a short one fills the gap", func(t *testing.T) {
		demo, _ := l.JobDirectory(t, "demo")
		checkBackfill(t, demo)
	})
}

// startLoginHost makes a jail with an address of its own out of a node's image, which has the packages and nothing of the site.
const startLoginHost = `root=/tmp/login; mkdir $root; mount -t nullfs -o ro / $root
mkdir /tmp/login.etc; cp -Rp $root/etc/ /tmp/login.etc; mount -t nullfs /tmp/login.etc $root/etc
for dir in var tmp root; do mount -t tmpfs tmpfs $root/$dir; done
mkdir -p $root/var/run $root/var/db $root/var/log $root/etc/local/munge; chmod 755 $root/var; chmod 1777 $root/tmp
mount -t devfs devfs $root/dev; mount -t nullfs /home $root/home
cp -p /etc/master.passwd /etc/passwd /etc/pwd.db /etc/spwd.db /etc/group $root/etc
card=$(route -n get 10.5.0.1 | awk '/interface:/ { print $2 }')
ifconfig $card alias 10.5.0.9/32
jail -c name=login host.hostname=login path=$root ip4.addr=10.5.0.9 persist
jexec login service ldconfig start`

const stopLoginHost = `jail -R login || true
ifconfig $(route -n get 10.5.0.1 | awk '/interface:/ { print $2 }') -alias 10.5.0.9 || true
mount -p | awk '$2 ~ "^/tmp/login(/|$)" { print $2 }' | tail -r | xargs umount -f
rmdir /tmp/login; rm -rf /tmp/login.etc`

func TestLongAnotherSubmitHost(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	blocks := labtest.ReadGuide(t, "../docs/scheduling.md").Blocks(t, "Another submit host")
	// Jobs run on the other node.
	const carrier, elsewhere = "r01n02", "-l hostname=r01n01 "
	t.Cleanup(func() {
		l.Sh(t, `qconf -ds login || true; sed -i '' '/^10.5.0.9 login$/d' /etc/hosts; cd /usr/local/etc/muster
			rm -f /root/submit.tar overlays/all/etc/muster/configure.d/login.sh; rmdir -p overlays/all/etc/muster/configure.d || true
			muster apply; onallnodes rm -f /etc/muster/configure.d/login.sh; muster user push`)
		l.On(carrier).Sh(t, stopLoginHost)
	})
	_, dir := l.JobDirectory(t, "demo")
	l.On(carrier).Sh(t, startLoginHost)
	root := l.On(carrier).Behind("jexec -l login sh -c")
	demo := l.On(carrier).Behind("jexec -l -U demo login sh -c").After("cd " + shellescape.Quote(dir))

	l.Sh(t, blocks[0])
	l.Eventually(t, "qconf -ss | grep -x login || { sleep 5; qconf -as login; false; }", "login") // after an earlier run, qmaster remembers the name as unknown
	l.Sh(t, "scp -p /root/submit.tar "+carrier+":/tmp/login/root")
	root.Sh(t, blocks[1])

	t.Run("a job is its user's, and has passed the verifier", func(t *testing.T) {
		demo.Sh(t, "timeout 240 qsub -N who -sync y -cwd -j y -o out -b y "+elsewhere+`'echo $(id -un) from $SGE_O_HOST'; cat out`, "demo from login")
		l.Sh(t, "qstat -j "+demo.Sh(t, "qsub -terse -h -l h_vmem=300M -b y true"), "booked_memory=300M", "reserve:")
	})
	t.Run("qrsh connects back", func(t *testing.T) {
		demo.Is(t, "timeout 240 qrsh -now no "+elsewhere+"hostname", "r01n01")
	})
	t.Run("it is refused without a credential, or with another key", func(t *testing.T) {
		demo.Fails(t, labtest.WithoutMunge("/var/db/sge/default/common", "qsub -h -b y true"), "MUNGE")
		root.Sh(t, "service munged stop; mungekey --force; service munged start")
		demo.Fails(t, "qsub -h -b y true", "Invalid credential")
	})
}
