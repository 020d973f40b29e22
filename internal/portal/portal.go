// Package portal shows one user their own jobs and files in a browser, and submits jobs for them.
// It runs as that user, and needs only the cell, the home directory and the application tree.
package portal

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"muster/internal/command"
	"muster/internal/webbase"
	"muster/racks"
	sge "muster/sge-port"
)

//go:embed assets
var assets embed.FS

// Config says whose portal it is.
type Config struct {
	User, Home string
	Apps       string   // the application tree
	Dirs       []string // shown beside the home directory
	// UploadLimit is in bytes, for all files of one form together.
	UploadLimit int64
}

// ForCaller gives the calling user's Config, with no UploadLimit.
func ForCaller(ctx context.Context) (Config, error) {
	user, err := sge.Caller(ctx)
	if err != nil {
		return Config{}, err
	}
	home, err := os.UserHomeDir()
	apps := os.Getenv("APPS")
	if apps == "" { // as under csh, or `ssh HOST muster portal`
		apps, _ = command.Run(ctx, "sh", "-c", `. /etc/profile.d/use.sh && echo "$APPS"`)
	}
	return Config{User: user, Home: filepath.Clean(home), Apps: cmp.Or(strings.TrimSpace(apps), racks.DefaultTree)}, err
}

// Portal is one run of the server. Its secrets end with it.
type Portal struct {
	Config
	cell      sge.Cell
	access    access
	roots     roots
	templates *template.Template

	submitting sync.Mutex
	last       submitted // under submitting
}

// New makes the directory for jobs if it is absent, and clears away uploads that were abandoned.
func New(config Config) (*Portal, error) {
	p := &Portal{Config: config, cell: sge.LocalCell(), access: newAccess()}
	for _, dir := range append([]string{p.Home}, p.Dirs...) {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(dir); err != nil {
			return nil, err
		} else if !info.IsDir() {
			return nil, fmt.Errorf("%s is not a directory", dir)
		}
		p.roots = append(p.roots, dir)
	}
	p.roots = append(p.roots, p.jobsDir()) // it may be a link to a larger disk
	p.templates = p.parseTemplates()
	// A user who is out of space can still look at jobs, and hears of it at the first upload.
	_ = os.MkdirAll(p.jobsDir(), 0o700)
	p.removeOldDrafts()
	return p, nil
}

func (p *Portal) jobsDir() string { return filepath.Join(p.Home, "muster-jobs") }

// Token lets a browser in, as /?token=TOKEN.
func (p *Portal) Token() string { return p.access.token }

// Handler answers every request.
func (p *Portal) Handler() http.Handler {
	private := http.NewServeMux()
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /{$}":               p.listJobs,
		"GET /jobs/{id}":         p.showJob,
		"POST /jobs/{id}/cancel": p.cancelJob,
		"GET /jobs/{id}/again":   p.showFormAgain,
		"GET /new":               p.listForms,
		"GET /submit":            p.showForm,
		"POST /submit":           p.submit,
		"GET /files":             p.showPath,
		"POST /files":            p.uploadToDirectory,
		"GET /tail":              p.sendTail,
		"GET /download":          p.sendFile,
		"GET /archive":           p.sendArchive,
		"GET /usage":             p.showUsage,
		"GET /": func(http.ResponseWriter, *http.Request) error {
			return refuse(http.StatusNotFound, "there is no such page")
		},
	} {
		private.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			if err := handle(w, request); err != nil {
				p.showError(w, err)
			}
		})
	}
	routes := http.NewServeMux()
	webbase.ServeAssets(routes, assets)
	routes.Handle("/", p.access.guard(private, p.showLogin))
	return webbase.Guard(nil, "muster portal does not answer to the name %q; use 127.0.0.1", http.NewCrossOriginProtection().Handler(routes))
}

// Serve answers requests until ctx ends. It then breaks off uploads, and waits for a job that is being submitted.
func (p *Portal) Serve(ctx context.Context, listener net.Listener) error {
	var running sync.RWMutex
	handler := p.Handler()
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			running.RLock()
			defer running.RUnlock()
			handler.ServeHTTP(w, request)
		}),
		// An upload or a download may take hours, so neither has a time limit.
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	running.Lock()
	defer running.Unlock()
	return nil
}
