package realsite

import (
	"testing"

	"muster/lab/labtest"
)

func TestLongSecondNetworkAndLoginNodeOfAFreeBSDHead(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	t.Cleanup(func() {
		l.PowerCycle(t, 1, 2)
		l.Sh(t, "ifconfig vtnet0.200 destroy; zfs destroy -f zroot/apps")
		l.Sh(t, `service sge_qmaster stop
			for dir in /var/db/sge /var/spool/gridengine; do cp -a $dir $dir.new; zfs destroy -f zroot/${dir##*/}; rm -rf $dir; mv $dir.new $dir; done
			service sge_qmaster start`)
		l.Eventually(t, "muster nodes --fold --state idle", "r01n[01-02]")
	})
	steps := labtest.ReadGuide(t, "../../docs/roles.md").Blocks(t, "muster on a login node")
	install, datasets := steps[0], steps[2]
	l.Sh(t, datasets)
	l.KeepSite(t)
	l.Sh(t, "ifconfig vtnet0.200 create inet 10.9.0.1/16; zfs create -o mountpoint=/apps zroot/apps; echo served >/apps/note")
	l.AddSettings(t, recordMounts(l)+"[networks.side]\ncidr = '10.9.0.0/16'\nhead = '10.9.0.1'\nvlan = 200\n\n[[mounts]]\npath = '/apps'\nnetwork = 'side'\n\n[groups.login]\nrole = 'login'")
	l.Sh(t, "muster node set r01n02 groups=login; muster apply --check")
	l.Eventually(t, "muster nodes --state needs-boot", "r01n01")
	l.PowerCycle(t, 1, 2)
	l.On("r01n01").Eventually(t, "mount -t nfs | grep '^10.9.0.1:/apps on /apps' && cat /apps/note", "served")
	l.Sh(t, "sockstat -4c", "10.9.0.1:2049")
	l.On("r01n02").Sh(t, `su -l demo -c "qsub -sync y -b y -j y -o /dev/null grep served /apps/note"`, "exited with exit code 0")
	t.Cleanup(func() { l.Sh(t, "rm /home/apps/bin/muster") })
	l.Sh(t, install)
	checkRecords(t, l.On("r01n02").Behind(`sh -c 'printf %s "$0" | su -l demo'`))
	l.AwaitNagios(t, "r01n01", "ping-side", "0 PING OK")
}
