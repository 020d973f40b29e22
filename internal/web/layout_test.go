package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"muster/lab/browsertest"
	"muster/lab/labtest"
)

func fitsAPhone(t *testing.T, b *browsertest.Browser, routes ...string) {
	for _, route := range slices.Concat(pageRoutes, routes) {
		b.Visit(t, route)
		b.Evaluate(t, `document.querySelectorAll("details").forEach(e => e.open = true), ""`)
		b.FitsAPhone(t, fmt.Sprintf("web%.30s", route))
	}
}

func keepsTheVisitorsPlace(t *testing.T, lab *labtest.Lab, b *browsertest.Browser) {
	demo := lab.As("demo")
	jobs := strings.Fields(demo.Sh(t, "for i in $(seq 20); do qsub -terse -h -b y -o /dev/null -j y -N row$i sleep 3600; done"))
	defer demo.Sh(t, "qdel 'row*'")
	browsertest.Run(t, b, chromedp.EmulateViewport(1000, 300))
	defer browsertest.Run(t, b, chromedp.ResetViewport())
	b.Visit(t, "/queue")
	b.AwaitText(t, "row20")
	stays := func(expression, change, text string) {
		t.Helper()
		before := b.Evaluate(t, expression)
		demo.Sh(t, change)
		b.AwaitText(t, text)
		if after := b.Evaluate(t, expression); after != before {
			t.Errorf("after %s, %q became %q", change, before, after)
		}
	}

	browsertest.Run(t, b, chromedp.SendKeys(chromedp.CSS("main input"), "421"))
	b.Evaluate(t, `document.activeElement.setSelectionRange(1, 2), ""`)
	stays(`(e => [e.name, e.value, e.selectionStart, e.selectionEnd].join())(document.activeElement)`, "qalter -N row-typing "+jobs[0], "row-typing")

	b.Evaluate(t, `document.querySelector('tr[data-key="`+jobs[11]+`"] a').focus(), ""`)
	browsertest.Run(t, b, chromedp.KeyEvent("\t"))
	const focus = `document.querySelector("main :focus-visible").closest("tr").querySelector(".name").title + " " + document.querySelector("main input").value`
	if b.Evaluate(t, "String(scrollY)") == "0" {
		t.Fatal("the page is too short to scroll")
	}
	// A browser scrolls by whole pixels.
	const inPlace = `(y => Math.abs(y - (window.firstY ??= y)) <= 1)(document.activeElement.getBoundingClientRect().top)`
	stays(focus+" + "+inPlace, "qdel "+jobs[1]+"; qalter -N row-above "+jobs[2], "row-above")
	// Its row moves up among the running jobs.
	stays(focus, "qrls "+jobs[11]+" "+jobs[12], "row12\tdemo\trunning")
}

func explainsProblems(t *testing.T, lab *labtest.Lab, b *browsertest.Browser) {
	lab.On("r01n03").Sh(t, labtest.Kill("sge_execd"))
	lab.AwaitNagios(t, "r01n03", "execd", "Connection refused")
	b.Visit(t, "/problems")
	b.AwaitText(t, "execd, is not running on r01n03")
	b.Evaluate(t, `document.querySelector('tr[data-key="r01n03 execd"] summary').click(), ""`)
	lab.Sh(t, "echo '[0] ACKNOWLEDGE_SVC_PROBLEM;r01n03;execd;1;0;0;ada;known' >"+lab.HeadPlatform().NagiosVar+"/rw/nagios.cmd")
	b.AwaitText(t, "acknowledged")
	b.Shows(t, `tr[data-key="r01n03 execd"]`, "Run kickexecds", "port 6445: Connection refused")
}
