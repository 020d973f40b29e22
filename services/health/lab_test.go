package health_test

import (
	"testing"

	"muster/lab/labtest"
)

const (
	// reportEachSecond spares the tests execd's 15 seconds between reports.
	reportEachSecond = `cd "$(mktemp -d)"; qconf -sconf | sed '1d; s/^load_report_time.*/load_report_time 00:00:01/' >global; qconf -Mconf global`
	fetchSettings    = "/usr/libexec/muster/fetch-settings"
	nagiosSays       = "grep -h 'SERVICE ALERT: r01n01;health' /var/log/nagios4/nagios.log"
)

func TestHealthInTheLab(t *testing.T) {
	lab := labtest.New(t, 2, "[health]", "full_percent = 90")
	demo, node := lab.As("demo"), lab.On("r01n01")
	lab.Sh(t, reportEachSecond+`; sed -i 's/^email = .*/check_seconds = 1/' /etc/muster/cluster.toml; muster apply
muster run -c 'sh /etc/muster/execd restart' @all`)
	awaitState := func(t *testing.T, state string) { lab.Eventually(t, "muster nodes r01n01 --state "+state, "r01n01") }
	lab.Eventually(t, "muster health survey", "2 of 2 nodes are sound")

	t.Run("drain keeps its reason, and resume lets the waiting job start", func(t *testing.T) {
		lab.Fails(t, "muster drain", "name the nodes")
		lab.Fails(t, `muster drain r01n01 -r "$(printf 'two\nlines')"`, "one line")
		lab.Sh(t, `muster drain r01n01 -r 'fan "2" $(rattles)'; muster apply; muster status`, `r01n01  fan "2" $(rattles)`)
		demo.Sh(t, "qsub -N afterdrain -l h=r01n01 -b y touch resumed; timeout 240 qsub -sync y -l h=r01n02 -b y true; qstat -s p", "afterdrain")
		lab.Sh(t, "muster resume r01n01; muster health history r01n01", `drained  fan "2"`, "resumed")
		demo.Eventually(t, "ls resumed", "resumed")
	})

	t.Run("resume leaves an upgrade's hold", func(t *testing.T) {
		lab.Sh(t, "muster drain r01n01; sed -i s/admin/upgrade/ /var/lib/muster/drain/holds.json; muster drain r01n01 -r mine")
		lab.Fails(t, "muster resume r01n01", "still held: r01n01 (no reason given)")
		lab.Is(t, "muster nodes --state drained", "r01n01")
		lab.Is(t, "muster resume --force r01n01 2>/dev/null; muster nodes --state drained", "")
	})

	t.Run("a faulty node takes no job until it is fixed, and Nagios says why", func(t *testing.T) {
		// The head remembers more memory, and has an image for the node, before the node learns both as at boot.
		lab.Sh(t, `cd /var/lib/muster/nodeconf/health; echo 'r01n01 new' >>images
flock records sed -i 's/"memory_mib":[0-9]*/"memory_mib":9000000/' records/records.json; muster health survey`)
		node.Sh(t, "rm /etc/muster/health/at-boot; "+fetchSettings+`; echo old >/etc/muster-image
printf 'state=ram\ncause=nodisk\ndisk=\nreason=there is no fixed disk\n' >/etc/muster/diskprep.status
mount -t tmpfs -o size=1m tmpfs /tmp; head -c 1000k /dev/zero >/tmp/filler; umount -l /home`)
		faults := []string{"had 9000000", "[image] booted old when it was set to boot new", "[disk] runs in RAM: there is no fixed disk", "[full] /tmp is 98% full", "[mount] /home is not mounted"}
		lab.Eventually(t, "muster status r01n01", faults[4])
		lab.Sh(t, "muster status r01n01", faults...)
		lab.Eventually(t, nagiosSays+" | grep CRITICAL; grep plugin_output=HEALTH /var/lib/nagios4/status.dat", faults[4])
		demo.Sh(t, "qsub -N afterfix -l h=r01n01 -b y touch fixed; timeout 240 qsub -sync y -l h=r01n02 -b y true; qstat -s p", "afterfix")

		node.Sh(t, "umount -l /tmp; rm /etc/muster-image /etc/muster/diskprep.status; mount --bind /run/lab/machines/head/home /home")
		lab.Sh(t, "muster health accept r01n01; muster apply")
		demo.Eventually(t, "ls fixed", "fixed")
		lab.Eventually(t, nagiosSays+" | tail -n 1", "OK - no fault")
		lab.Is(t, "muster health history r01n01 | awk '$4 !~ /drained|resumed|mended|^$/ && NR > 1 { print $4 }' | sort | xargs", "disk full image memory mount")
	})

	t.Run("a mount that is new to the site, or another image next, stops no node", func(t *testing.T) {
		lab.Sh(t, `printf '\n[[mounts]]\npath = "/srv"\n' >>/etc/muster/cluster.toml; muster apply; echo 'r01n01 next' >>/var/lib/muster/nodeconf/health/images`)
		node.Sh(t, fetchSettings+"; echo new >/etc/muster-image; grep /srv /etc/fstab")
		node.Is(t, "sh /etc/muster/health/probe | grep -e ^fault -e ^finished", "finished")
	})

	t.Run("kickexecds revives an execd, and its job goes on", func(t *testing.T) {
		awaitState(t, "idle")
		lab.Is(t, "kickexecds", "")
		job := demo.Sh(t, "qsub -terse -N survivor -l h=r01n01 -b y 'touch started; until [ -e release ]; do sleep 0.2; done; touch survived'")
		demo.Eventually(t, "ls started; qstat -s r", job)
		node.Sh(t, "pkill -KILL -x sge_execd")
		awaitState(t, "execd-down")
		lab.Is(t, "flock /var/run/kickexecds.lock kickexecds", "")
		lab.Is(t, "kickexecds", "r01n01: execd restarted")
		awaitState(t, "busy")
		demo.Eventually(t, "touch release; ls survived; qacct -j "+job+" | awk '/^(failed|exit_status)/ { print $2 }' | xargs", "0 0")
	})

	t.Run("a board swapped by hand joins the history and the report", func(t *testing.T) {
		lab.Sh(t, "sed -i s/02:1a:b0:00:00:02/02:1a:b0:00:00:99/ /etc/muster/nodes.csv; muster apply", "note the new board of r01n02")
		lab.Sh(t, "muster apply; muster health history r01n02", "nothing to change", "board 02:1a:b0:00:00:99 replaces 02:1a:b0:00:00:02")
		lab.Is(t, "muster health report --by rack | xargs", "RACK NODES FAILED BEFORE DISK MEMORY DOWN SWAP VERDICT 1 2 2 0 1 1 0 1 -")
		lab.Fails(t, "muster health report --by colour", `no column "colour"`)
	})

	t.Run("with qmaster down nothing is half done", func(t *testing.T) {
		lab.Sh(t, labtest.Kill("sge_qmaster"))
		lab.Fails(t, "kickexecds", "qmaster does not answer")
		lab.Fails(t, "muster drain r01n01", "qmaster does not answer")
		lab.Is(t, "cat /var/lib/muster/drain/holds.json", `{"state_format":1,"data":{}}`)
	})
}

func TestFreeBSDHealthSensor(t *testing.T) {
	lab := labtest.FreeBSD(t)
	name := lab.Nodes[0]
	node := lab.On(name)
	const sense = "echo | HOST=node /etc/muster/health/sensor"
	node.Sh(t, sense, "node:muster_health:ok", "node:muster_image:"+node.Sh(t, "cat /etc/muster-image"))
	lab.Eventually(t, "qhost -F muster_health -h "+name, "muster_health=ok")
	node.Is(t, "ps -o user= -p $(pgrep -of '^/bin/sh /etc/muster/health/sensor')", "root")

	fix := "umount -f /tmp; mount /home"
	node.Sh(t, "umount -f /home; mount -t tmpfs -o size=1m tmpfs /tmp; dd if=/dev/zero of=/tmp/filler bs=4k 2>/dev/null || true")
	t.Cleanup(func() {
		node.Sh(t, fix)
		lab.Eventually(t, "muster nodes --state idle "+name, name)
	})
	lab.Eventually(t, "muster status "+name, "[full] /tmp is 100% full [mount] /home is not mounted")
	lab.Is(t, "muster nodes --state alarm", name)
}
