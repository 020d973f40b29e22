package state

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// location is layout.json. Its paths are absolute, or one of the words below, which hold wherever STATE is.
type location struct {
	Private  string `json:"private"`
	Leftover string `json:"leftover,omitempty"`
}

const (
	insideState = "inside"
	besideState = "beside"
)

// Check finds a path that is none.
func (l location) Check() error {
	for _, path := range []string{l.Private, cmp.Or(l.Leftover, insideState)} {
		if path != insideState && path != besideState && !filepath.IsAbs(path) {
			return fmt.Errorf("%q is no place for secrets", path)
		}
	}
	return nil
}

func (l Layout) places() map[string]string {
	return map[string]string{insideState: l.Dir, besideState: strings.TrimSuffix(l.Dir, ".state") + ".private"}
}

// Open finds the layout of the STATE in dir, and refuses one from a later muster. It changes nothing, and any user may call it.
// private is where the site wants its secrets, if it says.
func Open(dir, private string) (Layout, error) {
	l := Layout{Dir: dir}
	if private != "" && (Within(private, dir) || Within(dir, private)) {
		return l, fmt.Errorf("head.private %s must lie apart from the state directory %s", private, dir)
	}
	var at location
	found, err := l.layoutFile().Read(&at)
	if errors.Is(err, ErrDamaged) { // no command runs without it, not even a restore
		return l, fmt.Errorf("%s %w: delete it, and muster finds the secrets by way of %s", l.layoutFile().Path, ErrDamaged, l.SecretsLink())
	} else if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.ENOTDIR) {
		return l, err
	} else if !found {
		at.Private = l.guessPrivate(private)
	}
	l.Private, l.leftover = cmp.Or(l.places()[at.Private], at.Private), cmp.Or(l.places()[at.Leftover], at.Leftover)
	l.wantedPrivate = cmp.Or(private, l.Private)
	return l, nil
}

// guessPrivate is for a STATE with no layout.json: one from the first release, a new one, or one that has lost the file.
func (l Layout) guessPrivate(wanted string) string {
	secrets := l.SecretsLink()
	if target, err := os.Readlink(secrets); err == nil && !filepath.IsAbs(target) && filepath.Base(target) == secretsDir {
		return filepath.Join(l.realDir(), filepath.Dir(target))
	}
	for _, sign := range []string{secrets, l.KnownHosts()} {
		if _, err := os.Lstat(sign); err == nil {
			return insideState
		}
	}
	return cmp.Or(wanted, besideState)
}

// realDir is where a relative link in Dir starts from.
func (l Layout) realDir() string {
	dir, _ := filepath.EvalSymlinks(l.Dir)
	return cmp.Or(dir, l.Dir)
}

// Prepare gives STATE its version, records where the secrets are, and links STATE/secrets to them,
// for scripts that know that path. The caller holds the lock on Dir.
func (l Layout) Prepare() error {
	if _, err := os.Stat(l.layoutFile().Path); err != nil && l.Private != l.Dir {
		if err := checkOnlyOurs(l.Private); err != nil {
			return err
		}
	}
	word := func(path string) string {
		for word, place := range l.places() {
			if place == path {
				return word
			}
		}
		return path
	}
	if err := l.layoutFile().Write(location{word(l.Private), word(l.leftover)}); err != nil {
		return err
	}
	if l.Private == l.Dir {
		return nil
	}
	if err := makeIgnored(l.Private, 0o755); err != nil || l.leftover == l.Dir {
		return err
	}
	// The link is relative, so that it holds in a copy that is restored elsewhere.
	link := l.SecretsLink()
	target, err := filepath.Rel(l.realDir(), l.Secrets())
	if err != nil {
		return err
	}
	if info, err := os.Lstat(link); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a directory, but this site keeps its secrets in %s: move there what should be kept, and delete it", link, l.Secrets())
	} else if old, _ := os.Readlink(link); old == target {
		return nil
	}
	return renameio.Symlink(target, link)
}

// checkOnlyOurs refuses a directory that has another use, since apply sets its mode and deletes files in it.
func checkOnlyOurs(dir string) error {
	entries, _ := os.ReadDir(dir) // it need not exist
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && !slices.Contains(privateDirs, name) && name != "lost+found" {
			return fmt.Errorf("%s cannot hold the secrets, since it has %s: set head.private to a directory of their own", dir, name)
		}
	}
	return nil
}

// PendingMove gives the directory to which the secrets are yet to be moved, if there is one.
func (l Layout) PendingMove() string {
	if l.wantedPrivate == l.Private && l.leftover == "" {
		return ""
	}
	return l.wantedPrivate
}

// MoveSecrets moves Private to where the site wants it. It copies, switches layout.json, and only then deletes,
// so after a kill the secrets are whole in the place that layout.json names. The caller holds the lock on Dir.
func (l Layout) MoveSecrets() (Layout, error) {
	l, err := l.deleteLeftover()
	if err != nil || l.wantedPrivate == l.Private {
		return l, err
	}
	if unlock, err := LockDir(l.BMCPasswords()); err == nil { // there may be none
		defer unlock()
	}
	moved := Layout{Dir: l.Dir, Private: l.wantedPrivate, wantedPrivate: l.wantedPrivate, leftover: l.Private}
	if err := cmp.Or(checkOnlyOurs(moved.Private), l.checkNoOtherSecrets(moved)); err != nil {
		return l, err
	}
	if err := errors.Join(copyTree(l.Secrets(), moved.Secrets()), copyTree(l.Originals(), moved.Originals()), copyTree(l.Undo(), moved.Undo())); err != nil {
		return l, err
	}
	if err := moved.Prepare(); err != nil {
		return l, err
	}
	return moved.deleteLeftover()
}

func (l Layout) checkNoOtherSecrets(target Layout) error {
	if SameFile(l.Private, target.Private) {
		return fmt.Errorf("head.private %s is only another name for %s, where the secrets are", target.Private, l.Private)
	}
	// The store only grows, so the copy that a killed move left is the start of it.
	ours, err := os.ReadFile(l.SecretStore())
	if theirs, _ := os.ReadFile(target.SecretStore()); err == nil && !bytes.HasPrefix(ours, theirs) {
		return fmt.Errorf("head.private %s holds other secrets than this site's, which are in %s", target.Private, l.Secrets())
	}
	return nil
}

func (l Layout) deleteLeftover() (Layout, error) {
	if l.leftover == "" {
		return l, nil
	}
	for _, name := range privateDirs {
		if err := os.RemoveAll(filepath.Join(l.leftover, name)); err != nil {
			return l, err
		}
	}
	l.leftover = ""
	return l, l.Prepare()
}

// copyTree keeps modes, and syncs each file. A source that is not there is empty.
func copyTree(from, to string) error {
	if _, err := os.Stat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(from), ".", func(name string, _ fs.DirEntry, err error) error {
		info, errInfo := os.Stat(filepath.Join(from, name))
		if err := cmp.Or(err, errInfo); err != nil {
			return err
		} else if info.IsDir() {
			return os.MkdirAll(filepath.Join(to, name), info.Mode().Perm())
		}
		data, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		return ReplaceFile(filepath.Join(to, name), data, info.Mode().Perm())
	})
}

// MakeHistory makes History and Undo. A draft's STATE may have nothing else.
func (l Layout) MakeHistory() error {
	if err := makeIgnored(l.History(), 0o755); err != nil {
		return err
	}
	return makeIgnored(l.Undo(), 0o700)
}

// makeIgnored makes a directory that git passes over, since it may lie beside a site in a repository.
func makeIgnored(dir string, mode fs.FileMode) error {
	if err := cmp.Or(os.MkdirAll(filepath.Dir(dir), 0o755), os.MkdirAll(dir, mode)); err != nil {
		return err
	}
	return ReplaceIfChanged(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o644)
}
