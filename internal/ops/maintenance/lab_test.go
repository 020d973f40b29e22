package maintenance_test

import (
	"fmt"
	"html"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"muster/internal/portal/portaltest"
	"muster/lab"
	"muster/lab/labtest"
)

func TestWindows(t *testing.T) {
	c, step := clusterOf(t, labtest.New(t, 2, "[services]\nnfs = false\ngmetad = false\nnagios = false\n[queues.side]\nnodes = 'r01n02'")), labtest.Steps(t)

	step("short jobs fill the gap, and users are told", func(t *testing.T) {
		c.checkGap(t)
		c.submit(t, "wide", "-pe mpi 2 -l h_rt=3:0:0")
		c.submit(t, "aside", "-q side.q -l h_rt=3:0:0")
		c.demo.Sh(t, "qdel short")
		c.submit(t, "brief", "-pe mpi 2 -l h_rt=0:30:0")
		c.awaitRunning(t, "brief old")
		c.Sh(t, "muster apply --check")

		c.Sh(t, "setsid muster web </dev/null >/dev/null 2>&1 & echo $! >$scratch/web")
		defer c.Sh(t, "kill $(cat $scratch/web)")
		const fetch = "curl -sS --noproxy '*' 127.0.0.1:8080"
		c.Eventually(t, fetch+"/api/maintenance", `"where":"the whole cluster"`)
		c.Sh(t, fetch+"/api/jobs", `"cause":"maintenance"`)
		if page := c.Sh(t, fetch+"/"); strings.Contains(page, "<b>new") || !strings.Contains(html.UnescapeString(page), awkwardReason) {
			t.Errorf("the reason is not text:\n%s", page)
		}
		portaltest.Start(t, c.Lab, "demo").Get(t, "/new").Has(t, http.StatusOK, "Maintenance of the whole cluster", awkwardReason)
		c.demo.Sh(t, "qdel brief old wide unlimited")
	})
	step("the jobs start once the window is removed", func(t *testing.T) {
		c.awaitRunning(t, "aside long")
		c.Is(t, leftovers+"; muster health history --json", "0\n[]")
		c.deleteJobs(t)
	})
	step("a set's windows overlap, beside the admin's calendar and a drain", func(t *testing.T) {
		const own = "nights,[@rack1=holidays]"
		c.Sh(t, `cd $scratch; printf 'calendar_name nights\nyear 1.1.2037=off\nweek NONE\n' >c; qconf -Acal c
			printf 'calendar_name holidays\nyear 2.1.2037=off 1.1.2020-31.12.2036=on\nweek NONE\n' >c; qconf -Acal c
			qconf -sq all.q | sed 's/^calendar.*/calendar `+own+`/' >q; qconf -Mq q`)
		first, _ := c.add(t, "--at now --for 1h r01n02")
		second, _ := c.add(t, "--at +30m --for 2d r01n02")
		c.Is(t, closed, "all.q@r01n02 side.q@r01n02")
		c.Sh(t, "qconf -scal $(qconf -scall | grep holidays$ | tail -n 1)", " 2.1.2037=off ")
		c.Sh(t, "muster status | grep r01n02", "drained", "maintenance until ", awkwardReason)
		there := c.submit(t, "there", "-l h=r01n02,h_rt=60")
		c.submit(t, "anywhere", "")
		c.awaitRunning(t, "anywhere")
		c.waitsFor(t, there, second.End, "are in maintenance until")

		c.Sh(t, fmt.Sprintf("muster drain r01n02; muster maintenance remove %d; muster maintenance remove %d", first.ID, second.ID))
		c.Is(t, closed+"; muster nodes --state drained; qconf -sq all.q | awk '/^calendar/ { print $2 }'; "+leftovers, "r01n02\n"+own+"\n0")
		c.Is(t, "muster health history r01n02 | grep -c 'window [0-9]*, planned by'", "2")
		c.Sh(t, "muster resume r01n02; qconf -sq all.q | sed 's/^calendar.*/calendar NONE/' >$scratch/q; qconf -Mq $scratch/q")
		c.deleteJobs(t)
	})
	step("a job whose time ends just as the window starts hides it from no other", func(t *testing.T) {
		c.submit(t, "exact", "-l h=r01n01,h_rt=1:0:0")
		c.awaitRunning(t, "exact")
		started, _ := strconv.Atoi(c.Sh(t, `date +%s -d $(qstat -u demo -xml | sed -n 's/.*<JAT_start_time>\(.*\)<.*/\1/p')`))
		c.add(t, fmt.Sprintf("--at $(date -u +%%FT%%TZ -d @%d) --for 1h", started+3600+60))
		c.submit(t, "long", "-l h=r01n01,h_rt=5:0:0")
		c.submit(t, "short", "-l h=r01n02,h_rt=60")
		c.awaitRunning(t, "exact short")
		c.deleteJobs(t)
	})
	step("a window lifts itself", func(t *testing.T) { c.checkLiftsItself(t, "5s") })
}

func TestLongWindowsThroughChanges(t *testing.T) {
	labtest.Long(t)
	c, step := clusterOf(t, labtest.Start(t, lab.Options{Nodes: 2, Wired: true, Settings: "[services]\nnfs = false\ngmetad = false"})), labtest.Steps(t)

	step("new nodes and queues join a window, which outlasts a restart of qmaster", func(t *testing.T) {
		c.add(t, "--at now --for 1h")
		c.submit(t, "waiting", "")
		c.AddSettings(t, "[queues.late]\nnodes = 'r01n01'")
		c.Sh(t, `muster node add 02:00:00:00:00:2a --name spare; qconf -sq | sed 's/^qname.*/qname hand.q/; s/^hostlist.*/hostlist r01n01/; s/^slots.*/slots 0/' >$scratch/q
			qconf -Aq $scratch/q; muster auto run; control stop gridengine-master`)
		c.Fails(t, "muster maintenance add --at now --for 1h", "qmaster does not answer, so nothing was changed")
		c.Sh(t, "muster apply")
		c.Is(t, closed, "all.q@r01n01 all.q@r01n02 all.q@spare hand.q@r01n01 late.q@r01n01")
		c.Is(t, running+"; qconf -dq hand.q >/dev/null 2>&1", "")
		c.deleteJobs(t)
	})
	step("a window follows a machine that is down through a rename", func(t *testing.T) {
		c.add(t, "--at now --for 1h spare")
		c.Sh(t, "muster node set --no-apply spare name=bench; muster auto run")
		c.Is(t, closed, "all.q@spare")
		c.Sh(t, "muster node add 02:00:00:00:00:2b --name spare")
		c.Is(t, closed, "all.q@bench")
		c.Sh(t, "muster node remove bench spare --force; muster maintenance list")
		c.Is(t, closed, "")
	})
	step("a user's advance reservation is named, and nothing changes", func(t *testing.T) {
		id := c.Sh(t, "qconf -au root arusers >/dev/null 2>&1; qrsub -a $(date +%m%d%H%M -d '+1 hour') -d 600 -l h=r01n01 | tr -cd 0-9")
		c.Fails(t, "muster maintenance add --at +30m --for 2h", "the windows stay as they were", "advance reservation")
		c.Is(t, "muster maintenance list --json; qrdel "+id+" >/dev/null 2>&1; "+leftovers, "[]\n0")
	})
	step("Nagios is silent about a node in a window", func(t *testing.T) {
		window, _ := c.add(t, "--at now --for 1h @rack1")
		c.Eventually(t, "qconf -ke r01n01", "sent shutdown") // once it has found the restarted qmaster
		c.AwaitNagios(t, "r01n01", "execd", "0 OK - in maintenance")
		c.AwaitNagios(t, "rack_1", "", "0 RACK OK - in maintenance")
		c.Sh(t, "muster maintenance remove "+strconv.Itoa(window.ID))
		c.AwaitNagios(t, "r01n01", "execd", "2 ")
		c.Sh(t, "muster power cycle --wait --force r01n01")
	})
	step("jobs wait for an outage that overruns its window", func(t *testing.T) {
		c.Sh(t, "muster maintenance add --at now --for 45s")
		c.submit(t, "waiting", "")
		c.Sh(t, "muster outage start")
		c.Eventually(t, "muster maintenance list", "no maintenance is planned")
		c.Sh(t, "muster apply; muster power on --wait @all")
		c.Is(t, closed+"; "+running+"; muster nodes --fold --state drained", "r01n[01-02]")
		c.Sh(t, "muster outage end")
		c.awaitRunning(t, "waiting")
		c.deleteJobs(t)
	})
	step("jobs wait for a window that outlasts its outage", func(t *testing.T) {
		window, _ := c.add(t, "--at now --for 1h")
		job := c.submit(t, "waiting", "")
		c.Sh(t, "muster outage start")
		c.demo.Sh(t, loginToSh, "Now: Maintenance of the whole cluster")
		c.Sh(t, "muster outage end")
		c.waitsFor(t, job, window.End)
		c.Sh(t, "muster maintenance remove "+strconv.Itoa(window.ID))
		c.awaitRunning(t, "waiting")
		c.deleteJobs(t)
	})
	// qmaster gets a zone whose clocks change two hours from now, at 02:00. Whether a job may start shows when it will close the queues.
	// They change again later, as a real zone's do: after the last change, Go does not say when that was.
	for name, rules := range map[string][2]string{"forward": {"0", "1"}, "back": {"1", "0"}} {
		step("a window on the day when the clocks go "+name, func(t *testing.T) {
			c.Sh(t, fmt.Sprintf(`cd $scratch; now=$(($(date +%%s) - 300)); offset=$((86400 - now %% 86400)); [ $offset -lt 43200 ] || offset=$((offset - 86400))
				zone() { seconds=$((offset + ($1 - %[1]s) * 3600)); printf '%%s%%s' "$([ $seconds -ge 0 ] || echo -)" $(date -u +%%T -d @${seconds#-}); }
				cat >rules <<-END
					Rule R 2020 only - Jan 1 0:00 %[1]s:00 -
					Rule R $(date -u -d @$((now + 7200)) '+%%Y only - %%b %%d %%Tu') %[2]s:00 -
					Rule R 2036 only - Jul 1 0:00 %[1]s:00 -
					Zone Test $(zone 0) R STD/DST
				END
				zic -b fat -d . rules; ln -sf $scratch/Test /etc/localtime; control restart gridengine-master; muster apply`, rules[0], rules[1]))
			c.add(t, "--at +6h --for 1h")
			c.submit(t, "over", "-l h_rt=6:10:0")
			c.submit(t, "within", "-l h_rt=5:40:0")
			c.awaitRunning(t, "within")
			c.deleteJobs(t)
		})
	}
}

func TestLongWindowsOnFreeBSD(t *testing.T) {
	c, step := clusterOf(t, labtest.FreeBSDHead(t)), labtest.Steps(t)
	step("short jobs fill the gap, and users are told", func(t *testing.T) {
		c.checkGap(t)
		c.deleteJobs(t)
	})
	step("a window lifts itself", func(t *testing.T) { c.checkLiftsItself(t, "45s") })
	t.Cleanup(func() { c.Sh(t, "muster power cycle --wait --force r01n02") })
	step("a login node tells of a window", c.checkLoginNode)
}
