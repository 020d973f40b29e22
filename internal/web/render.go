package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"time"

	"muster/internal/webbase"
	"muster/racks/nodeset"
	"muster/sge-port/units"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"age":     func(moment time.Time) string { return briefly(time.Since(moment)) },
	"bytes":   func(count int64) string { return webbase.DecimalSize(float64(count)) },
	"load":    func(load *float64) string { return fmt.Sprintf("%.2f", *load) },
	"fold":    nodeset.Fold,
	"join":    strings.Join,
	"prose":   webbase.Prose,
	"number":  webbase.Number,
	"share":   func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
	"seconds": func(count int64) string { return units.Span(time.Duration(count) * time.Second) },
	"table":   func(s *Snapshot, rows any) table { return table{s, rows} },
}).ParseFS(templateFiles, "templates/*.html"))

// table hands a template some rows, and the snapshot that they are from.
type table struct {
	*Snapshot
	Rows any
}

type tab struct{ Link, Name string }

var tabs = []tab{{"/", "Racks"}, {"/nodes", "Nodes"}, {"/queue", "Queue"}, {"/usage", "Usage"}, {"/problems", "Problems"}, {"/images", "Images"}}

// outages say what a visitor loses while a source is down.
var outages = map[string]string{
	siteSource:      "The site's files do not load, so the last good ones are in use.",
	schedulerSource: "The scheduler is down, so jobs and slots are unknown.",
	gangliaSource:   "Ganglia is down, so loads and running images are unknown.",
	historySource:   "Ganglia's history is down, so graphs are not current.",
	nagiosSource:    "Nagios is down, so problems are unknown.",
	imagesSource:    "The image store cannot be read.",
	upgradeSource:   "The upgrade's progress cannot be read.",
}

// Outage says in a sentence that the source is down, or nothing if it is not.
func (s Source) Outage() string {
	if s.State != "down" {
		return ""
	}
	return outages[s.Name]
}

// Off says whether the site does without the source.
func (s *Snapshot) Off(name string) bool { return s.source(name).State == "off" }

// HasNode says whether a host that Nagios names has a page.
func (s *Snapshot) HasNode(name string) bool { return s.byName[name] != nil }

func render(name string, data any) ([]byte, error) {
	var out bytes.Buffer
	err := templates.ExecuteTemplate(&out, name, data)
	return out.Bytes(), err
}

// servePage makes the frame for each request, so that the age is right even where the body is cached.
func servePage(w http.ResponseWriter, request *http.Request, s *Snapshot, show view) {
	shown, failure := show(s, request)
	if failure != nil {
		shown = page{Title: http.StatusText(statusOf(failure))}
	}
	frame, err := render("frame", struct {
		page
		*Snapshot
		Tabs    []tab
		Seconds int
		Late    bool
		Failure error
	}{shown, s, tabs, int(time.Since(s.Taken).Seconds()), !s.due.IsZero() && time.Now().After(s.due), failure})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	status := statusOf(failure)
	if shown.missing {
		status = http.StatusNotFound
	}
	opening, closing, _ := bytes.Cut(frame, []byte("</main>"))
	send(w, request, status, "text/html; charset=utf-8", opening, shown.body, []byte("</main>"), closing)
}

// briefly gives a length of time in its largest fitting unit, as assets/live.js does.
func briefly(length time.Duration) string {
	switch length = max(length, 0); {
	case length < 2*time.Minute:
		return fmt.Sprintf("%d s", length/time.Second)
	case length < 2*time.Hour:
		return fmt.Sprintf("%d min", length/time.Minute)
	case length < 2*day:
		return fmt.Sprintf("%d h", length/time.Hour)
	}
	return fmt.Sprintf("%d days", length/day)
}
