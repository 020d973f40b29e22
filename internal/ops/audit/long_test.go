package audit_test

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestLongNagiosAuditsOnAFreeBSDHead(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	var served atomic.Value
	served.Store(vuxmlOf(daysAgo(1), "gridengine", "99"))
	listener := l.Listen(t, lab.OuterAddress+":0")
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, served.Load().(string)) }))
	}()
	const copies = "/var/db/muster/audit"
	t.Cleanup(func() { l.Sh(t, "rm -rf "+copies) })
	l.KeepSite(t)
	l.AddSettings(t, "[audit]\nwatch = true\nvuxml = 'http://"+listener.Addr().String()+"/vuln.xml'")
	l.Sh(t, "rm -rf "+copies+"; muster apply")
	l.AwaitNagios(t, "head", "audit", "1 "+lab.Image+" has 1 known hole")
	l.Is(t, "stat -f %Su "+copies+"/vuln.xml", "nagios")

	served.Store(vuxmlOf(daysAgo(1), "gridengine", "1"))
	l.Sh(t, "touch -t $(date -v -7H +%Y%m%d%H%M) "+copies+"/vuln.xml")
	l.AwaitNagios(t, "head", "audit", "0 "+lab.Image+" has no known hole")
}
