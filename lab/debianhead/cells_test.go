package debianhead

import (
	"fmt"
	"testing"
)

const (
	spooling = "awk '$1 == \"spooling_method\" { print $2 }' /var/lib/gridengine/default/common/bootstrap"
	// useCell gives the cell that Debian's packages made a queue and a job. With no host, qsub takes the job and still fails.
	useCell = `qconf -as head; qconf -sq | sed 's/^qname .*/qname old.q/; s/^pe_list .*/pe_list NONE/' >old.q; qconf -Aq old.q; su alice -c 'cd; qsub -h -N kept -b y true' || qstat -u alice | grep kept`
)

// removeGridEngine leaves the head as if it had never had Grid Engine.
func (h head) removeGridEngine(t *testing.T) {
	t.Helper()
	h.Sh(t, `systemctl stop gridengine-master; dpkg --purge gridengine-master gridengine-client gridengine-common
rm -rf /var/lib/gridengine /var/spool/gridengine /etc/default/gridengine /var/lib/muster/scheduler*
rm -rf /etc/systemd/system/gridengine-master.service.d; systemctl daemon-reload`)
}

func (h head) installGridEngine(t *testing.T, automatic bool, cell string) {
	t.Helper()
	h.Sh(t, fmt.Sprintf(`debconf-set-selections <<END
gridengine-common shared/gridengineconfig boolean %t
gridengine-common shared/gridenginecell string %s
gridengine-master shared/gridenginemaster string head
END
apt-get install --no-install-recommends gridengine-master gridengine-client`, automatic, cell))
}

// checkCells installs Grid Engine again with other answers to debconf. The guide's own run had the defaults.
func (h head) checkCells(t *testing.T) {
	isNew := func(t *testing.T) {
		h.Is(t, spooling, "classic")
		h.Sh(t, "su - alice -c 'qsub -h -b y true'; qselect", "all.q@r01n01")
		h.Sh(t, "muster apply --check")
	}
	t.Run("debconf's defaults gave a new cell", isNew)
	h.Outer().Sh(t, "machine off 021ab0000001")

	t.Run("apply names a missing package, and debconf is told no", func(t *testing.T) {
		h.removeGridEngine(t)
		h.Fails(t, "muster apply", "apt-get install gridengine-master")
		h.Fails(t, "ls /var/lib/gridengine/default || ls /etc/default/gridengine")
		h.installGridEngine(t, false, "default")
		h.Sh(t, "muster apply")
		isNew(t)
	})
	t.Run("debconf is given another name", func(t *testing.T) {
		h.removeGridEngine(t)
		h.installGridEngine(t, true, "other")
		h.Eventually(t, "qconf -sm", "sgeadmin")
		h.Sh(t, "muster apply")
		isNew(t)
	})
	t.Run("a cell that is in use is kept", func(t *testing.T) {
		h.removeGridEngine(t)
		h.installGridEngine(t, true, "other")
		h.Eventually(t, "qconf -sm", "sgeadmin")
		h.Sh(t, useCell)
		h.Fails(t, "muster apply", "the cell other, which is in use")
		h.Sh(t, "qstat -u alice", "kept")

		h.Sh(t, `systemctl stop gridengine-master; cd /var/lib/gridengine; rm -r default; mv other default
sed -i s/^SGE_CELL=.*/SGE_CELL=default/ /etc/default/gridengine; muster apply`)
		h.Is(t, spooling, "berkeleydb")
		h.Sh(t, "qstat -u alice; qconf -sql", "kept", "old.q", "all.q")
	})
}
