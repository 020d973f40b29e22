package nagios

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"muster/internal/platform"
	"muster/racks"
)

func TestProblems(t *testing.T) {
	block := func(kind, host, service string, state int) string {
		return fmt.Sprintf("%s {\n\thost_name=%s\n\tservice_description=%s\n\tcurrent_state=%d\n\tstate_type=1\n\tplugin_output=a=b {\n\t}\n\n", kind, host, service, state)
	}
	site := &racks.Site{Platform: platform.Platform{Monitoring: platform.Monitoring{NagiosVar: t.TempDir()}}}
	path := filepath.Join(site.Platform.NagiosVar, "status.dat")
	text := block("hoststatus", "n10", "", 1) + block("hoststatus", "n2", "", 0) + block("servicestatus", "n10", "ssh", 2) +
		block("servicestatus", "n2", "ssh", 1) + block("servicestatus", "n2", "ping", 0) + block("servicestatus", "n2", "health", 2) + block("hostcomment", "n2", "", 1)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	problems, err := Problems(site)
	got := ""
	for _, p := range problems {
		got += fmt.Sprintln(p.Host, p.Service, p.State, p.Hard, p.Output)
	}
	if want := "n2 health critical true a=b {\nn2 ssh warning true a=b {\nn10  down true a=b {\n"; err != nil || got != want {
		t.Errorf("%v\n%s", err, got)
	}
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	if _, err := Problems(site); err == nil {
		t.Error("the file of a dead Nagios was taken for its present state")
	}
}
