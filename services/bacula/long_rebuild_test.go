package bacula_test

import (
	"testing"

	"muster/lab/labtest"
)

const (
	removeBackups = `for daemon in dir sd fd; do pkill -KILL -x bacula-$daemon || true; sysrc -ix bacula_${daemon}_enable || true; done
if [ -e /dev/md77 ]; then zpool destroy -f volumes || true; mdconfig -du 77; fi
cd /var; rm -rf volumes sound tapes old new out run/good-volumes run/bacula-*.pid db/muster/backup db/muster/images/spare
cd /home/demo; rm -rf work odd* notes big`

	// The guide's pool, on the head's second disk, also holds what the test needs after the disaster.
	// Bacula would take minutes over the whole image under emulation. So it saves parts without which no node boots,
	// and the new head is given the rest.
	turnOnBackups = `zpool create -f backup vtbd0; cp -p /usr/local/etc/muster/cluster.toml /backup
rest=$(printf '"%s", ' $(ls -d /var/db/muster/images/lab/root/* | grep -Ev '/(bin|libexec)$'))
printf '\n[backup]\nvolumes = "/backup/volumes"\nat = "%s"\nexclude = [%s]\n' $(date -v+12H +%H:%M) "$rest" >>/usr/local/etc/muster/cluster.toml
`
	turnOffBackups = `if [ -e /backup/cluster.toml ]; then cp -p /backup/cluster.toml /usr/local/etc/muster; fi
qdel -u demo "*" || true; rmextattr -q user colour /usr/local/etc/muster/nodes.csv || true
cd /home/demo; rm -f kept caf* held.out; install -o demo -g demo -m 644 /usr/share/skel/dot.mailrc .mailrc
muster user remove quinn || true; zfs destroy -f zroot/home/quinn || true
` + removeBackups + "\nzpool destroy -f backup || true; muster apply --force"

	// A quota is not in the backup, so the admin makes that dataset again.
	makeHomeWithQuota = "zfs create -o quota=1g zroot/home/quinn\n"

	makeHomeFiles = `rm .mailrc; echo text | tee kept "$(printf 'caf\351')" >/dev/null
setfacl -a 0 user:nobody:rw::allow kept; setextattr user colour blue kept; chflags hidden kept
qsub -h -N held -j y -o held.out -b y -pe mpi 4 'cut -d" " -f1 $PE_HOSTFILE | sort; cat kept'`

	// describeHead prints what the rebuilt head must share with the lost one.
	describeHead = `describe() {
	cd /var/db/muster; cat secrets/store images/lab/root/bin/* /usr/local/etc/munge/munge.key /usr/local/etc/muster/*.* | cksum
	cksum images/lab/*.json; realpath secrets; id demo; qstat -u demo | awk '{ print $1, $3, $5 }'; getextattr -q user colour /usr/local/etc/muster/nodes.csv
	zfs list -Ho name,quota /home/quinn; stat -f %Su /home/quinn; ls -A /home/quinn
	zfs list -Ho name /home/demo /var/db/muster/images /var/db/muster.private
	cd /home/demo; find -s . -exec stat -f '%N %p %u:%g' {} +
	stat -f '%m %Sf' kept; getfacl -q kept; getextattr -q user colour kept; cat kept
}
describe`
)

// The rebuilt head stays the lab's, unless the test fails.
func TestLongRebuildOfAHeadThatLostItsDisk(t *testing.T) {
	lab := labtest.FreeBSDHead(t)
	demo := lab.As("demo")
	step := labtest.Steps(t)
	t.Cleanup(func() { lab.Sh(t, turnOffBackups) })

	step("a backup", func(t *testing.T) {
		demo.Sh(t, makeHomeFiles)
		lab.Sh(t, makeHomeWithQuota+"muster user add quinn --uid 7300; rm /home/quinn/.mailrc")
		lab.Sh(t, turnOnBackups+"setextattr user colour red /usr/local/etc/muster/nodes.csv; muster apply; muster backup run")
	})
	lab.Sh(t, describeHead+" >/backup/description; cat /backup/description", "hqw", "red", "zroot/home/demo", "zroot/muster", "hidden", "user:nobody:rw", "blue")

	putBack := lab.ReplaceHeadDisk(t, true)
	t.Cleanup(func() {
		if t.Failed() {
			putBack()
			lab.PowerCycle(t, 1, 2)
		}
	})
	step("rebuild", func(t *testing.T) {
		lab.Sh(t, makeHomeWithQuota+"cd /var/db/muster/images/lab; rm -r *.json root/bin root/libexec; cd /; zpool import -f backup; muster backup rebuild /backup/volumes", "the head is rebuilt")
		lab.Sh(t, describeHead+" | diff -a /backup/description -")
	})
	step("the same nodes run the job that waited", func(t *testing.T) {
		lab.PowerCycle(t, 1, 2)
		demo.Sh(t, "qrls held")
		demo.Eventually(t, "sleep 2; cat held.out", "r01n01\nr01n02\ntext")
	})
	step("backups go on", func(t *testing.T) { lab.Sh(t, "muster backup run", "incremental") })
}
