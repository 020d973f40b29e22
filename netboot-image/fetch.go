package image

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"

	"muster/netboot-image/download"
)

// ReleasesURL is where the FreeBSD project publishes its amd64 releases.
const ReleasesURL = "https://download.freebsd.org/releases/amd64"

const maxManifestBytes = 1 << 20

var releaseVersion = regexp.MustCompile(`^\d+\.\d+(-[A-Z]+\d*)?$`)

// ReleaseName turns a version such as 15.1 into the name of its directory on a mirror.
func ReleaseName(version string) (string, error) {
	if !releaseVersion.MatchString(version) {
		return "", fmt.Errorf("%q is not a FreeBSD release; write it like 15.1 or 15.1-RELEASE", version)
	}
	if !strings.Contains(version, "-") {
		version += "-RELEASE"
	}
	return version, nil
}

// FetchSets downloads the named sets and their MANIFEST into dir, skipping
// sets that are already there. MANIFEST is written last.
func FetchSets(ctx context.Context, url, dir string, sets []string, progress io.Writer) error {
	var manifest strings.Builder
	if err := download.To(ctx, url+"/MANIFEST", &manifest, maxManifestBytes); err != nil {
		return err
	}
	sums := map[string]string{}
	for line := range strings.Lines(manifest.String()) {
		if fields := strings.Fields(line); len(fields) >= 2 {
			sums[fields[0]] = fields[1]
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, set := range sets {
		name := set + ".txz"
		if sums[name] == "" {
			return fmt.Errorf("%s/MANIFEST does not list %s", url, name)
		}
		file := filepath.Join(dir, name)
		if sum, err := hashFile(file); err == nil && sum == sums[name] {
			continue
		}
		_, _ = fmt.Fprintf(progress, "downloading %s/%s\n", url, name)
		if err := downloadSet(ctx, url+"/"+name, file, sums[name]); err != nil {
			return err
		}
	}
	return renameio.WriteFile(filepath.Join(dir, "MANIFEST"), []byte(manifest.String()), 0o644)
}

func downloadSet(ctx context.Context, url, file, wantedSum string) error {
	const maxSetBytes = 8 << 30
	pending, err := renameio.NewPendingFile(file, renameio.WithPermissions(0o644), renameio.WithTempDir(filepath.Dir(file)))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	sum := sha256.New()
	if err := download.To(ctx, url, io.MultiWriter(pending, sum), maxSetBytes); err != nil {
		return err
	}
	if fmt.Sprintf("%x", sum.Sum(nil)) != wantedSum {
		return fmt.Errorf("%s does not match its SHA-256 checksum in MANIFEST", url)
	}
	return pending.CloseAtomicallyReplace()
}
