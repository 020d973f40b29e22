package webbase

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed assets
var assets embed.FS

// ServeAssets adds the route /assets/FILE: the files in own's directory assets, and the common style sheet and icon.
func ServeAssets(routes *http.ServeMux, own fs.FS) {
	routes.HandleFunc("GET /assets/{file}", func(w http.ResponseWriter, request *http.Request) {
		name, from := "assets/"+request.PathValue("file"), own
		if _, err := fs.Stat(assets, name); err == nil {
			from = assets
		}
		http.ServeFileFS(w, request, from, name)
	})
}
