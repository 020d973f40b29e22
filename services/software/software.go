// Package software gives users the shared application tree, and the commands that choose from it.
package software

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"muster/docs/examples"
	"muster/internal/service"
	"muster/racks"
)

const examplesDir = "/usr/local/share/examples/muster"

var (
	//go:embed use.sh
	useScript []byte
	//go:embed pvmrun.sh
	pvmrunScript []byte
)

// render puts `use` and `module` on the head and on nodes, gives the head the guide's examples, and makes the tree if the head serves it.
func render(site *racks.Site) (service.Service, error) {
	tree := site.Software.Tree
	dir, shared := directoryOnHead(site, tree)
	if !shared && tree != racks.DefaultTree {
		return service.Service{}, fmt.Errorf("software.tree %s is in no [[mounts]] path, so nodes would not see it", tree)
	}
	profile := service.File{Path: "/etc/profile.d/use.sh", Data: slices.Concat([]byte(service.Banner+"APPS="+tree+"\n"), useScript)}
	files, err := exampleFiles()
	headModules, nodeModules := moduleFiles(site)
	return service.Service{
		Files:     append(append(files, profile), headModules...),
		NodeFiles: append([]service.File{profile, {Path: "/etc/muster/bin/pvmrun", Data: pvmrunScript, Mode: 0o755}}, nodeModules...),
		Sync: func(_ context.Context, dryRun bool, report func(string)) error {
			if _, err := os.Stat(dir); dir == "" || !errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			report("make the application tree " + dir)
			if dryRun {
				return nil
			}
			return errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755))
		},
	}, err
}

func exampleFiles() (files []service.File, err error) {
	err = fs.WalkDir(examples.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := examples.Files.ReadFile(name)
		files = append(files, service.File{Path: filepath.Join(examplesDir, name), Data: data})
		return err
	})
	return files, err
}

// directoryOnHead says whether nodes mount the path, and where the head keeps it unless another server does.
func directoryOnHead(site *racks.Site, path string) (dir string, shared bool) {
	longest := 0
	for _, mount := range site.Mounts {
		rest, within := strings.CutPrefix(path+"/", mount.Path+"/")
		if !within || len(mount.Path) <= longest {
			continue
		}
		longest, dir = len(mount.Path), ""
		if server, source := mount.Origin(); server == "" {
			dir = filepath.Join(source, rest)
		}
	}
	return dir, longest > 0
}
