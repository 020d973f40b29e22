package sge_test

import (
	"testing"

	"muster/lab/labtest"
)

// startShadowCell makes a cell of its own on a node, and two jails that share it as two hosts would by NFS.
const startShadowCell = `mkdir -p $SGE_ROOT/default/common $SGE_ROOT/spool/job_scripts; cd $SGE_ROOT
ln -s /usr/local/sge/bin /usr/local/sge/util /usr/local/sge/utilbin .
sed "s,/var/db/sge,$SGE_ROOT,; s,/var/spool/gridengine/qmaster,$SGE_ROOT/spool," util/resources/bootstrap >default/common/bootstrap
echo first >default/common/act_qmaster; echo first second >default/common/shadow_masters
card=$(route -n get 10.5.0.1 | awk '/interface:/ { print $2 }')
for host in first:10.5.0.10 second:10.5.0.11; do
	echo "${host#*:} ${host%:*}" >>/etc/hosts
	ifconfig $card alias ${host#*:}/32
	jail -c name=${host%:*} host.hostname=${host%:*} path=/ ip4.addr=${host#*:} persist
done
utilbin/*/spoolinit classic libspoolc "$SGE_ROOT/default/common;$SGE_ROOT/spool" init
for defaults in "configuration util/resources/configuration" "complexes util/resources/centry" "usersets util/resources/usersets" "managers root"; do
	set -- $defaults
	case $2 in */*) set -- $1 $SGE_ROOT/$2 ;; esac
	utilbin/*/spooldefaults "$@"
done
chown -R sgeadmin default spool`

const stopShadowCell = `set +e; jail -R first second
for address in 10.5.0.10 10.5.0.11; do ifconfig $(route -n get 10.5.0.1 | awk '/interface:/ { print $2 }') -alias $address; done
sed -i '' -E '/ (first|second)$/d' /etc/hosts; rm -rf $SGE_ROOT`

// muster runs no shadow master, but the package has one for other sites.
func TestLongShadowMasterTakesOver(t *testing.T) {
	const environment = "export SGE_ROOT=/tmp/shadow SGE_CELL=default PATH=$PATH:$(echo /usr/local/sge/bin/*)"
	node := labtest.FreeBSDHead(t).On("r01n02")
	first, second := node.Behind("jexec first sh -c").After(environment), node.Behind("jexec second sh -c").After(environment)
	node = node.After(environment)
	t.Cleanup(func() { node.Sh(t, stopShadowCell) })
	node.Sh(t, startShadowCell)

	first.Sh(t, "sge_qmaster")
	first.Eventually(t, "qconf -ss | grep -x first || { qconf -as first; false; }", "first")
	first.Sh(t, "qconf -ah second")
	// The cell has no queue, so qsub takes the job with a warning and status 1.
	first.Fails(t, "su -m demo -c 'qsub -h -N kept -b y true'", "has been submitted")
	node.Eventually(t, "ls $SGE_ROOT/spool", "heartbeat")
	second.Sh(t, "SGE_CHECK_INTERVAL=2 SGE_GET_ACTIVE_INTERVAL=40 SGE_DELAY_TIME=0 sge_shadowd")
	first.Sh(t, labtest.Kill("sge_qmaster"))

	node.Eventually(t, "cat $SGE_ROOT/default/common/act_qmaster", "second")
	first.Eventually(t, "qstat -u demo", "kept")
}
