package history

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"muster/racks"
)

// overlayPrints gives a fingerprint of each overlay file and check, by its path in the site. apply reports one that cannot be read.
func overlayPrints(site *racks.Site) map[string]string {
	prints, inherited := map[string]string{}, map[string]string{}
	keeper, _ := os.Stat(site.Dir)
	visit := func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err != nil {
			return nil
		}
		if inherited[path] = inherited[filepath.Dir(path)] + unusual(info, keeper); !info.Mode().IsRegular() {
			return nil
		}
		sum := sha256.New()
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(sum, io.LimitReader(file, racks.MaxOverlayBytes))
			_ = file.Close()
		}
		prints[strings.ToValidUTF8(strings.TrimPrefix(path, site.Dir+"/"), "?")] = fmt.Sprintf("%o %x", info.Mode().Perm(), sum.Sum(nil)) + inherited[path]
		return nil
	}
	_ = filepath.WalkDir(filepath.Join(site.Dir, racks.OverlaysDir), visit)
	_ = filepath.WalkDir(filepath.Join(site.Dir, racks.ChecksDir), visit)
	return prints
}

// unusual gives an owner other than the site's, and a directory's mode if it keeps anyone out. Nodes get both.
// The usual ones add nothing, so that the fingerprints of an earlier muster still match.
func unusual(info, keeper fs.FileInfo) (text string) {
	if keeper != nil {
		own, _ := info.Sys().(*syscall.Stat_t)
		if usual, _ := keeper.Sys().(*syscall.Stat_t); own != nil && usual != nil && (own.Uid != usual.Uid || own.Gid != usual.Gid) {
			text = fmt.Sprintf(" %d:%d", own.Uid, own.Gid)
		}
	}
	if info.IsDir() && info.Mode().Perm()&0o755 != 0o755 {
		text += fmt.Sprintf(" %o/", info.Mode().Perm())
	}
	return text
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
