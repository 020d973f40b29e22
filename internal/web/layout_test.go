package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"muster/lab/labtest"
)

// offTheScreen names what reaches past the right edge, and the boxes that scroll sideways.
const offTheScreen = `[...document.querySelectorAll("html, body *:not(svg *)")].filter(e =>
	e.getBoundingClientRect().right > 360.5 || e.matches("html, .card") && e.scrollWidth > e.clientWidth
).slice(0, 5).map(e => e.outerHTML.slice(0, 100)).join("\n")`

func fitsAPhone(t *testing.T, b *browser, routes []string) {
	run(t, b, chromedp.EmulateViewport(360, 640))
	defer run(t, b, chromedp.ResetViewport())
	for _, route := range routes {
		b.open(t, route)
		b.evaluate(t, `document.querySelectorAll("details").forEach(e => e.open = true), ""`)
		if wide := b.evaluate(t, offTheScreen); wide != "" {
			t.Errorf("%s is wider than a phone:\n%s", route, wide)
		}
	}
}

func keepsTheVisitorsPlace(t *testing.T, lab *labtest.Lab, b *browser) {
	demo := lab.As("demo")
	jobs := strings.Fields(demo.Sh(t, "for i in $(seq 20); do qsub -terse -h -b y -o /dev/null -j y -N row$i sleep 3600; done"))
	defer demo.Sh(t, "qdel 'row*'")
	run(t, b, chromedp.EmulateViewport(1000, 300))
	defer run(t, b, chromedp.ResetViewport())
	b.open(t, "/queue")
	b.awaitText(t, "row20")
	stays := func(expression, change, text string) {
		t.Helper()
		before := b.evaluate(t, expression)
		demo.Sh(t, change)
		b.awaitText(t, text)
		if after := b.evaluate(t, expression); after != before {
			t.Errorf("after %s, %q became %q", change, before, after)
		}
	}

	run(t, b, chromedp.SendKeys(chromedp.CSS("header input"), "r01n"))
	stays(`(e => [e.name, e.value, e.selectionStart].join())(document.activeElement)`, "qalter -N row-typing "+jobs[0], "row-typing")

	b.evaluate(t, `document.querySelector('tr[data-key="`+jobs[11]+`"] a').focus(), ""`)
	run(t, b, chromedp.KeyEvent("\t"))
	const focus = `document.querySelector("main :focus-visible").closest("tr").querySelector(".name").title + " " + document.querySelector("input").value`
	if b.evaluate(t, "String(scrollY)") == "0" {
		t.Fatal("the page is too short to scroll")
	}
	// A browser scrolls by whole pixels.
	const inPlace = `(y => Math.abs(y - (window.firstY ??= y)) <= 1)(document.activeElement.getBoundingClientRect().top)`
	stays(focus+" + "+inPlace, "qdel "+jobs[1]+"; qalter -N row-above "+jobs[2], "row-above")
	// Its row moves up among the running jobs.
	stays(focus, "qrls "+jobs[11]+" "+jobs[12], "row12\tdemo\trunning")
}

func explainsProblems(t *testing.T, lab *labtest.Lab, b *browser) {
	lab.On("r01n03").Sh(t, labtest.Kill("sge_execd"))
	lab.AwaitNagios(t, "r01n03", "execd", "Connection refused")
	b.open(t, "/problems")
	b.awaitText(t, "execd, is not running on r01n03")
	b.evaluate(t, `document.querySelector('tr[data-key="r01n03 execd"] summary').click(), ""`)
	lab.Sh(t, "echo '[0] ACKNOWLEDGE_SVC_PROBLEM;r01n03;execd;1;0;0;ada;known' >"+lab.HeadPlatform().NagiosVar+"/rw/nagios.cmd")
	b.awaitText(t, "acknowledged")
	b.shows(t, `tr[data-key="r01n03 execd"]`, "Run kickexecds", "port 6445: Connection refused")
}
