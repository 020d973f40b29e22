package main

import (
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"muster/diskprep"
	image "muster/netboot-image"
)

func imageBuildCommand() *cobra.Command {
	recipe := image.Recipe{Progress: os.Stderr, Stages: map[string]fs.FS{"diskprep": diskprep.Files}}
	var store image.Store
	var release, mirror string
	command := &cobra.Command{
		Use:   "build NAME (--sets DIR | --release VERSION | --pkgbase REPOSITORY)",
		Short: "Make a new image from FreeBSD's release sets or base packages",
		Long: `Make a whole new image from release sets or base packages, and a nanobsd-style config.
Only base packages carry security patches. Their catalogue must be signed by a trusted key.
No node boots it until "muster image use" selects it. A failed build leaves only its logs.`,
		Example: `  muster image build 15.1-a --release 15.1 -c image.conf
  muster image build 15.1-b --pkgbase https://pkg.FreeBSD.org/FreeBSD:15:amd64/base_release_1 -c image.conf`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if recipe.SetsDir+release+recipe.Pkgbase == "" {
				return usageError{errors.New("--sets, --release or --pkgbase needs a value")}
			}
			if recipe.Keys != "" && recipe.Pkgbase == "" {
				return usageError{errors.New("--keys goes with --pkgbase; for other packages, set NANO_PACKAGE_KEYS in the config")}
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			self, err := os.Executable()
			if err != nil {
				return err
			}
			recipe.Name, recipe.Tool = args[0], []string{self, "image", "tool"}
			if cache, err := os.UserCacheDir(); err == nil {
				recipe.Cache = filepath.Join(cache, "muster", "repositories")
			}
			if store.Dir == "" {
				_, store, err = loadStore()
			}
			if err == nil && release != "" {
				recipe.SetsURL, recipe.SetsDir, err = releasePlaces(mirror, release)
			}
			if err == nil {
				err = store.Build(ctx, recipe)
			}
			if err == nil {
				note("built %s; `muster image use %[1]s SET` boots nodes from it", recipe.Name)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&recipe.SetsDir, "sets", "", "a directory with MANIFEST, base.txz and kernel.txz")
	flags.StringVar(&release, "release", "", "download the sets of this release, such as 15.1")
	flags.StringVar(&mirror, "mirror", image.ReleasesURL, "where releases are downloaded from")
	flags.StringVar(&recipe.Pkgbase, "pkgbase", "", "a repository of base packages: a directory or a URL")
	flags.StringVar(&recipe.Keys, "keys", "", `who may sign it: a directory of fingerprints, a public key, or "none" (default FreeBSD's keys)`)
	flags.BoolVar(&recipe.AllowStale, "allow-stale", false, "take a catalogue that is older than one accepted before")
	flags.StringVarP(&recipe.Config, "config", "c", "", "a nanobsd-style config")
	flags.StringVar(&store.Dir, "store", "", "build into this directory, with no site")
	command.MarkFlagsOneRequired("sets", "release", "pkgbase")
	command.MarkFlagsMutuallyExclusive("sets", "release", "pkgbase")
	return command
}

// releasePlaces gives where a release's sets come from and where they are kept.
func releasePlaces(mirror, version string) (url, dir string, err error) {
	name, err := image.ReleaseName(version)
	if err != nil {
		return "", "", usageError{err}
	}
	cache, err := os.UserCacheDir()
	return mirror + "/" + name, filepath.Join(cache, "muster", "releases", name), err
}

func imageFetchCommand() *cobra.Command {
	var mirror string
	command := &cobra.Command{
		Use:   "fetch VERSION DIR",
		Short: "Download a release's sets into a directory, and check them",
		Args:  cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			name, err := image.ReleaseName(args[0])
			if err != nil {
				return usageError{err}
			}
			return image.FetchSets(command.Context(), mirror+"/"+name, args[1], []string{"base", "kernel"}, os.Stderr)
		},
	}
	command.Flags().StringVar(&mirror, "mirror", image.ReleasesURL, "where releases are downloaded from")
	return command
}
