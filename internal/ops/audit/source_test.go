package audit_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"muster/internal/ops/audit"
	"muster/racks"
)

func daysAgo(days int) time.Time { return time.Now().UTC().AddDate(0, 0, -days) }

// vuxmlOf has one entry, against the versions of a package below fixed.
func vuxmlOf(entered time.Time, name, fixed string) string {
	return fmt.Sprintf(`<vuxml><vuln vid="00000000-0000-0000-0000-000000000001"><topic>%[1]s -- a hole</topic>
<affects><package><name>%[1]s</name><range><lt>%s</lt></range></package></affects>
<dates><entry>%s</entry></dates></vuln></vuxml>`, name, fixed, entered.Format(time.DateOnly))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheCopyOfVuXML(t *testing.T) {
	var served atomic.Value
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		if served.Load() == "" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, served.Load().(string))
	}))
	defer server.Close()
	site := &racks.Site{}
	site.State.Dir, site.Audit = t.TempDir(), racks.Audit{VuXML: server.URL, MaxAgeDays: 14}
	age := func(file string, days int) { must(t, os.Chtimes(site.State.Audit(file), time.Time{}, daysAgo(days))) }
	// want is a part of the error, the staleness or the refresh's error; "" wants none of them.
	step := func(serve string, sparing bool, wantRequests int32, want string) {
		t.Helper()
		served.Store(serve)
		source, err := audit.Load(t.Context(), site, sparing)
		got := source.Stale + source.RefreshError
		if err != nil {
			got = err.Error()
		}
		if made := requests.Swap(0); made != wantRequests || !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Fatalf("got %q after %d requests, want %q after %d", got, made, want, wantRequests)
		}
	}
	const byHand, byNagios = false, true
	old, current := vuxmlOf(daysAgo(20), "a", "1"), vuxmlOf(daysAgo(6), "a", "1")

	step("", byNagios, 1, "there is no VuXML: "+server.URL+": 503")
	step(current, byNagios, 0, "503") // a failure is not repeated at once
	age("failure", 1)
	step(old, byNagios, 1, "VuXML is old")
	step(current, byHand, 1, "")
	step(current, byNagios, 0, "")

	step(current[:100], byHand, 1, "cut short")
	step(old, byHand, 1, "older than the copy")
	if kept, _ := os.ReadFile(site.State.Audit("vuln.xml")); string(kept) != current {
		t.Fatalf("the copy became %q", kept)
	}
	age("vuln.xml", 4)
	step("", byHand, 1, "has not been refreshed since")

	must(t, os.WriteFile(site.State.Audit("vuln.xml"), nil, 0o644))
	step("", byHand, 1, "vuln.xml: it is not VuXML")
	step(current, byHand, 1, "")
}
