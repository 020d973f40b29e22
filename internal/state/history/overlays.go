package history

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"muster/racks"
)

// overlayPrints gives a fingerprint of each overlay file, by its path in the site. apply reports one that cannot be read.
func overlayPrints(site *racks.Site) map[string]string {
	prints := map[string]string{}
	_ = filepath.WalkDir(filepath.Join(site.Dir, racks.OverlaysDir), func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		sum := sha256.New()
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(sum, io.LimitReader(file, racks.MaxOverlayBytes))
			_ = file.Close()
		}
		prints[strings.ToValidUTF8(strings.TrimPrefix(path, site.Dir+"/"), "?")] = fmt.Sprintf("%o %x", info.Mode().Perm(), sum.Sum(nil))
		return nil
	})
	return prints
}

func overlayChanges(before, after map[string]string) (lines []string) {
	for _, path := range racks.SortedKeys(after) {
		if before[path] == "" {
			lines = append(lines, "added "+path)
		} else if before[path] != after[path] {
			lines = append(lines, "changed "+path)
		}
	}
	for _, path := range racks.SortedKeys(before) {
		if after[path] == "" {
			lines = append(lines, "removed "+path)
		}
	}
	return lines
}
