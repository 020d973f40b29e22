package web_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"muster/internal/nodestate"
	"muster/internal/state/poweroff"
	"muster/internal/web"
	"muster/internal/web/webtest"
	"muster/services/nagios"
	sge "muster/sge-port"
)

var (
	pageRoutes = strings.Fields("/ /?colour=load /racks/1 /nodes /nodes/r01n01 /nodes/r01n01?span=year /queue /queue?state=ended /usage /usage?by=month /problems /images")
	dataRoutes = strings.Fields("/metrics /api/cluster /api/nodes /api/nodes/r01n01 /api/jobs /api/problems /api/images /api/upgrade /api/jobs/ended /api/usage")
)

func madeUp(t *testing.T, nodes int, settings string) web.Readings {
	t.Helper()
	readings, err := webtest.Readings(t.TempDir(), nodes, settings)
	if err != nil {
		t.Fatal(err)
	}
	return readings
}

type visitor struct {
	*testing.T
	http.Handler
}

func visit(t *testing.T, readings web.Readings) visitor {
	snapshot := readings.Snapshot()
	return visitor{t, web.Handler(func() *web.Snapshot { return snapshot }, []string{"Cluster.example.org"})}
}

func (v visitor) send(request *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	v.ServeHTTP(response, request)
	return response
}

// get wants the status, each of wants in the body, and none of those that start with "!".
func (v visitor) get(route string, status int, wants ...string) string {
	v.Helper()
	response := v.send(httptest.NewRequest("GET", "http://localhost"+route, nil))
	body := response.Body.String()
	if response.Code != status {
		v.Errorf("%s: status %d, want %d\n%.2000s", route, response.Code, status, body)
	}
	for _, want := range wants {
		if text, unwanted := strings.CutPrefix(want, "!"); strings.Contains(body, text) == unwanted {
			v.Errorf("%s: want %q in\n%.4000s", route, want, body)
		}
	}
	return body
}

func TestEveryRouteOfAnEmptySite(t *testing.T) {
	v := visit(t, madeUp(t, 0, ""))
	v.get("/", 200, "no nodes yet", "No jobs.")
	for _, route := range []string{"/nodes", "/queue", "/problems", "/images", "/metrics"} {
		v.get(route, 200)
	}
	for _, route := range []string{"/api/nodes", "/api/jobs", "/api/problems", "/api/images"} {
		v.get(route, 200, "[]")
	}
}

func TestRacks(t *testing.T) {
	readings := madeUp(t, 20, "[racks.1]\nheight = 24\n[[equipment]]\nlabel = 'UPS'\nrack = 1\nunit = 22\nheight = 2\n")
	readings.Taken = readings.Taken.Add(-5 * time.Minute)
	v := visit(t, readings)
	v.get("/", 200, "as of 5 min ago", `<small>24</small><i class=""`, `<small>23</small><i class="equipment" title="UPS">`, `<small>22</small><i class="equipment continues">`,
		`<small>20</small><a class="drained" href="/nodes/r01n20"`, `class="unreachable" href="/nodes/r01n10"`, `class="idle" href="/nodes/r01n03"`)
	v.get("/racks/1?colour=load", 200, `class="load0" href="/nodes/r01n03"`, `class="load2" href="/nodes/r01n04"`,
		`class="load3" href="/nodes/r01n08"`, `class="load4" href="/nodes/r01n11"`, `class="unheard" href="/nodes/r01n10"`)
}

func TestTenThousandNodes(t *testing.T) {
	v := visit(t, madeUp(t, 10000, ""))
	page := v.get("/", 200, "9900 <small>of 10000")
	if drawn := strings.Count(page, `"></a>`); drawn != 10000 {
		t.Errorf("%d nodes are drawn", drawn)
	}
	v.get("/nodes?page=2", 200, "201–400 of 10000", ">r06n01<", "!>r05n40<")
	v.get("/nodes?page=999", 200, ">r250n40<", `!rel="next"`)
	v.get("/nodes?set=@rack[1-3]&state=unreachable", 200, ">r01n10<", ">r03n30<", "!>r01n11<", "!>r06n10<")
	v.get("/queue?state=waiting", 200, `href="?page=2&amp;state=waiting"`, "!badge running")
	v.get("/queue?user=user7", 200, ">run7<", "!>run8<")
	request := httptest.NewRequest("GET", "http://localhost/", nil)
	request.Header.Set("Accept-Encoding", "gzip, br")
	packed := v.send(request).Body
	if packed.Len() > 100_000 {
		t.Errorf("the first page takes %d bytes", packed.Len())
	}
	unpacker, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	if unpacked, err := io.ReadAll(unpacker); err != nil || strings.Count(string(unpacked), `"></a>`) != 10000 {
		t.Errorf("the compressed page differs (%v)", err)
	}
}

func TestOthersTextStaysText(t *testing.T) {
	const markup = `"'><script>alert(1)</script>`
	readings := madeUp(t, 10, "")
	node, notANumber := &readings.Report.Nodes[0], math.NaN()
	node.Jobs[0].Name, node.Jobs[0].Owner, node.Jobs[0].Task, node.Reason = markup, markup, markup, markup
	node.Ganglia.Metrics, node.Load = map[string]string{"boottime": "1e300", "mem_total": "-Inf"}, &notANumber
	node.RunningImage, readings.Report.Nodes[1].Off = markup, &poweroff.Mark{Since: readings.Taken, By: markup, Reason: markup}
	readings.Problems[0].Output, readings.Problems[0].Host, readings.HistoryErr = markup, markup, errors.New(markup)
	readings.Upgrade = &web.Upgrade{Image: markup, Failure: markup}
	v := visit(t, readings)
	for _, route := range pageRoutes {
		v.get(route, 200, "!<script>", "&lt;script&gt;")
	}
	for _, route := range dataRoutes[1:] {
		if body := v.get(route, 200, "!<script>"); !json.Valid([]byte(body)) {
			t.Errorf("%s is not JSON: %s", route, body)
		}
	}
	v.get("/nodes", 200, `<td class="prose"><bdi>&#34;&#39;&gt;&lt;script`)
	v.get("/nodes?set=%3Cb%3Ebold", 404, "!<b>bold")
	v.get("/%3Cb%3Ebold", 404, "!<b>bold")
}

func TestDownIsNotQuiet(t *testing.T) {
	readings := madeUp(t, 2, "")
	for i := range readings.Report.Nodes {
		readings.Report.Nodes[i].Jobs = nil
	}
	readings.Report.Waiting, readings.Report.SchedulerErr, readings.NagiosErr = nil, errors.New("no qmaster"), errors.New("no Nagios")
	v := visit(t, readings)
	for _, route := range pageRoutes {
		v.get(route, 200, "The scheduler is down", "no qmaster", "Nagios is down", "!No jobs", "!no problems", "!Ganglia is down")
	}
	v.get("/api/jobs", 503, `{"error":"no qmaster"}`)
	v.get("/api/problems", 503, "no Nagios")
	v.get("/api/cluster", 200, `{"name":"nagios","state":"down","error":"no Nagios"}`)
	v.get("/metrics", 200, `muster_source_up{source="scheduler"} 0`, `muster_source_up{source="ganglia"} 1`, "!muster_jobs", "!muster_problems")
}

func TestAnUnusedSourceIsNotDown(t *testing.T) {
	v := visit(t, madeUp(t, 3, "[services]\nnagios = false\nscheduler = false\n"))
	v.get("/", 200, "does not run Nagios", `class="reachable" href="/nodes/r01n03"`, "!is down")
	v.get("/metrics", 200, `!source="nagios"`)
}

func TestANodeThatIsOffIsNoProblem(t *testing.T) {
	readings := madeUp(t, 110, "")
	node := &readings.Report.Nodes[9]
	node.Summary, node.Off = nodestate.Off, &poweroff.Mark{Since: readings.Taken, By: "ada"}
	v := visit(t, readings)
	v.get("/", 200, "of 110, 1 off", `class="off" href="/nodes/r01n10"`, `href="/nodes?state=down">unreachable`)
	v.get("/api/problems", 200, "r03n30", "!r01n10")
	v.get("/api/nodes/r01n10", 200, `"state":"unreachable","summary":"off"`, `"by":"ada"`)
}

func TestProblemsAreExplained(t *testing.T) {
	readings := madeUp(t, 2, "")
	readings.Problems = []nagios.Problem{
		{Host: "r01n01", Service: "health", State: "unknown", Output: "HEALTH UNKNOWN - no recent survey has this node"},
		{Host: "r01n01", Service: "raid", State: "critical", Output: "RAID degraded"},
		{Host: "r01n02", Service: "health", State: "critical", Output: "HEALTH CRITICAL - takes no new jobs: [image] booted <i> when it was set to boot b"},
		{Host: readings.Site.Head.Name, Service: "audit", State: "warning", Output: "<i> has 1 known hole"},
	}
	v := visit(t, readings)
	for _, route := range []string{"/", "/problems", "/nodes/r01n01"} {
		v.get(route, 200, "The health of r01n01 is not known", "<code>muster health survey</code>",
			"What Nagios says</summary><bdi>HEALTH UNKNOWN - no recent", `<td class="prose"><bdi>RAID degraded`)
	}
	v.get("/problems", 200, "booted the image &lt;i&gt;", "<code>muster image audit &lt;i&gt;</code>", "!<i>")
	v.get("/api/problems", 200, `"output":"HEALTH UNKNOWN - no recent survey has this node"`, `"acknowledged":false,"explanations":[{"wrong":"The health of`)
}

func TestParallelJobIsListedOnce(t *testing.T) {
	readings := madeUp(t, 3, "")
	for i, slots := range []int{2, 1, 4} {
		readings.Report.Nodes[i].Jobs = []sge.Job{{ID: 7, State: "r", Slots: slots}, {ID: 8, Task: []string{"10", "9", "11"}[i], State: "r", Slots: 1}}
	}
	v := visit(t, readings)
	v.get("/api/jobs", 200, `"slots":7,"waiting":false,"nodes":["r01n01","r01n02","r01n03"]},{"id":8,"task":"9"`)
	v.get("/metrics", 200, `muster_jobs{state="running"} 4`)
}

func TestImagesInUse(t *testing.T) {
	readings := madeUp(t, 10, "")
	readings.Report.Nodes[0].RunningImage = "old"
	v := visit(t, readings)
	v.get("/api/images", 200, `"base","stored":false,"nodes_assigned":10,"nodes_running":8`, `"old","stored":false,"nodes_assigned":0,"nodes_running":1`)
	v.get("/nodes?image=old", 200, "<bdi>old</bdi>, next base", "!r01n02")
}

func TestBadRequestsNameTheCause(t *testing.T) {
	v := visit(t, madeUp(t, 2, ""))
	v.get("/nodes/r09n09", 404, "no such node in the site: r09n09")
	v.get("/racks/9", 404, "no rack 9")
	v.get("/?colour=red", 400, "state or load")
	v.get("/nodes/r01n01?span=era", 400, "not a span")
	v.get("/nodes?state=asleep", 400, "not a state")
	v.get("/api/nodes?set=n[1-99999999999]", 400, `"error"`)
	v.get("/api/nodes?set="+strings.Repeat("n", 5000), 400, "longer than 4096")
	v.get("/api/nodes/r01n01/history", 404, "no history")
	v.get("/api/racks", 404, `"error"`)
	v.get("/assets/..%2fapi.go", 400, "!package web")
	if status := v.send(httptest.NewRequest("POST", "http://localhost/nodes", nil)).Code; status != http.StatusMethodNotAllowed {
		t.Errorf("POST: status %d", status)
	}
}

func TestOnlyOwnNamesAreAnswered(t *testing.T) {
	v := visit(t, madeUp(t, 1, ""))
	for host, want := range map[string]int{
		"localhost:8080": 200, "LOCALHOST.": 200, "127.0.0.1:9": 200, "[::1]:8080": 200, "cluster.example.org:443": 200,
		"other.example": 421, "localhost.other.example": 421, "127.0.0.1.other.example:8080": 421, "": 421,
	} {
		for _, route := range []string{"/", "/api/cluster", "/metrics"} {
			request := httptest.NewRequest("GET", route, nil)
			request.Host = host
			if response := v.send(request); response.Code != want || strings.Contains(response.Body.String(), "r01n01") != (want == 200) {
				t.Errorf("%s for %q: status %d, want %d", route, host, response.Code, want)
			}
		}
	}
}
