package health_test

import (
	"fmt"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// One node of a FreeBSD head gets every fault, dies, is switched off, and hangs at boot. That takes only two boots.
func TestLongFailingNode(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	id := lab.MachineID(lab.NodeMAC(1))
	f := failingNode{l, l.On("r01n01"), id, "cd /run/lab/machines/" + id + "; "}
	const records = "cd /var/db/muster/nodeconf/health/records; "
	l.Sh(t, records+"[ -e records.json ] || muster health survey; mv records.json /var/tmp/records.json; muster health survey", "2 of 2 nodes are sound")
	t.Cleanup(func() { l.Sh(t, records+"mv /var/tmp/records.json .") })
	t.Cleanup(func() {
		l.Outer().Sh(t, f.cd+"rm -f hangs bmc/boot")
		l.Sh(t, "muster power cycle --force --wait --timeout 15m --pxe r01n01",
			"reached dhcp", "reached loader", "r01n01: up")
		l.Outer().Is(t, f.cd+"cat bmc/boot", "pxe")
		l.Eventually(t, "sleep 3; muster health survey", "2 of 2 nodes are sound")
		l.AwaitNagios(t, "r01n01", "", "0 PING OK")
	})
	f.bootBadly(t)

	t.Run("lost memory and a wrong image", func(t *testing.T) {
		f.reports(t, "[memory] has 7", "[image] booted lab when it was set to boot next")
		l.Is(t, "muster nodes --state alarm", "r01n01")
	})
	t.Run("a hung mount", f.hungMount)
	t.Run("a full disk and a lost mount", func(t *testing.T) {
		f.node.Sh(t, "umount -f /home; df /tmp | grep ^/dev/; dd if=/dev/zero of=/tmp/filler bs=1m 2>/dev/null || :")
		f.reports(t, "[full] /tmp is 10", "[mount] /home is not mounted")
		l.AwaitNagios(t, "head", "survey", "Faulty: r01n01")
		l.AwaitNagios(t, "r01n01", "health", "2 HEALTH CRITICAL - takes no new jobs: [memory]")
	})
	t.Run("a disk that disappears", func(t *testing.T) {
		f.node.Sh(t, "devctl detach -f vtblk0")
		f.reports(t, "[disk] vtbd0 has gone since boot")
	})
	t.Run("a dead node", f.dies)
	t.Run("off on purpose", f.isSwitchedOff)
	t.Run("a hung boot", func(t *testing.T) {
		l.Outer().Sh(t, "machine hang "+id+" power power")
		l.Fails(t, "muster power on --wait --timeout 3s --retries 1 r01n01", "hung for 3s after power; cycling again", "r01n01: reached power in boot 2 of 2")
		l.Is(t, "muster nodes --state off; muster nodes --state down", "r01n01")
		l.AwaitNagios(t, "r01n01", "", "1 ")
	})
	t.Run("the identify light", func(t *testing.T) {
		for flag, order := range map[string]string{"": "0 1", "--off": "0 0"} {
			l.Sh(t, "muster power identify r01n01 "+flag)
			l.Outer().Is(t, f.cd+"cat bmc/identify", order)
		}
	})
}

type failingNode struct {
	*labtest.Lab
	node labtest.Shell
	id   string
	cd   string // to the machine's directory, in the outer namespace
}

// bootBadly boots it with less memory and a small disk, while the head tells it of an image that dnsmasq does not give it.
func (f failingNode) bootBadly(t *testing.T) {
	memory := "/run/lab/qemu/memory." + f.id
	assign := func(image string) {
		f.Sh(t, "sed -i '' 's/^r01n01 .*/r01n01 "+image+"/' /var/db/muster/nodeconf/health/images")
	}
	t.Cleanup(func() { f.Outer().Sh(t, f.cd+"machine off "+f.id+"; rm -f "+memory+"; mv disk.kept disk") })
	f.Outer().Sh(t, f.cd+fmt.Sprintf("machine off %s; echo 768 >%s; mv disk disk.kept; truncate -s 1600M disk; machine on %[1]s", f.id, memory))
	assign("next")
	defer assign(lab.Image)
	f.Outer().Sh(t, "until socat -u /dev/null TCP:10.5.1.1:6445,connect-timeout=3 2>/dev/null; do sleep 3; done")
}

// reports waits until qmaster has the faults, and takes them into the history.
func (f failingNode) reports(t *testing.T, faults ...string) {
	t.Helper()
	for _, fault := range faults {
		f.Eventually(t, "qhost -F muster_health -h r01n01 | grep -F '"+fault+"' || { sleep 4; false; }", fault)
	}
	f.Sh(t, "muster health survey; muster status r01n01", faults...)
}

// hungMount mounts /home through a relay, which then stops. The node's root must stay alive.
func (f failingNode) hungMount(t *testing.T) {
	const relay = "10.5.249.1" // the BMC's address, in the outer namespace
	mountd := f.Sh(t, `rpcinfo -p | awk '$5 == "mountd" && $3 == "tcp" { print $4; exit }'`)
	group := f.Background(t, "for port in 2049 "+mountd+"; do socat TCP-LISTEN:$port,bind="+relay+",fork,reuseaddr TCP:"+lab.HeadAddress+":$port,lowport & done; wait")
	f.node.Eventually(t, "umount -f /home || :; mount -t nfs -o nfsv3,tcp,nolockd,retrycnt=1,port=2049,mountport="+mountd+" "+relay+":/home /home; ls /home", "demo")
	f.Outer().Sh(t, "kill -STOP -"+group)
	f.reports(t, "[mount] /home does not answer")
	f.Outer().Sh(t, "kill -CONT -"+group)
	f.Eventually(t, "sleep 4; qhost -F muster_health -h r01n01 | grep muster_health= | grep -vF '[mount]'", "[memory]")
	f.node.Sh(t, "umount -f /home; mount /home")
}

func (f failingNode) dies(t *testing.T) {
	size := f.Sh(t, "cat /var/mail/root 2>/dev/null | wc -c")
	const lock = "/home/lock"
	f.Sh(t, "install -m 666 /dev/null "+lock)
	defer f.Sh(t, "rm "+lock)
	f.node.Sh(t, "mount /home")
	f.node.HoldLock(t, lock)
	f.Outer().Sh(t, "machine off "+f.id)
	f.On("r01n02").IsLocked(t, lock)
	f.Eventually(t, `for host in rack_1 r01n01; do echo "[0] SCHEDULE_FORCED_HOST_CHECK;$host;$(date +%s)"; done >/var/spool/nagios/rw/nagios.cmd
sleep 12; tail -c +$((`+size+` + 1)) /var/mail/root`, "Subject: lab: r01n01 is DOWN")
	f.Eventually(t, "sleep 3; muster health survey; muster health history r01n01", "stopped answering the scheduler")
	f.Is(t, "muster health history r01n01 | awk 'NR > 1 && $4 != \"mended\" { print $4 }' | sort -u | xargs", "disk down full image memory mount")
	f.Is(t, "muster health report --by rack | xargs", "RACK NODES FAILED BEFORE DISK MEMORY DOWN SWAP VERDICT 1 2 1 0 1 1 1 0 -")
	f.Sh(t, "muster rack show", "off, unplanned")
	f.On("r01n02").GetsLock(t, lock) // once its NFSv4 lease has ended
}

func (f failingNode) isSwitchedOff(t *testing.T) {
	f.Sh(t, "muster power off r01n01 --reason 'new disk'; daemon -f -p /var/run/web.pid -u nobody muster web")
	t.Cleanup(func() { f.Sh(t, "kill $(cat /var/run/web.pid)") })
	f.Sh(t, "{ muster status; muster rack show; muster health survey; } | tr -s ' '",
		"switched off by root: new disk", "reachable: 1, off: 1;", "10.5.1.1 off |", "Off on purpose: r01n01")
	f.As(lab.DemoUser).Is(t, "muster nodes --state off; muster nodes --state down", "r01n01")
	f.Is(t, "muster doctor | awk '$2 ~ /^(ssh|qmaster)$/ { print $1 }' | xargs", "ok ok")
	const fetch = "fetch -qo - http://127.0.0.1:8080"
	f.Eventually(t, fetch+"/metrics", `node_off{node="r01n01"} 1`)
	f.Sh(t, fetch+"/nodes/r01n01", "switched off by root: new disk")
	f.AwaitNagios(t, "r01n01", "", "0 OK - off on purpose")
	f.AwaitNagios(t, "r01n01", "ssh", "0 OK - off on purpose")
	f.AwaitNagios(t, "head", "off", "r01n01")
}
