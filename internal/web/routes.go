package web

import (
	"compress/gzip"
	"embed"
	"net/http"
	"strings"
	"sync"

	"muster/internal/webbase"
)

//go:embed assets
var assets embed.FS

// Handler serves the snapshots that latest gives, to requests for localhost, an address or one of names.
func Handler(latest func() *Snapshot, names []string) http.Handler {
	routes := http.NewServeMux()
	for pattern, show := range map[string]view{
		"/{$}": overviewPage, "/racks/{rack}": rackPage, "/nodes": nodesPage, "/nodes/{node}": nodePage,
		"/queue": queuePage, "/jobs": jobPage, "/jobs/{job}": jobPage, "/usage": usagePage,
		"/problems": problemsPage, "/images": imagesPage, "/": missingPage,
	} {
		routes.HandleFunc("GET "+pattern, func(w http.ResponseWriter, request *http.Request) { servePage(w, request, latest(), show) })
	}
	for pattern, answer := range apiRoutes {
		routes.HandleFunc("GET "+pattern, func(w http.ResponseWriter, request *http.Request) { serveJSON(w, request, latest(), answer) })
	}
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, request *http.Request) { serveMetrics(w, request, latest()) })
	webbase.ServeAssets(routes, assets)
	return webbase.Guard(names, "muster web does not answer to the name %q; start it with --allow-host if it should", routes)
}

var refuse, statusOf = webbase.Refuse, webbase.StatusOf

var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	return compressor
}}

// send compresses if it may, since the admin is often at the far end of an ssh tunnel.
// It ignores errors, which can only mean that the client has gone.
func send(w http.ResponseWriter, request *http.Request, status int, contentType string, parts ...[]byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Vary", "Accept-Encoding")
	write := w.Write
	if strings.Contains(request.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		compressor := compressors.Get().(*gzip.Writer)
		compressor.Reset(w)
		defer compressors.Put(compressor)
		defer func() { _ = compressor.Close() }()
		write = compressor.Write
	}
	w.WriteHeader(status)
	for _, part := range parts {
		_, _ = write(part)
	}
}
