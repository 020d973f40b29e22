package web_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/browsertest"
	"muster/lab/labtest"
)

// tab is what the tests need of any browser.
type tab interface {
	Visit(t *testing.T, route string)
	// Evaluate waits for the expression, if it is a promise.
	Evaluate(t *testing.T, expression string) string
}

func TestLongPagesOfAFreeBSDHead(t *testing.T) {
	lab := labtest.FreeBSDHead(t)
	// The lab's machines have no sensor.
	celsius, node := fmt.Sprint(40+rand.IntN(50), ".5"), lab.On("r01n01")
	node.Sh(t, "daemon -f -p /tmp/sensor.pid sh -c 'while /usr/local/bin/gmetric -n muster_temperature -t float -d 60 -v "+celsius+"; do sleep 10; done'")
	t.Cleanup(func() { node.Sh(t, "kill $(cat /tmp/sensor.pid)") })
	job := lab.As("demo").Sh(t, "qsub -terse -b y -o /dev/null -j y -l h=r01n01 -N "+shellescape.Quote(markupName)+" sleep 3600")
	t.Cleanup(func() { lab.Sh(t, "qdel "+job); lab.Eventually(t, "! qstat -j "+job, "") })

	// The server runs as its rc script has it, and is reached by the manual's tunnel.
	lab.Sh(t, "daemon -f -p /var/run/web.pid -u nobody env PATH=/sbin:/bin:/usr/sbin:/usr/bin:/usr/local/bin muster web --interval 5s")
	t.Cleanup(func() { lab.Sh(t, "kill $(cat /var/run/web.pid)") })
	ssh := lab.OnHead(t.Context(), "root", "sleep", "0").Args
	lab.Background(t, "exec ssh -N -L 8080:127.0.0.1:8080 "+shellescape.QuoteCommand(ssh[slices.Index(ssh, "ssh")+1:len(ssh)-1]))
	lab.Outer().Eventually(t, "sleep 2; "+fetch("/metrics"), `muster_jobs{state="running"} 1`)

	t.Run("Prometheus", func(t *testing.T) { prometheusScrapes(t, lab) })
	troubled := submitTroubledJobs(t, lab)
	t.Cleanup(func() {
		lab.As("demo").Sh(t, "qdel "+strings.Join([]string{troubled.noOutput, troubled.noDirectory, troubled.exit100, troubled.tooBig}, " ")+"; rm -r $HOME/"+privateDir)
	})
	t.Run("jobs", func(t *testing.T) { troubled.areExplained(t, lab.Outer().After("sleep 1")) })
	lab.Outer().Eventually(t, "sleep 2; "+fetch("/jobs/"+job), "It is running")
	lab.Outer().Eventually(t, "sleep 2; "+fetch("/nodes/r01n01"), celsius)
	t.Run("Chromium", func(t *testing.T) {
		t.Cleanup(func() { lab.Outer().Sh(t, "rm -rf /run/chromium") })
		b := browsertest.Open(t, origin, "/run/chromium", lab.InOuter)
		browse(t, lab, b, celsius)
		fitsAPhone(t, b, "/jobs/"+job)
		b.MustBeFaultless(t)
	})
	t.Run("Firefox", func(t *testing.T) { browse(t, lab, openFirefox(t, lab), celsius) })
}

func browse(t *testing.T, lab *labtest.Lab, b tab, celsius string) {
	gives := func(expression string, wants ...string) {
		t.Helper()
		text := strings.Join(strings.Fields(b.Evaluate(t, expression)), " ")
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("%s gives no %q:\n%s", expression, want, text)
			}
		}
	}
	const text = "document.body.innerText"
	b.Visit(t, "/")
	gives(text, "2 of 2 nodes reachable", "1 running", "r01n01 busy", "r01n02 idle")
	gives(`String(document.querySelector('.rack a[href="/nodes/r01n02"]').getBoundingClientRect().bottom <=
		document.querySelector('.rack a[href="/nodes/r01n01"]').getBoundingClientRect().top + 1)`, "true")
	b.Visit(t, "/queue")
	gives(text, markupName+" demo running")
	gives(`String(document.querySelector("main img, main script"))`, "null")
	b.Visit(t, "/usage")
	gives(text, "Use, in core-hours", "Median wait")
	b.Visit(t, "/nodes?set=rack1+busy")
	gives(text, "Read as rack 1, and the state busy", "r01n01")
	b.Visit(t, "/images")
	gives(text, "lab")
	b.Visit(t, "/nodes/r01n01")
	gives(text, "10.5.1.1", "Load 1 minute:", "Memory free", "Temperature, °C CPU: "+celsius)
	gives(`String([...document.querySelectorAll(".graphs path[d^=M]")].slice(-1).map(line =>
		getComputedStyle(line).stroke != "none" && line.getBoundingClientRect().top > line.ownerSVGElement.getBoundingClientRect().top))`, "true")

	// The open page renews itself, and keeps the focus.
	gives(`(document.querySelector("main .choice a").focus(), document.activeElement.innerText)`, "hour")
	lab.Sh(t, "muster drain r01n01 -r 'fan rattles'")
	defer func() {
		lab.Sh(t, "muster resume r01n01")
		lab.Outer().Eventually(t, "sleep 1; "+fetch("/api/nodes/r01n01"), `"summary":"busy"`)
	}()
	gives(`(async () => {
		while (!`+text+`.includes("fan rattles")) await new Promise(resume => setTimeout(resume, 500));
		return `+text+`;
	})()`, "fan rattles")
	gives("String(document.activeElement.href)", "?span=hour")
}

func prometheusScrapes(t *testing.T, lab *labtest.Lab) {
	if _, err := exec.LookPath("prometheus"); err != nil {
		t.Skip("prometheus is not installed")
	}
	t.Cleanup(func() { lab.Outer().Sh(t, "rm -rf /run/prometheus") })
	lab.Background(t, `mkdir -p /run/prometheus; cd /run/prometheus
echo 'scrape_configs: [{job_name: muster, scrape_interval: 5s, static_configs: [{targets: ["127.0.0.1:8080"]}]}]' >config
exec prometheus --config.file config --storage.tsdb.path data --web.listen-address 127.0.0.1:9090`)
	for query, want := range map[string]string{
		"up": "1", "min(muster_source_up)": "1", `muster_user_slots_used{user="demo"}`: "1", "count(muster_node_load1)": "2",
		`muster_image_nodes_running{image="lab"}`: "2", "sum(muster_node_up + muster_node_off)": "2",
	} {
		lab.Outer().Eventually(t, "curl -sS --noproxy '*' 127.0.0.1:9090/api/v1/query --data-urlencode "+shellescape.Quote("query="+query), `,"`+want+`"]`)
	}
}
