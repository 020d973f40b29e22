package web_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"muster/lab/labtest"
)

// browser is a Chromium inside the lab, where it can reach nothing but the lab.
type browser struct {
	tab context.Context

	mutex  sync.Mutex
	faults []string
}

func openBrowser(t *testing.T, lab *labtest.Lab) *browser {
	t.Helper()
	return openChromium(t, "/var/chromium", func(ctx context.Context, argv ...string) *exec.Cmd { return lab.OnHead(ctx, "root", argv...) })
}

func openChromium(t *testing.T, home string, inside func(context.Context, ...string) *exec.Cmd) *browser {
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
	b := &browser{}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	b.tab, _ = chromedp.NewContext(allocator, chromedp.WithListener(b.notice))
	t.Cleanup(func() { _ = chromedp.Cancel(b.tab); stop() })
	if err := chromedp.Do(b.tab); err != nil {
		t.Fatal(err)
	}
	return b
}

// notice keeps script errors, breaches of the content policy, failed loads and requests to other servers.
func (b *browser) notice(event any) {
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
		if !strings.HasPrefix(event.Request.URL, origin+"/") {
			b.faults = append(b.faults, "asked for "+event.Request.URL)
		}
	}
}

func (b *browser) mustBeFaultless(t *testing.T) {
	t.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.faults) > 0 {
		t.Errorf("Chromium complains: %q", b.faults)
	}
}

func run[T any](t *testing.T, b *browser, action chromedp.Action[T]) T {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, labtest.WaitLimit)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func (b *browser) open(t *testing.T, route string) {
	t.Helper()
	run(t, b, chromedp.Navigate(origin+route))
}

func (b *browser) evaluate(t *testing.T, expression string) string {
	t.Helper()
	return run(t, b, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

// follow does something that leads to another page, and waits until that has loaded.
func (b *browser) follow(t *testing.T, step chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, labtest.WaitLimit)
	defer cancel()
	if _, err := chromedp.RunResponse(ctx, step); err != nil {
		t.Fatal(err)
	}
}

// click finds the link and clicks it in one step, since the page may renew itself between two.
func (b *browser) click(t *testing.T, selector string) {
	t.Helper()
	b.follow(t, chromedp.Evaluate[chromedp.Void](fmt.Sprintf("document.querySelector(%q).click()", selector)))
}

// text gives what the elements show, a line each.
func (b *browser) text(t *testing.T, selector string) string {
	t.Helper()
	return run(t, b, chromedp.Evaluate[string](fmt.Sprintf(
		`[...document.querySelectorAll(%q)].map(e => e.innerText.replace(/\s+/g, " ")).join("\n")`, selector)))
}

func (b *browser) shows(t *testing.T, selector string, wants ...string) {
	t.Helper()
	text := b.text(t, selector)
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%s does not show %q:\n%s", selector, want, text)
		}
	}
}

// awaitText waits for the open page to renew itself, and spares it the wait for its timer.
func (b *browser) awaitText(t *testing.T, want string) {
	t.Helper()
	run(t, b, chromedp.Evaluate[bool](fmt.Sprintf(`(async () => {
		while (!document.body.innerText.includes(%q)) {
			document.dispatchEvent(new Event("visibilitychange"));
			await new Promise(resume => setTimeout(resume, 500));
		}
		return true;
	})()`, want), chromedp.EvalAwaitPromise))
}
