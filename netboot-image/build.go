package image

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/command"
	"muster/internal/state"
	"muster/netboot-image/repository"
)

//go:embed builder node
var scripts embed.FS

// Recipe says what to build an image from.
type Recipe struct {
	Name string
	// SetsDir holds MANIFEST and the sets. With SetsURL, they are downloaded into it.
	SetsDir, SetsURL string
	// Pkgbase is a repository of base packages to use in place of sets: a directory or a URL.
	Pkgbase string
	// Keys replaces the config's NANO_PKGBASE_KEYS.
	Keys string
	// AllowStale takes a catalogue that is older than one accepted before.
	AllowStale bool
	// Cache is the directory that keeps downloaded packages.
	Cache string
	// Config is a nanobsd-style config file, or "".
	Config string
	// Stages are other parts of muster to install, by name. Each holds an
	// install.sh, which is run with the image's root before any customization.
	Stages map[string]fs.FS
	// Tool is the command line that reaches RunTool.
	Tool     []string
	Progress io.Writer
}

// Build makes a new image. If it fails, only its logs are left.
func (s Store) Build(ctx context.Context, recipe Recipe) (err error) {
	if err := s.checkRecipe(&recipe); err != nil {
		return err
	}
	if s.Dir, err = filepath.Abs(s.Dir); err != nil {
		return err
	}
	work, err := s.newWorkspace()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, work.discard()) }()

	obj := filepath.Join(work.dir, "image")
	// The build's start is read from the clock that dates its files.
	started, err := work.lock.Stat()
	if err != nil {
		return err
	}
	scriptsDir := filepath.Join(work.dir, "scripts")
	builder, err := writeBuilderScripts(scriptsDir, recipe)
	if err != nil {
		return err
	}
	if err := s.runBuilder(ctx, work, scriptsDir, obj, recipe); err != nil {
		if ctx.Err() != nil {
			return fmt.Errorf("the build of %s was interrupted", recipe.Name)
		}
		return s.explainFailure(recipe.Name, obj, err)
	}
	if err := seal(obj, started.ModTime(), builder); err != nil {
		return err
	}
	if err := os.Rename(obj, s.directory(recipe.Name)); err != nil {
		return err
	}
	return errors.Join(state.Sync(s.Dir), os.RemoveAll(s.failedLogs(recipe.Name)))
}

// checkRecipe refuses what cannot be built, and makes the recipe's paths absolute.
func (s Store) checkRecipe(recipe *Recipe) (err error) {
	if err := checkName(recipe.Name); err != nil {
		return err
	}
	if _, err := os.Lstat(s.directory(recipe.Name)); err == nil {
		return fmt.Errorf("the image %s exists, and nodes may be running from it; choose another name, or `muster image remove %[1]s` first", recipe.Name)
	}
	if os.Geteuid() != 0 {
		return errors.New("building an image needs root, to give its files their owners")
	}
	if err := command.CheckProgram("bsdtar"); err != nil {
		return err
	}
	if err := recipe.makePathsAbsolute(); err != nil || recipe.Config == "" {
		return err
	}
	text, err := os.ReadFile(recipe.Config)
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(text, []byte("\ufeff")) || bytes.IndexByte(text, 0) >= 0:
		return fmt.Errorf("%s has a byte-order mark or is UTF-16, which sh cannot read; save it as plain UTF-8", recipe.Config)
	case bytes.IndexByte(text, '\r') >= 0:
		return fmt.Errorf("%s has carriage returns (Windows line endings), which sh cannot read; save it with Unix line endings", recipe.Config)
	}
	recipe.Config, err = filepath.Abs(recipe.Config)
	return err
}

// makePathsAbsolute is needed because the builder runs in the config's directory.
func (r *Recipe) makePathsAbsolute() (err error) {
	paths := []*string{&r.SetsDir, &r.Cache}
	if !repository.IsURL(r.Pkgbase) {
		paths = append(paths, &r.Pkgbase)
	}
	if r.Keys != repository.NoKeys {
		paths = append(paths, &r.Keys)
	}
	for _, path := range paths {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	return err
}

// writeBuilderScripts writes out the builder's scripts, and describes them as an input.
func writeBuilderScripts(scriptsDir string, recipe Recipe) (Input, error) {
	err := os.CopyFS(scriptsDir, scripts)
	for name, files := range recipe.Stages {
		err = errors.Join(err, os.CopyFS(filepath.Join(scriptsDir, "stages", name), files))
	}
	if err != nil {
		return Input{}, err
	}
	digest, err := digestDirectory(scriptsDir)
	if err != nil {
		return Input{}, err
	}
	tool := "#!/bin/sh\nexec " + shellescape.QuoteCommand(recipe.Tool) + " \"$@\"\n"
	return Input{Kind: "builder", Name: "muster", SHA256: digest}, os.WriteFile(filepath.Join(scriptsDir, "tool"), []byte(tool), 0o700)
}

// The builder sees no more of the environment than this, so that an image does
// not depend on who built it.
var inheritedVariables = []string{"PATH", "http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"}

func (s Store) runBuilder(ctx context.Context, work *workspace, scriptsDir, obj string, recipe Recipe) error {
	cmd := exec.CommandContext(ctx, "sh", filepath.Join(scriptsDir, "builder", "build.sh"), recipe.Name, obj, recipe.Config)
	cmd.Env = []string{
		"LC_ALL=C", "TZ=UTC", "HOME=" + work.dir,
		"MUSTER_TOOL=" + filepath.Join(scriptsDir, "tool"), "MUSTER_STAGES=" + filepath.Join(scriptsDir, "stages"),
		"NANO_SETS_DIR=" + recipe.SetsDir, "NANO_SETS_URL=" + recipe.SetsURL,
		"NANO_PKGBASE=" + recipe.Pkgbase, "MUSTER_PKGBASE_KEYS=" + recipe.Keys,
		cacheVariable + "=" + recipe.Cache, acceptedVariable + "=" + s.directory(acceptedDir),
		allowStaleVariable + "=" + strconv.FormatBool(recipe.AllowStale),
	}
	for _, name := range inheritedVariables {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.Stdout, cmd.Stderr = recipe.Progress, recipe.Progress
	cmd.ExtraFiles = []*os.File{work.lock}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Run(); err != nil {
		return err
	}
	if os.Remove(filepath.Join(obj, "finished")) != nil {
		return errors.New("the config called exit")
	}
	return nil
}

func (s Store) failedLogs(name string) string { return s.directory(".failed-" + name) }

func (s Store) explainFailure(name, obj string, cause error) error {
	// On a full disk the logs cannot say so.
	var disk syscall.Statfs_t
	if syscall.Statfs(obj, &disk) == nil && int64(disk.Bavail)*int64(disk.Bsize) < 1<<20 {
		return fmt.Errorf("the build of %s failed: the disk is full under %s", name, s.Dir)
	}
	report, err := os.ReadFile(filepath.Join(obj, "failed"))
	if err != nil {
		return fmt.Errorf("the build of %s stopped: %w", name, cause)
	}
	stage, lastWords, _ := strings.Cut(string(report), "\n")
	logs := s.failedLogs(name)
	return errors.Join(
		fmt.Errorf("the build of %s failed in %s (%w):\n%sits logs are in %s", name, stage, cause, lastWords, logs),
		os.RemoveAll(logs), os.Rename(filepath.Join(obj, "log"), logs))
}
