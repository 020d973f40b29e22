// Package browsertest drives a Chromium for tests, inside a network namespace where it can reach nothing else.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"muster/lab/labtest"
)

// Browser is one tab.
type Browser struct {
	Tab context.Context

	mutex  sync.Mutex
	origin string
	faults []string
}

// OnHead opens a browser on a lab's Linux head, for the server at origin.
func OnHead(t *testing.T, lab *labtest.Lab, origin string) *Browser {
	t.Helper()
	return Open(t, origin, "/var/chromium", func(ctx context.Context, argv ...string) *exec.Cmd { return lab.OnHead(ctx, "root", argv...) })
}

// Open starts Chromium through inside, with its files in home, until the test ends.
func Open(t *testing.T, origin, home string, inside func(context.Context, ...string) *exec.Cmd) *Browser {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	// chromedp adds --no-sandbox for root only, and talks through pipes, which cross namespaces.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.UserDataDir(home),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.WindowSize(1280, 900), chromedp.StartTimeout(labtest.WaitLimit),
		chromedp.ModifyCmdFunc(func(command *exec.Cmd) {
			inLab := inside(context.Background(), append([]string{"env", "HOME=" + home}, command.Args...)...)
			command.Path, command.Args, command.Env = inLab.Path, inLab.Args, inLab.Env
		}))
	b := &Browser{origin: origin}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	b.Tab, _ = chromedp.NewContext(allocator, chromedp.WithListener(b.notice))
	t.Cleanup(func() { _ = chromedp.Cancel(b.Tab); stop() })
	if err := chromedp.Do(b.Tab); err != nil {
		t.Fatal(err)
	}
	return b
}

// notice keeps script errors, breaches of the content policy, failed loads and requests to other servers.
func (b *Browser) notice(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, event.ExceptionDetails.Text)
	case *log.EventEntryAdded:
		if event.Entry.Level == "error" {
			b.faults = append(b.faults, event.Entry.Text+" "+event.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(event.Request.URL, b.origin+"/") {
			b.faults = append(b.faults, "asked for "+event.Request.URL)
		}
	}
}

// Complaints gives Chromium's since the last call, a line each.
func (b *Browser) Complaints() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	all := strings.Join(b.faults, "\n")
	b.faults = nil
	return all
}

// MustBeFaultless fails for each of the Complaints that holds none of expected.
func (b *Browser) MustBeFaultless(t *testing.T, expected ...string) {
	t.Helper()
	for fault := range strings.Lines(b.Complaints()) {
		if len(labtest.Missing(fault, expected...)) == len(expected) {
			t.Errorf("Chromium complains: %s", fault)
		}
	}
}

// Run gives an action's result.
func Run[T any](t *testing.T, b *Browser, action chromedp.Action[T]) T {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.Tab, labtest.WaitLimit)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// Visit opens a page of the server's.
func (b *Browser) Visit(t *testing.T, route string) {
	t.Helper()
	Run(t, b, chromedp.Navigate(b.origin+route))
}

// Evaluate gives the text that an expression, or its promise, comes to.
func (b *Browser) Evaluate(t *testing.T, expression string) string {
	t.Helper()
	return Run(t, b, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

// Follow does something that leads to another page, and waits until that has loaded.
func (b *Browser) Follow(t *testing.T, step chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.Tab, labtest.WaitLimit)
	defer cancel()
	if _, err := chromedp.RunResponse(ctx, step); err != nil {
		t.Fatal(err)
	}
}

// Click finds the link and clicks it in one step, since the page may renew itself between two.
func (b *Browser) Click(t *testing.T, selector string) {
	t.Helper()
	b.Follow(t, chromedp.Evaluate[chromedp.Void](fmt.Sprintf("document.querySelector(%q).click()", selector)))
}

// Text gives what the elements show, a line each.
func (b *Browser) Text(t *testing.T, selector string) string {
	t.Helper()
	return b.Evaluate(t, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText.replace(/\s+/g, " ")).join("\n")`, selector))
}

// Shows fails unless the elements show each of wants.
func (b *Browser) Shows(t *testing.T, selector string, wants ...string) {
	t.Helper()
	text := b.Text(t, selector)
	for _, want := range labtest.Missing(text, wants...) {
		t.Errorf("%s does not show %q:\n%s", selector, want, text)
	}
}

// AwaitText waits for the open page to renew itself, and spares it the wait for its timer.
func (b *Browser) AwaitText(t *testing.T, want string) {
	t.Helper()
	text := b.Evaluate(t, fmt.Sprintf(`(async () => {
		for (const end = Date.now() + %d; !document.body.innerText.includes(%q) && Date.now() < end; ) {
			document.dispatchEvent(new Event("visibilitychange"));
			await new Promise(resume => setTimeout(resume, 500));
		}
		return document.body.innerText;
	})()`, labtest.WaitLimit.Milliseconds()*3/4, want))
	if !strings.Contains(text, want) {
		t.Fatalf("the page never showed %q:\n%.3000s", want, text)
	}
}

// offTheScreen names what reaches past the right edge, and the boxes that scroll sideways.
const offTheScreen = `[...document.querySelectorAll("html, body *:not(svg *)")].filter(e =>
	e.getBoundingClientRect().right > 360.5 || e.matches("html, .card") && e.scrollWidth > e.clientWidth
).slice(0, 5).map(e => e.outerHTML.slice(0, 100)).join("\n")`

// FitsAPhone fails if the open page is too wide for one. With $MUSTER_SCREENSHOTS, it saves pictures at both widths in that directory.
func (b *Browser) FitsAPhone(t *testing.T, name string) {
	t.Helper()
	b.screenshot(t, name+"-desktop")
	Run(t, b, chromedp.EmulateViewport(360, 640))
	defer Run(t, b, chromedp.EmulateViewport(1280, 900)) // ResetViewport would leave it narrow
	if wide := b.Evaluate(t, offTheScreen); wide != "" {
		t.Errorf("%s is wider than a phone:\n%s", name, wide)
	}
	b.screenshot(t, name+"-phone")
}

func (b *Browser) screenshot(t *testing.T, name string) {
	t.Helper()
	if dir := os.Getenv("MUSTER_SCREENSHOTS"); dir != "" {
		name = regexp.MustCompile(`\W+`).ReplaceAllString(name, "-") + ".png"
		if err := os.WriteFile(filepath.Join(dir, name), Run(t, b, chromedp.FullScreenshot(100)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
