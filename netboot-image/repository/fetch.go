package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"

	"muster/netboot-image/download"
)

const (
	maxPackageBytes = 8 << 30
	parallelFetches = 4
)

var errWrongChecksum = errors.New("wrong checksum")

// Fetch refuses a stale catalogue, checks the chosen packages against it, and gives their files.
func (r *Repository) Fetch(ctx context.Context, chosen []*Package) ([]string, error) {
	files := make([]string, len(chosen))
	if err := r.checkFreshness(chosen); err != nil {
		return nil, err
	}
	fetches, ctx := errgroup.WithContext(ctx)
	fetches.SetLimit(parallelFetches)
	for i, p := range chosen {
		if p.loose {
			files[i] = filepath.Join(r.dir, p.Path)
			continue
		}
		// Packages of a directory are copied too, so that what is unpacked is what was checked.
		files[i] = filepath.Join(r.options.Scratch, p.FullName()+".pkg")
		if r.url != nil {
			files[i] = filepath.Join(r.options.Cache, "packages", p.FullName()+"~"+sha256Hex([]byte(p.Sum))[:16]+".pkg")
		}
		fetches.Go(func() error { return r.fetchPackage(ctx, p, files[i]) })
	}
	if err := fetches.Wait(); err != nil {
		return nil, err
	}
	return files, errors.Join(r.keepSnapshot(chosen, files), r.rememberAccepted())
}

func (r *Repository) fetchPackage(ctx context.Context, p *Package, file string) error {
	sum, err := newChecksum(p.Sum)
	if err != nil {
		return fmt.Errorf("%s in the catalogue of %s: %w", p.FullName(), r.Location, err)
	}
	limit := min(cmp.Or(p.Size, maxPackageBytes), maxPackageBytes)
	if copyLocal(file, sum, limit) == nil && sum.matches() {
		return nil
	}
	sum.Reset()
	if r.url != nil && ctx.Err() == nil {
		r.say("downloading %s", p.FullName())
	}
	err = r.copyFile(ctx, p.Path, file, limit, sum)
	const advice = "a mirror may be in the middle of an update; a repository of your own needs `pkg repo` again"
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the catalogue of %s is stale: it lists %s, which is not there; %s", r.Location, p.Path, advice)
	case errors.Is(err, errWrongChecksum) || errors.Is(err, download.ErrTooLarge):
		return fmt.Errorf("%s does not match its checksum in the catalogue of %s: the package is forged or damaged, or the catalogue is stale; %s", p.Path, r.Location, advice)
	}
	return err
}

// copyFile copies a file of the repository. With a checksum, the copy appears only if it matches.
func (r *Repository) copyFile(ctx context.Context, name, to string, limit int64, sum *checksum) error {
	if err := errors.Join(ctx.Err(), os.MkdirAll(filepath.Dir(to), 0o755)); err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(to, renameio.WithPermissions(0o644), renameio.WithTempDir(filepath.Dir(to)))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	var out io.Writer = pending
	if sum != nil {
		out = io.MultiWriter(pending, sum)
	}
	if r.url == nil {
		err = copyLocal(filepath.Join(r.dir, name), out, limit)
	} else {
		address := *r.url
		address.Path, address.RawPath = path.Join("/", address.Path, name), ""
		err = download.To(ctx, address.String(), out, limit)
	}
	if err != nil {
		return err
	} else if sum != nil && !sum.matches() {
		return errWrongChecksum
	}
	// No sync: a file of the cache is checked again at each use.
	return os.Rename(pending.Name(), to)
}

func copyLocal(name string, to io.Writer, limit int64) error {
	switch info, err := os.Stat(name); {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", name)
	case info.Size() > limit:
		return fmt.Errorf("%s %w of %d bytes", name, download.ErrTooLarge, limit)
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, file)
	return errors.Join(err, file.Close())
}

// keepSnapshot makes CACHE/DIGEST a repository with this catalogue and these
// packages, since a server drops both at its next update.
func (r *Repository) keepSnapshot(chosen []*Package, files []string) error {
	if r.url == nil {
		return nil
	}
	dir := filepath.Join(r.options.Cache, r.Digest)
	for i, p := range chosen {
		link := filepath.Join(dir, p.Path)
		target, err := filepath.Rel(filepath.Dir(link), files[i])
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(link), 0o755)); err != nil {
			return err
		}
		if err := os.Symlink(target, link); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	catalog, err := os.ReadFile(r.catalogFile)
	if err := errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, filepath.Base(r.catalogFile)), catalog, 0o644)
}
