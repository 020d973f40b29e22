package bacula_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"muster/internal/platform"
	"muster/lab/labtest"
)

func needBacula(t *testing.T) {
	t.Helper()
	for _, program := range []string{"bacula-dir", "bacula-sd", "bacula-fd", "bconsole", "sqlite3"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("needs %s: see tools/debian/backups.list", program)
		}
	}
}

const (
	fillHome = `mkdir -p work/deep 'odd [1] "q" \x *' && echo one >work/deep/a && echo gone >work/gone && chmod 640 work/deep/a
echo star >'odd [1] "q" \x */é *' && echo other >'odd [1] "q" \x */é b'; ln -s deep/a work/link
head -c 300000 /dev/urandom >work/noise`
	homeListing = `cd /home/demo; find work odd* -exec ls -ld {} + | awk '{ $2 = $5 = $6 = $7 = $8 = ""; print }' | sort
find work odd* -type f -exec sha256sum {} + | sort`
	// onlyBackups leaves the table [backup] open.
	onlyBackups = "[services]\nnfs = false\nscheduler = false\nganglia = false\nnagios = false\n[backup]"
	// Bacula's clock has whole seconds.
	nextSecond = "sleep 1.1; "

	destroyHead = `for daemon in bacula-director bacula-sd bacula-fd nagios4 dnsmasq; do systemctl stop $daemon; done
while pkill -KILL -x sge_qmaster; do sleep 0.1; done
rm -rf /etc/muster /var/lib/muster /var/lib/muster.private /var/lib/gridengine/default /var/spool/gridengine /var/lib/bacula /home/demo /etc/bacula/*.conf
rm -rf /etc/dnsmasq.d/muster.conf /etc/nagios4/muster /etc/muster-lab-enabled
userdel demo; printf '127.0.0.1\tlocalhost\n' >/etc/hosts`
)

func TestBackupsOnDiskVolumes(t *testing.T) {
	t.Parallel()
	needBacula(t)
	lab := labtest.New(t, 2, "[backup]", `volumes = "/var/volumes"`)
	demo := lab.As("demo")
	step := labtest.Steps(t)

	step("before the first backup", func(t *testing.T) {
		demo.Sh(t, fillHome)
		lab.Sh(t, "mkdir /var/lib/muster/images/spare; echo kernel >/var/lib/muster/images/spare/file; muster apply", "nothing to change")
		lab.Fails(t, "muster backup verify", "homes has no good backup")
		lab.Fails(t, "muster backup restore /home/demo --to /var/out", "no backup of homes")
		lab.Fails(t, "muster backup check", "head has no good backup")
	})
	var between string
	step("a full backup, then an incremental one", func(t *testing.T) {
		lab.Sh(t, "muster backup run")
		between = lab.Sh(t, nextSecond+"date '+%F %T'")
		demo.Sh(t, "rm work/gone; echo two >work/deep/a; mv work/deep work/moved; qsub -h -N held -b y true")
		lab.Sh(t, "muster drain r01n02 -r 'kept over a rebuild'; "+nextSecond+"muster backup run")
		lab.Is(t, "muster backup list | awk 'NR > 1 { print $2, $3, $NF }' | xargs", "homes full ok images full ok head full ok homes incremental ok images incremental ok head full ok")
		lab.Sh(t, "muster backup check", "within 1 hours")
	})
	step("restore", func(t *testing.T) {
		lab.Fails(t, `muster backup restore '/home/demo/odd [1] "q" \x */é *' /home/demo/work/gone /home/demo/no/home --to '/var/o "t'`,
			"does not have /home/demo/no/home, /home/demo/work/gone;")
		lab.Is(t, `find '/var/o "t' -type f -exec cat {} +`, "star")
		lab.Is(t, "muster backup restore /home/demo/work --to /var/old --before '"+between+"' 2>/dev/null; cd /var/old/home/demo/work; cat gone deep/a", "gone\none")
		lab.Fails(t, "muster backup restore /usr/bin --to /var/out", "/usr/bin is not backed up")
	})
	step("verify", func(t *testing.T) { checkVerify(t, lab) })
	step("Nagios warns of a stale backup", func(t *testing.T) { checkNagiosWarns(t, lab) })
	step("a destroyed head is rebuilt from the volumes", func(t *testing.T) {
		const identity = "cat /etc/muster/* /var/lib/muster/secrets/store /var/lib/muster/images/spare/file | cksum; " + homeListing
		before := lab.Sh(t, identity)
		lab.Fails(t, "muster backup rebuild /var/volumes", "has a site already")
		lab.Sh(t, destroyHead)
		// The newest volume is one that the disaster cut short, and copying has lost the owners and times.
		lab.Sh(t, `cd /var/volumes; head -c 2000 "$(ls head.* | tail -n 1)" >head.cut; chown -R root: .; touch ./*`)
		lab.Fails(t, "muster backup rebuild /var/sound", "keeps its volumes in /var/volumes")
		lab.Fails(t, "muster nodes", "no site")
		lab.Sh(t, "muster backup rebuild /var/volumes", "head.cut holds no complete backup", "the head is rebuilt")
		lab.Is(t, identity, before)
		lab.Sh(t, "qstat -u demo; muster status", "held", "kept over a rebuild")

		lab.Sh(t, "muster resume r01n02")
		// An execd holds back for ten minutes the end of a -sync job that is older than its own return.
		lab.Eventually(t, "muster nodes --fold --state idle", "r01n[01-02]")
		hosts := demo.Sh(t, "timeout 240 qsub -sync y -N spread -pe mpi 4 -o hosts -b y 'cut -d\" \" -f1 $PE_HOSTFILE' >/dev/null; sort hosts")
		if strings.Join(strings.Fields(hosts), " ") != "r01n01 r01n02" {
			t.Errorf("the job ran on %q", hosts)
		}
		lab.Sh(t, "muster backup run", "incremental")
	})
}

// checkVerify needs good backups of fillHome's files, and of one file among the images. It leaves a copy of the volumes in /var/sound.
func checkVerify(t *testing.T, lab *labtest.Lab) {
	lab.Sh(t, "muster backup verify", "images: 1 of 1 files agree", "restored files agree")
	lab.Sh(t, `cp -Rp /var/volumes /var/sound; cd /var/volumes
dd if=/dev/zero of="$(ls homes.* | head -n 1)" bs=1000 seek=100 count=1 conv=notrunc; rm images.*`)
	lab.Fails(t, "muster backup verify", "Volume data error", "missing from /var/volumes")
	lab.Sh(t, "cp -Rp /var/sound/. /var/volumes")
}

// makeStale gives a script after which the job's last success is 72 hours old.
func makeStale(lab *labtest.Lab, job string) string {
	ended := time.Now().Add(-72*time.Hour - 30*time.Minute).UTC().Format(time.RFC3339)
	return "touch -d " + ended + " " + lab.HeadPlatform().StateDir + "/backup/done/" + job + "; "
}

func checkNagiosWarns(t *testing.T, lab *labtest.Lab) {
	lab.Sh(t, makeStale(lab, "homes"))
	lab.AwaitNagios(t, "head", "backup", "1 muster: stale: the last good backup of homes is 72 hours old")
}

// Bacula's disk-changer has mtx-changer's interface, and keeps its tapes in files.
func changerSettings(system platform.Platform) string {
	return `changer = "/var/tapes/changer"
drive = "/var/tapes/drive0"
changer_script = "` + system.BaculaScripts + `/disk-changer"`
}

func TestBackupsOnAChanger(t *testing.T) {
	t.Parallel()
	needBacula(t)
	lab := labtest.New(t, 0, onlyBackups, changerSettings(platform.ByName["debian"]))
	checkChanger(t, lab, "u:demo:r", "/var/lib/muster")
}

// checkChanger gives a file of the site the ACL entry acl, and loses the directory lost along with the site and its secrets.
func checkChanger(t *testing.T, lab *labtest.Lab, acl, lost string) {
	system := lab.HeadPlatform()
	nodes := system.SiteDir + "/nodes.csv"
	lab.Sh(t, `mkdir /var/tapes; cd /var/tapes; echo maxslot=2 >changer; printf '1:A00001\n2:A00002\n' >barcodes
echo A00001 >volslot1; echo A00002 >volslot2; chown -R bacula .`)
	lab.As("demo").Sh(t, fillHome)
	before := lab.Sh(t, homeListing)
	lab.Is(t, "muster backup label", "A00001\nA00002")
	lab.Sh(t, "setfacl -m "+acl+" "+nodes+"; muster backup run; rm -r /home/demo/work "+system.SiteDir+" "+system.StateDir+".private "+lost)
	lab.Sh(t, "muster backup rebuild /var/tapes --tape $(cd /var/tapes; ls -S A0000? | head -n 1)", "the head is rebuilt")
	lab.Is(t, homeListing, before)
	lab.Sh(t, "getfacl "+nodes, "user:demo:r--")
}
