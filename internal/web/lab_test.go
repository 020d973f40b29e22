package web_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
	"github.com/chromedp/chromedp"

	"muster/lab/browsertest"
	"muster/lab/labtest"
)

const (
	origin = "http://127.0.0.1:8080"
	// Grid Engine refuses spaces and slashes in a name, but not this.
	markupName = `"'><img><script>alert(1)&amp;`
)

func fetch(route string) string { return "curl -sS --noproxy '*' " + shellescape.Quote(origin+route) }

func TestPagesOfALab(t *testing.T) {
	lab := labtest.New(t, 3)
	lab.Sh(t, "muster node set --no-apply r01n01 remark=a-private-remark")
	lab.Sh(t, "setsid setpriv --reuid nobody --regid nogroup --clear-groups muster web --interval 1s </dev/null >/run/web.log 2>&1 & echo $! >/run/web.pid")
	lab.As("demo").Sh(t, `submit() { qsub -b y -o /dev/null -j y "$@" sleep 3600; }
		submit -N wide -pe mpi 3 -q '*@r01n01,*@r01n02'
		submit -N `+shellescape.Quote(markupName)+` -q '*@r01n03'
		submit -N later -h -t 1-4`)
	lab.Eventually(t, fetch("/queue")+" | grep -c 'badge running'", "2")
	lab.Eventually(t, fetch("/metrics"), `muster_jobs{state="waiting"} 1`)

	t.Run("listens on loopback, for its own names", func(t *testing.T) {
		lab.Is(t, "ss -Hltn 'sport = 8080' | awk '{ print $4 }'", "127.0.0.1:8080")
		lab.Sh(t, fetch("/api/cluster")+" -H 'Host: other.example:8080' -w '%{http_code}'", "--allow-host", "421")
		lab.Fails(t, "muster web", "address already in use")
		lab.Fails(t, "muster web --listen 8080", "is not ADDRESS:PORT")
	})
	t.Run("is seen from outside the lab", func(t *testing.T) {
		outside := exec.CommandContext(t.Context(), "unshare", "--net", "sh", "-ec", `ip link set lo up
			timeout 300 "$0" web --lab & trap 'kill $!' EXIT
			`+fetch("/api/nodes/r01n02")+` --retry 240 --retry-delay 1 --retry-connrefused --max-time 240`, lab.Dir+"/bin/muster")
		outside.Env = append(os.Environ(), "MUSTER_LAB="+lab.Dir)
		if out, err := outside.CombinedOutput(); err != nil || !strings.Contains(string(out), `"ip":"10.5.1.2"`) {
			t.Errorf("%s\n%v", out, err)
		}
	})
	t.Run("shows no secret", func(t *testing.T) { showsNoSecret(t, lab) })
	t.Run("in Chromium", func(t *testing.T) {
		b, step := browsertest.OnHead(t, lab, origin), labtest.Steps(t)
		step("shows jobs", func(t *testing.T) { showsJobs(t, b) })
		step("shows a node", func(t *testing.T) { showsNode(t, lab, b) })
		troubled := submitTroubledJobs(t, lab)
		step("follows a job to its end", func(t *testing.T) { followsAJobToItsEnd(t, lab, b) })
		step("explains troubled jobs", func(t *testing.T) { troubled.areExplained(t, lab.Shell) })
		step("keeps the visitor's place", func(t *testing.T) { keepsTheVisitorsPlace(t, lab, b) })
		step("explains problems", func(t *testing.T) { explainsProblems(t, lab, b) })
		step("fits a phone", func(t *testing.T) {
			fitsAPhone(t, b, "/jobs/2", "/jobs/3", "/jobs/"+troubled.failed, "/jobs/"+troubled.noOutput, "/nodes?set=rack1+busy+r01m01+"+strings.Repeat("x", 80))
		})
		step("shows outages", func(t *testing.T) { showsOutages(t, lab, b) })
	})
}

func showsNoSecret(t *testing.T, lab *labtest.Lab) {
	secrets := slices.DeleteFunc(strings.Fields(lab.Sh(t, "find /var/lib/muster/secrets/ -type f -exec cat {} +")), func(word string) bool {
		return len(word) < 20 || strings.HasPrefix(word, "password/")
	})
	if len(secrets) < 2*len(lab.Nodes) {
		t.Fatalf("only %d secrets to look for", len(secrets))
	}
	var script string
	for _, route := range slices.Concat(pageRoutes, dataRoutes, []string{"/api/nodes/r01n01/history", "/secrets/store", "/assets/../secrets/store"}) {
		script += fetch(route) + " --include --path-as-is --location\n"
	}
	served := lab.Sh(t, script, "10.5.1.1")
	for _, secret := range append(secrets, "a-private-remark") {
		if strings.Contains(served, secret) {
			t.Errorf("a route shows %q", secret)
		}
	}
}

func showsJobs(t *testing.T, b *browsertest.Browser) {
	b.Visit(t, "/")
	b.Shows(t, ".figures a", "3 of 3 nodes reachable", "4 of 6 slots in use", "2 running, 1 waiting")
	b.Shows(t, ".rack a", "r01n03 busy\nr01n02 busy\nr01n01 busy")
	b.Click(t, `header a[href="/queue"]`)
	b.Shows(t, ".jobs tr", "1 wide demo running", " 3 r01n[01-02]\n", "2 "+markupName+" demo running", "3.1-4:1 later demo held", "It is on hold.")
	if browsertest.Run(t, b, chromedp.Evaluate[bool](`document.querySelector("main img, main script") != null`)) {
		t.Error("a job's name was taken for markup")
	}
	if text := b.Text(t, ".jobs td:nth-child(5)"); strings.Count(text, " s")+strings.Count(text, " min") != 3 {
		t.Errorf("the jobs' ages are %q", text)
	}
	b.Follow(t, chromedp.SendKeys(chromedp.CSS("header input"), "r01n[02-03]\r"))
	b.Shows(t, "main td:first-child", "r01n02\nr01n03")
	b.Follow(t, chromedp.SendKeys(chromedp.CSS("header input"), " rack1 \r"))
	b.Shows(t, "#search", "Read as", "rack 1")
}

func showsNode(t *testing.T, lab *labtest.Lab, b *browsertest.Browser) {
	lab.Eventually(t, fetch("/nodes/r01n03"), `<path class="series0" d="M`)
	b.Visit(t, "/")
	b.Click(t, `.rack a[href="/nodes/r01n03"]`)
	b.Shows(t, "main", "10.5.1.3", "rack 1, unit 3", "1 of 2", markupName, "Load 1 minute:", "Memory free")
	if !browsertest.Run(t, b, chromedp.Evaluate[bool](`[...document.querySelectorAll(".graphs path[d^=M]")].some(line => getComputedStyle(line).stroke != "none")`)) {
		t.Error("no graph has a line")
	}
}

func showsOutages(t *testing.T, lab *labtest.Lab, b *browsertest.Browser) {
	b.Visit(t, "/")
	lab.Sh(t, "cp /etc/muster/nodes.csv /run/; systemctl stop ganglia-monitor; echo r01n04,nonsense >>/etc/muster/nodes.csv")
	b.AwaitText(t, "Ganglia is down")
	b.AwaitText(t, "nodes.csv:5")
	b.Shows(t, "main", "wide", "r01n01")
	lab.Sh(t, "cp /run/nodes.csv /etc/muster/; kill -KILL $(cat /var/spool/gridengine/qmaster/qmaster.pid)")
	b.AwaitText(t, "Unknown while the scheduler is down")
	lab.Sh(t, fetch("/api/jobs")+" -w '%{http_code}'", "qmaster does not answer", "503")
	b.MustBeFaultless(t)
	// The records need no qmaster.
	lab.Eventually(t, fetch("/api/jobs/ended?user=demo"), `"name":"fails"`)
	lab.Sh(t, "kill $(cat /run/web.pid)")
	b.AwaitText(t, "muster web does not answer")
}
