package portal

import (
	"cmp"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const entriesPerPage = 200

// listing is a page of a directory.
type listing struct {
	Path    string
	Entries []entry
	Count   int
	// Earlier and Later are the numbers of the pages beside this one, or 0.
	Earlier, Later int
}

type entry struct {
	Name, Path string
	Kind       string // directory, file, or what else it is
	Size       int64
	Changed    time.Time
}

// list sorts directories first. It asks for the details of one page's entries only, since each costs a call over NFS.
func (p *Portal) list(path string, number int, hidden bool) (listing, error) {
	dir, err := p.roots.openDir(path)
	if err != nil {
		return listing{}, err
	}
	defer func() { _ = dir.Close() }()
	// A directory opened through os.Root looks up every entry as it reads.
	all, err := os.ReadDir(path)
	if err != nil {
		return listing{}, err
	}
	all = slices.DeleteFunc(all, func(e fs.DirEntry) bool { return !hidden && strings.HasPrefix(e.Name(), ".") })
	isFile := map[bool]int{false: 1}
	slices.SortStableFunc(all, func(a, b fs.DirEntry) int { return isFile[a.IsDir()] - isFile[b.IsDir()] })
	pages := max(1, (len(all)+entriesPerPage-1)/entriesPerPage)
	number = min(max(number, 1), pages)
	shown := listing{Path: path, Count: len(all), Earlier: number - 1, Later: (number + 1) % (pages + 1)}
	for _, found := range all[(number-1)*entriesPerPage : min(number*entriesPerPage, len(all))] {
		info, err := dir.Lstat(found.Name())
		if err != nil {
			continue // it has just gone
		}
		kind := map[fs.FileMode]string{0: "file", fs.ModeDir: "directory", fs.ModeSymlink: "link"}[info.Mode().Type()]
		shown.Entries = append(shown.Entries, entry{found.Name(), filepath.Join(path, found.Name()), cmp.Or(kind, "special"), info.Size(), info.ModTime()})
	}
	return shown, nil
}

type crumb struct{ Name, Path string }

// crumbs leads from a root to the path.
func (p *Portal) crumbs(path string) (trail []crumb) {
	for !slices.Contains(p.roots[:len(p.roots)-1], path) && path != "/" {
		trail, path = append(trail, crumb{filepath.Base(path), path}), filepath.Dir(path)
	}
	trail = append(trail, crumb{map[bool]string{true: "Home", false: path}[path == p.Home], path})
	slices.Reverse(trail)
	return trail
}

func (p *Portal) pathOf(request *http.Request) string {
	return p.roots.absolute(request.URL.Query().Get("path"))
}

func (p *Portal) showPath(w http.ResponseWriter, request *http.Request) error {
	path := p.pathOf(request)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return p.showDirectory(w, request, http.StatusOK, "")
	}
	at, err := strconv.ParseInt(request.URL.Query().Get("at"), 10, 64)
	if err != nil {
		at = atEnd
	}
	shown, err := p.readPart(path, at)
	if err != nil {
		return err
	}
	return p.show(w, http.StatusOK, "file", page{Title: filepath.Base(path), Tab: "files", Data: struct {
		Part
		Crumbs          []crumb
		Image, IsScript bool
	}{shown, p.crumbs(path), imageType(path) != "", !shown.Binary && isScript(path, shown.Text)}})
}

func isScript(path, text string) bool {
	return strings.HasSuffix(path, ".sh") || strings.HasPrefix(text, "#!") || len(ownOptions(text)) > 0
}

func (p *Portal) showDirectory(w http.ResponseWriter, request *http.Request, status int, fault string) error {
	path, query := p.pathOf(request), request.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	shown, err := p.list(path, number, query.Has("hidden"))
	if err != nil {
		return err
	}
	return p.show(w, status, "directory", page{Title: p.short(path), Tab: "files", Data: struct {
		listing
		Crumbs        []crumb
		Others        []string
		Hidden, Fault string
		Limit         int64
	}{shown, p.crumbs(path), p.roots[1 : len(p.roots)-1], query.Get("hidden"), fault, p.UploadLimit}})
}

// imageType is empty for a file that is not shown as a picture. In an <img>, an SVG runs no script.
func imageType(path string) string {
	return map[string]string{
		".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp", ".svg": "image/svg+xml",
	}[strings.ToLower(filepath.Ext(path))]
}

// attach has the browser save the answer. A job's output must never run as a page of the portal's.
func attach(w http.ResponseWriter, name, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	w.Header().Set("Content-Security-Policy", "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'")
}

func (p *Portal) sendFile(w http.ResponseWriter, request *http.Request) error {
	path := p.pathOf(request)
	file, info, err := p.roots.open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	attach(w, filepath.Base(path), cmp.Or(imageType(path), "application/octet-stream"))
	http.ServeContent(w, request, "", info.ModTime(), file)
	return nil
}
