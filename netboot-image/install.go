package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"muster/netboot-image/repository"
	"muster/netboot-image/world"
)

// BasePackage is the kind of an Input that is a package of the base system.
const BasePackage = "base-package"

// acceptedDir, in the store, has what each signed repository held when it was last used.
const acceptedDir = ".repositories"

// These pass from Build through the builder's scripts to RunTool.
const (
	cacheVariable      = "MUSTER_CACHE"
	acceptedVariable   = "MUSTER_ACCEPTED"
	allowStaleVariable = "MUSTER_ALLOW_STALE"
)

// installation takes packages from a repository into an image under construction.
type installation struct {
	world               *world.World
	obj, location, keys string
	progress, log       io.Writer
}

func (i installation) base(ctx context.Context, sets, extras []string) error {
	repo, err := i.open(ctx, repository.Base)
	if err != nil {
		return err
	}
	chosen, err := repo.ChooseBase(sets, extras)
	if err != nil {
		return err
	}
	files, err := repo.Fetch(ctx, chosen)
	if err != nil {
		return err
	}
	if err := i.world.InstallBase(files, i.log, i.progress); err != nil {
		return err
	}
	return errors.Join(i.world.NoteOmittedLibraries(repo.OmittedLibraries(chosen)), i.record(repo, BasePackage, chosen, files))
}

func (i installation) packages(ctx context.Context, wanted []string) error {
	repo, err := i.open(ctx, repository.Ports)
	if err != nil {
		return err
	}
	chosen, err := repo.Choose(wanted)
	if err != nil {
		return err
	}
	files, err := repo.Fetch(ctx, chosen)
	if err != nil {
		return err
	}
	if err := i.world.InstallPackages(files, i.log); err != nil {
		return err
	}
	return i.record(repo, "package", chosen, files)
}

func (i installation) open(ctx context.Context, kind repository.Kind) (*repository.Repository, error) {
	// The scratch directory is beside the image, in the workspace that Build discards.
	scratch, err := os.MkdirTemp(filepath.Dir(i.obj), "packages-")
	if err != nil {
		return nil, err
	}
	return repository.Open(ctx, i.location, repository.Options{
		Kind: kind, Keys: i.keys, Scratch: scratch, Progress: i.progress,
		Cache: os.Getenv(cacheVariable), Accepted: os.Getenv(acceptedVariable), AllowStale: os.Getenv(allowStaleVariable) == "true",
	})
}

// record adds the catalogue, its key and the packages to the builder's list of inputs.
func (i installation) record(repo *repository.Repository, kind string, chosen []*repository.Package, files []string) error {
	var inputs []Input
	if repo.Signer != "" {
		inputs = []Input{{"catalogue", repo.Location, repo.Digest}, {"key", repo.Location, repo.Signer}}
	} else if repo.Digest != "" {
		inputs = []Input{{"unverified-catalogue", repo.Location, repo.Digest}}
	}
	for n, p := range chosen {
		sum, err := hashFile(files[n])
		if err != nil {
			return err
		}
		inputs = append(inputs, Input{kind, p.FullName(), sum})
	}
	list, err := os.OpenFile(filepath.Join(i.obj, "inputs"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	for _, input := range inputs {
		_, writeErr := fmt.Fprintf(list, "%s\t%s\t%s\n", input.Kind, input.Name, input.SHA256)
		err = errors.Join(err, writeErr)
	}
	return errors.Join(err, list.Close())
}
