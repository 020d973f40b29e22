// Package repository gets packages from a directory or a URL, laid out as by pkg-repo(8) or poudriere.
//
// Trust runs in one line: a trusted key signs the catalogue, and the catalogue
// has each package's checksum. Nothing else is signed, so meta.conf, dates of
// files and a server's headers are never read.
package repository

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"muster/netboot-image/archive"
)

// Kind tells the base system's repository from one of other packages.
type Kind int

const (
	// Base must have a catalogue.
	Base Kind = iota
	// Ports may be a plain directory of packages, unless keys are named.
	Ports
)

// Options say how to read a repository.
type Options struct {
	Kind Kind
	// Keys is a directory of fingerprints, a public key's file, NoKeys, or "" for FreeBSD's own.
	Keys string
	// AllowStale takes a catalogue that is older than one accepted before.
	AllowStale bool
	// Accepted is the directory that remembers what each repository has held.
	Accepted string
	// Cache is the directory that keeps downloads.
	Cache string
	// Scratch is an empty directory for this repository, which the caller removes.
	Scratch  string
	Progress io.Writer
}

// Repository is a list of packages, and the place that has their files.
type Repository struct {
	// Location is the absolute path, or the URL without its password.
	Location string
	// Digest is the catalogue's SHA-256, or "" for a plain directory.
	Digest string
	// Signer is the fingerprint of the trusted key that signed the catalogue, or "".
	Signer string

	options     Options
	dir         string // without links, or "" for a URL
	url         *url.URL
	catalogFile string // a copy, in Scratch
	packages    []*Package
	saying      sync.Mutex
}

// Package is an entry of a catalogue, or a file of a plain directory.
type Package struct {
	archive.Manifest
	Path        string         `json:"repopath"`
	Sum         string         `json:"sum"`
	Size        int64          `json:"pkgsize"`
	Annotations map[string]any `json:"annotations"`

	loose bool // in no catalogue
}

var urlScheme = regexp.MustCompile(`^[A-Za-z+]+://`)

// IsURL tells a URL from a directory's path.
func IsURL(location string) bool { return urlScheme.MatchString(location) }

// Open reads a repository's catalogue, and checks its signature.
func Open(ctx context.Context, location string, options Options) (*Repository, error) {
	r := &Repository{options: options}
	if err := r.locate(location); err != nil {
		return nil, err
	}
	trust, err := loadKeys(options.Keys, options.Kind)
	if err != nil {
		return nil, err
	}
	// A directory of the admin's own packages needs no signature until the config names keys.
	local := options.Kind == Ports && r.url == nil
	if local && options.Keys == NoKeys {
		return r, r.scanDirectory()
	}
	optional := local && options.Keys == ""
	signed, err := r.readCatalog(ctx)
	if optional && (errors.Is(err, errNoCatalog) || err == nil && len(signed.signatures) == 0) {
		return r, r.scanDirectory()
	} else if err != nil {
		return nil, err
	}
	if options.Keys != NoKeys {
		r.Signer, err = trust.verify(signed)
	}
	if optional && errors.Is(err, errUnknownKey) {
		r.say("warning: the signature of %s was not checked; set NANO_PACKAGE_KEYS to its key", r.Location)
	} else if err != nil {
		return nil, fmt.Errorf("the catalogue of %s %w", r.Location, err)
	}
	if r.packages, err = signed.parse(); err != nil {
		return nil, fmt.Errorf("the catalogue of %s cannot be read: %w", r.Location, err)
	}
	r.Digest = sha256Hex(signed.text)
	if optional && r.Signer == "" {
		return r, r.scanDirectory() // for files that were added by hand
	}
	return r, nil
}

func (r *Repository) locate(location string) (err error) {
	if strings.ContainsFunc(location, unicode.IsControl) {
		return fmt.Errorf("the repository's name %q has a control character", location)
	}
	if !IsURL(location) {
		return r.locateDirectory(location)
	}
	if strings.Contains(location, "${") {
		return errors.New("the repository's URL has a variable of pkg.conf; write it out, as in https://pkg.FreeBSD.org/FreeBSD:15:amd64/base_release_1")
	}
	// For pkg, "pkg+" means that DNS lists mirrors. The host itself serves too.
	address, err := url.Parse(strings.TrimRight(strings.TrimPrefix(location, "pkg+"), "/"))
	switch {
	case err != nil:
		return fmt.Errorf("the repository's URL: %w", errors.Unwrap(err))
	case address.Scheme == "file" && (address.Host == "" || address.Host == "localhost"):
		return r.locateDirectory(address.Path)
	case address.Scheme != "http" && address.Scheme != "https":
		return fmt.Errorf("%s: a repository's URL starts with https://, http:// or file:///", address.Redacted())
	case r.options.Cache == "":
		return errors.New("there is no directory for downloaded packages; set HOME")
	}
	public := url.URL{Scheme: address.Scheme, Host: strings.ToLower(address.Host), Path: address.Path}
	r.url, r.Location = address, public.String()
	return nil
}

func (r *Repository) locateDirectory(dir string) (err error) {
	setting := map[Kind]string{Base: "--pkgbase", Ports: "NANO_PACKAGE_DIR"}[r.options.Kind]
	if info, err := os.Stat(dir); err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	} else if !info.IsDir() {
		return fmt.Errorf("%s: %s is not a directory", setting, dir)
	}
	if r.Location, err = filepath.Abs(dir); err != nil {
		return err
	}
	// poudriere publishes a build by moving the link .latest. Following it once keeps to one build.
	if r.dir, err = filepath.EvalSymlinks(filepath.Join(r.Location, ".latest")); err != nil {
		r.dir, err = filepath.EvalSymlinks(r.Location)
	}
	return err
}

func (r *Repository) say(format string, args ...any) {
	r.saying.Lock()
	defer r.saying.Unlock()
	_, _ = fmt.Fprintf(r.options.Progress, format+"\n", args...)
}
