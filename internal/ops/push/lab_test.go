package push_test

import (
	"strings"
	"testing"

	"muster/lab/labtest"
)

// cluster is a lab of two nodes, of either kind.
type cluster struct {
	*labtest.Lab
	head, one, two labtest.Shell
	// show prints the mode, owner and group of each path in /etc.
	show string
}

func newCluster(t *testing.T, l *labtest.Lab, stat string) cluster {
	t.Cleanup(func() { l.Sh(t, "muster user push") })
	l.KeepSite(t)
	t.Cleanup(func() {
		l.Sh(t, "cd /etc/muster; rm -rf overlays; [ ! -e overlays.kept ] || mv overlays.kept overlays")
	})
	l.Sh(t, "cd /etc/muster; [ ! -e overlays ] || mv overlays overlays.kept; mkdir -p overlays/all/etc /var/gale /var/calm; echo gale >/var/gale/data; echo calm >/var/calm/data")
	return cluster{l, l.After("cd /etc/muster; umask 022"), l.On("r01n01"), l.On("r01n02"), "cd /etc; " + stat + " "}
}

const apply = "\nmuster apply 2>/dev/null\n"

// checkOverlays leaves the nodes with overlays, which checkDeparture takes away.
func (c cluster) checkOverlays(t *testing.T) {
	c.one.Sh(t, "echo image >/etc/target; ln -s target /etc/linked; mkdir /etc/real; ln -s real /etc/linked.d")
	// The second node has no records, as if an earlier muster had booted it.
	c.two.Sh(t, "rm -r /etc/.muster")
	c.Sh(t, "muster run -c 'cksum </etc/shells >/tmp/shells' @all")
	c.head.Sh(t, `muster node set r01n01 asset='007 $(id) {{.IP}}' --no-apply; cd overlays; mkdir -p all/templates/etc r01n01/etc/linked.d r01n01/etc/vault
		echo '{{.Name}} {{.IP}} {{.Role}} {{.Column "asset"}}' >all/templates/etc/who; echo '{{.Name}}' >all/etc/who.template
		{ echo /bin/sh; echo /bin/all; } >all/etc/shells; cd r01n01; echo /bin/sh >etc/shells; echo ours | tee etc/linked etc/linked.d/file etc/vault/key etc/watched
		chown demo:demo etc/vault etc/vault/key; chmod 750 etc/vault; chmod 640 etc/vault/key
		printf '%s\n' '["/etc/watched"]' 'restart = "gmond"' 'run = "echo ran >>/tmp/runs"' 'owner = "daemon"' 'mode = "0600"' >overlay.toml`+apply)
	c.Eventually(t, "muster status", "behind, needs a push: r01n[01-02]\n")
	const gmond = "pgrep -x gmond"
	first, second := c.one.Sh(t, gmond), c.two.Sh(t, gmond)
	c.Sh(t, "muster push @all", "r01n[01-02]: updated /etc/who\n", "r01n[01-02]: updated /etc/shells", "r01n01: restarted gmond", "r01n01: ran echo ran")
	uid := c.Sh(t, "id -u demo")
	c.one.Is(t, "cd /etc; cat who who.template linked target linked.d/file /tmp/runs; ls real; "+c.show+"vault vault/key watched",
		"r01n01 10.5.1.1 compute 007 $(id) {{.IP}}\n{{.Name}}\nours\nimage\nours\nran\n750 "+uid+" "+uid+"\n640 "+uid+" "+uid+"\n600 1 0")
	if now := c.one.Sh(t, gmond); now == first {
		t.Errorf("gmond is still process %s", first)
	}
	c.two.Is(t, "test ! -e /etc/watched; "+gmond+"; cat /etc/who", second+"\nr01n02 10.5.1.2 compute")
	c.Eventually(t, "muster nodes --state current | xargs", "r01n01 r01n02")
	c.Is(t, "muster push r01n01", "r01n01: nothing to change")
}

func (c cluster) checkDeparture(t *testing.T) {
	c.head.Sh(t, "rm -r overlays"+apply+"muster push @all",
		"r01n[01-02]: removed /etc/who\n", "r01n01: restarted gmond")
	c.Sh(t, "muster run -c 'cksum </etc/shells | cmp - /tmp/shells && rm /tmp/shells' @all")
	c.one.Is(t, `cd /etc; ls -d who vault watched 2>/dev/null || true
		readlink linked; readlink linked.d; cat /tmp/runs; rm -r linked linked.d target real /tmp/runs`, "target\nreal\nran\nran")
}

// setMount makes the site's last table a mount on /mnt, or takes that away.
func setMount(source string) string {
	script := "sed -i '/^# test mount/,$d' cluster.toml"
	if source != "" {
		script += `; printf '# test mount\n[[mounts]]\npath = "/mnt"\nsource = "` + source + `"\n' >>cluster.toml`
	}
	return script + "; muster apply --force 2>/dev/null\n"
}

func (c cluster) checkBusyMount(t *testing.T) {
	c.head.Sh(t, setMount("/var/gale")+"muster push r01n01", "r01n01: mounted /mnt")
	holder := c.one.Sh(t, "cd /mnt; grep -q gale data; sleep 600 </dev/null >/dev/null 2>&1 & echo $!")
	c.head.Fails(t, setMount("")+"muster push r01n01", "r01n01: busy /mnt: still mounted from 10.5.0.1:/var/gale", "busy")
	c.Eventually(t, "muster status r01n01", "behind, needs a push: r01n01")
	c.one.Sh(t, "kill "+holder)
}

func TestFreeBSDTakesAPush(t *testing.T) {
	c := newCluster(t, labtest.FreeBSD(t), "stat -f '%Lp %u %g'")
	step := labtest.Steps(t)
	step("overlays", c.checkOverlays)
	step("a busy mount", c.checkBusyMount)
	step("departure", c.checkDeparture)
	c.one.Fails(t, "mount | grep ' /mnt '")
}

func TestPushInTheLab(t *testing.T) {
	c := newCluster(t, labtest.New(t, 2, "[services]\nnagios = false\ngmetad = false\n"), "stat -c '%a %u %g'")
	step := labtest.Steps(t)
	step("nodes boot with all they should have", func(t *testing.T) {
		c.Is(t, "muster push", "no running node is behind")
		c.Is(t, "muster push @all", "r01n[01-02]: nothing to change")
		c.As("demo").Sh(t, "muster status --json r01n01", `"settings": "current"`, `"needs_push": false`, `"boot_reasons": []`)
	})
	step("overlays", c.checkOverlays)
	step("a change for one node leaves the other current, and no set pushes to none", func(t *testing.T) {
		c.head.Fails(t, "echo more >overlays/r01n01/etc/linked; muster push r01n01", "not applied")
		c.head.Fails(t, apply+"muster push", "behind, needs a push: r01n01\n", "nothing was pushed")
		c.one.Is(t, "cat /etc/linked", "ours")
		c.Is(t, "muster push $(muster nodes --state needs-push)", "r01n01: updated /etc/linked")
	})
	step("a push undoes edits on the node", func(t *testing.T) {
		c.one.Sh(t, "cd /etc; echo edit >who; chmod 777 vault; rm shells; umount -l /home")
		c.Is(t, "muster push r01n01 | sort", "r01n01: mounted /home\nr01n01: updated /etc/shells\nr01n01: updated /etc/vault\nr01n01: updated /etc/who")
		c.one.Is(t, c.show+"vault | cut -c 1-3", "750")
	})
	step("a bad template changes nothing", func(t *testing.T) {
		c.head.Fails(t, "echo '{{.Nmae}}' >>overlays/all/templates/etc/who; muster apply", "overlays/all/templates/etc/who:2: there is no value .Nmae")
		c.Is(t, "muster user push 2>&1; muster push", "2 of 2 nodes have the change\nno running node is behind")
		c.two.Is(t, "cat /etc/who", "r01n02 10.5.1.2 compute")
		c.head.Sh(t, "sed -i 2d overlays/all/templates/etc/who"+apply)
	})
	step("a file becomes a directory, and a file again", func(t *testing.T) {
		c.head.Sh(t, "rm overlays/all/etc/shells; cd overlays/r01n01/etc; rm shells; mkdir shells; echo in >shells/file"+apply+"muster push r01n01")
		c.one.Is(t, "cat /etc/shells/file", "in")
		c.head.Sh(t, "cd overlays/r01n01/etc; rm -r shells; echo /bin/sh >shells"+apply+"muster push @all")
		c.one.Is(t, "cat /etc/shells", "/bin/sh")
	})
	step("a step that fails is tried again", func(t *testing.T) {
		c.head.Fails(t, `mkdir -p overlays/r01n02/etc; cd overlays/r01n02; touch etc/flag; printf '["/etc/flag"]\nrun = "cat /tmp/ready"\nreload = "absent"\n' >overlay.toml`+apply+"muster push --json r01n02",
			`"result": "incomplete"`, "cannot run it: cat: /tmp/ready: No such file", "the node lacks that service")
		c.two.Sh(t, "touch /tmp/ready")
		c.Is(t, "muster nodes --state needs-push; muster push r01n02", "r01n02\nr01n02: ran cat /tmp/ready")
	})
	step("a bad sshd_config or hook locks nobody out", func(t *testing.T) {
		c.head.Fails(t, "cd overlays/r01n02/etc; mkdir ssh; echo Nonsense >ssh/sshd_config"+apply+"muster push r01n02", "failed sshd", "Nonsense")
		c.head.Fails(t, "cd overlays/r01n02/etc; rm -r ssh; mkdir -p muster/configure.d; echo 'ls /nowhere' >muster/configure.d/bad.sh"+apply+"muster push r01n02", "r01n02: failed: ls: cannot access")
		c.Is(t, "muster nodes --state needs-push", "r01n02")
		c.head.Sh(t, "rm -r overlays/r01n02"+apply+"muster push r01n02", "removed /etc/muster/configure.d/bad.sh")
	})
	step("a busy mount", c.checkBusyMount)
	step("a job keeps its mounts, and outlives a restart of execd", func(t *testing.T) {
		demo, _ := c.JobDirectory(t, "demo")
		demo.Sh(t, "qsub -cwd -l h=r01n01 -b y -N waits 'touch started; until [ -e release ]; do sleep 0.2; done; touch survived'")
		demo.Eventually(t, "ls", "started")
		c.head.Fails(t, `printf '["/etc/linked"]\nrestart = "sge_execd"\n' >>overlays/r01n01/overlay.toml; date >overlays/r01n01/etc/linked`+"\n"+setMount("/var/calm")+"muster push @all",
			"r01n01: restarted sge_execd", "r01n01: busy /mnt: still mounted from 10.5.0.1:/var/gale, since a job is running", "r01n02: mounted /mnt")
		c.one.Is(t, "cat /mnt/data", "gale")
		demo.Eventually(t, "touch release; ls survived", "survived")
		c.Eventually(t, "muster push r01n01", "r01n01: unmounted /mnt\nr01n01: mounted /mnt")
		c.one.Is(t, "cat /mnt/data", "calm")
	})
	step("a mount whose new source fails keeps its old one", func(t *testing.T) {
		c.head.Fails(t, setMount("10.5.0.9:/nowhere")+"muster push r01n02", "failed /mnt: cannot mount 10.5.0.9:/nowhere", "mounted /mnt: from 10.5.0.1:/var/calm, as before")
		c.two.Is(t, "cat /mnt/data", "calm")
		c.head.Sh(t, setMount("")+"muster user push; muster run -c 'cat /mnt/data' @all; muster push @all", "r01n[01-02]: unmounted /mnt")
		c.two.Is(t, "ps -o state= -C sge_execd | grep -c '^[SR]'", "1")
	})
	step("departure", c.checkDeparture)
	step("a service that the site switches off stops, and starts again", func(t *testing.T) {
		c.head.Sh(t, `sed -i 's/^gmetad = false/&\nganglia = false/' cluster.toml`+apply+"muster push r01n01", "stopped gmond", "removed /etc/local/gmond.conf")
		c.head.Sh(t, `sed -i /^ganglia/d cluster.toml`+apply+"muster push r01n01", "r01n01: started gmond")
		c.one.Sh(t, "pgrep -x gmond")
	})
	step("some changes need a boot", func(t *testing.T) {
		c.AddSettings(t, "[groups.far]\nserial_port = 2\n[[mounts]]\npath = \"/new/place\"\nsource = \"/var/gale\"\ngroups = [\"far\"]\n")
		c.Sh(t, "muster node set r01n02 groups=far; muster push r01n02", "needs a boot for /new/place: the image that the node runs lacks this mount point", "r01n02: needs a boot (loader, mounts)")
		if status := c.Sh(t, "muster status", "behind, needs a boot (loader, mounts): r01n02\n"); strings.Contains(status, "needs a push") {
			t.Errorf("a push would change nothing:\n%s", status)
		}
		c.Sh(t, "muster node set r01n01 ip=10.5.1.9 --force; muster status || true", "behind, needs a boot (address): r01n01\n")
		c.Fails(t, "muster push r01n01", "r01n01: unreachable", "r01n01: needs a boot (address)")
		c.head.Sh(t, "mkdir -p overlays/all/templates/etc; cd overlays/all; echo '{{.IP}}' >templates/etc/who"+`
			printf '["/etc/who"]\nowner = "demo"\nrun = "touch /tmp/ran"\n' >overlay.toml`+apply)
		c.PowerCycle(t, 1, 2)
		c.Is(t, "muster nodes --state current | xargs", "r01n01 r01n02")
		c.Is(t, "muster run -c 'cat /etc/who; stat -c %U /etc/who; ls /tmp' r01n01", "r01n01: 10.5.1.9\nr01n01: demo")
	})
}
