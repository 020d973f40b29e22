package nodeconf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

// overlayFiles copies the site's overlays/WHO/etc/... to dir. A link counts as the file that it points to.
func overlayFiles(site *racks.Site, dir string) (files []service.File, err error) {
	source := filepath.Join(site.Dir, racks.OverlaysDir)
	sizes := map[string]int64{}
	err = filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		if path == source && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || entry.IsDir() {
			return err
		}
		relative := strings.TrimPrefix(path, source+"/")
		who, rest, _ := strings.Cut(relative, "/")
		if !strings.HasPrefix(rest, "etc/") {
			return fmt.Errorf("%s: an overlay's files go under overlays/WHO/etc, since the rest of a node's root is read-only", path)
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if sizes[who] += info.Size(); !info.Mode().IsRegular() || sizes[who] > racks.MaxOverlayBytes {
			return fmt.Errorf("%s: an overlay holds plain files, %d MiB at most", path, racks.MaxOverlayBytes>>20)
		}
		data, err := os.ReadFile(path)
		// Whatever the umask of the admin's editor, no user may write to a node's /etc.
		files = append(files, service.File{Path: filepath.Join(dir, relative), Data: data, Mode: info.Mode().Perm() &^ 0o002})
		return err
	})
	return files, err
}
