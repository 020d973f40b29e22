package web

import (
	"encoding/json"
	"net/http"
	"time"
)

// An answer gives a route's JSON.
type answer func(*Snapshot, *http.Request) ([]byte, error)

var apiRoutes = map[string]answer{
	"/api/cluster":     listing("", func(s *Snapshot) any { return s }),
	"/api/jobs":        listing(schedulerSource, func(s *Snapshot) any { return s.Jobs }),
	"/api/problems":    listing(nagiosSource, func(s *Snapshot) any { return s.Problems }),
	"/api/images":      listing(imagesSource, func(s *Snapshot) any { return s.Images }),
	"/api/upgrade":     listing(upgradeSource, func(s *Snapshot) any { return s.Upgrade }),
	"/api/maintenance": listing(siteSource, func(s *Snapshot) any { return s.Maintenance }),
	"/api/nodes": func(s *Snapshot, request *http.Request) ([]byte, error) {
		return encode(s.selectNodes(request.URL.Query()))
	},
	"/api/nodes/{node}": func(s *Snapshot, request *http.Request) ([]byte, error) {
		return encode(s.requestedNode(request))
	},
	"/api/nodes/{node}/history": func(s *Snapshot, request *http.Request) ([]byte, error) {
		node, err := s.requestedNode(request)
		if err != nil {
			return nil, err
		}
		span, err := requestedSpan(request)
		if err != nil {
			return nil, err
		}
		return encode(s.history(request.Context(), node, span))
	},
	"/api/jobs/ended": func(s *Snapshot, request *http.Request) ([]byte, error) {
		return encode(s.endedJobs(request.URL.Query().Get("user")))
	},
	"/api/jobs/{job}": func(s *Snapshot, request *http.Request) ([]byte, error) {
		return encode(s.requestedStory(request))
	},
	"/api/usage": func(s *Snapshot, request *http.Request) ([]byte, error) {
		return encode(s.requestedTimeline(request))
	},
	"/api/": func(_ *Snapshot, request *http.Request) ([]byte, error) {
		return nil, refuse(http.StatusNotFound, "there is no %s; /api/cluster has everything", request.URL.Path)
	},
}

// listing fails while the one source that it comes from is down, since an empty list would say that all is quiet.
func listing(sourceName string, part func(*Snapshot) any) answer {
	return func(s *Snapshot, _ *http.Request) ([]byte, error) {
		if source := s.source(sourceName); source.State == "down" {
			return nil, refuse(http.StatusServiceUnavailable, "%s", source.Error)
		}
		return s.cached("json/"+sourceName, func() ([]byte, error) { return json.Marshal(part(s)) })
	}
}

func encode[T any](value T, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

func serveJSON(w http.ResponseWriter, request *http.Request, s *Snapshot, answer answer) {
	body, err := answer(s, request)
	if err != nil {
		body, _ = json.Marshal(map[string]string{"error": err.Error()})
	}
	w.Header().Set("Muster-Taken", s.Taken.Format(time.RFC3339))
	send(w, request, statusOf(err), "application/json", body, []byte("\n"))
}
