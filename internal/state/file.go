package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Format is the version of STATE and its files that this release writes. The first release wrote none: its files are
// the bare data, and are read as they are. Each takes the version when it is next written, so no step can be cut short.
const Format = 1

// ErrNewer is in the error for state that only a later muster understands.
var ErrNewer = errors.New("is from a later muster")

// File is a JSON file that is versioned, and replaced atomically.
type File struct {
	Path string
	Mode fs.FileMode // 0644 if zero
	// WithoutIt ends the sentence "or delete it, and ..."; see Damaged.
	WithoutIt string
}

// versioned is a File's text. No bare file has its first key, since no node's name has an underscore.
type versioned struct {
	Format int `json:"state_format"`
	Data   any `json:"data"`
}

// Read fills value, a pointer. A missing file is no error, and leaves value as it was.
// If value has a method Check() error, that finds the missing parts.
func (f File) Read(value any) (found bool, err error) {
	text, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var data json.RawMessage
	outer := versioned{Data: &data}
	_ = json.Unmarshal(text, &outer) // Decode names any fault
	if outer.Format > Format {
		return true, fmt.Errorf("%s %w: it has state format %d, and this muster reads format %d; install the later one", f.Path, ErrNewer, outer.Format, Format)
	} else if outer.Format > 0 {
		text = data
	}
	if err := Decode(text, value); err != nil {
		return true, Damaged(f.Path, err, f.WithoutIt)
	}
	return true, nil
}

// Write replaces the file, unless it holds value already. The caller holds the lock, and has read the file under it.
func (f File) Write(value any) error {
	text, err := json.Marshal(versioned{Format, value})
	if err != nil {
		return err
	}
	return ReplaceIfChanged(f.Path, append(text, '\n'), cmp.Or(f.Mode, 0o644))
}

// Remove deletes the file, if it is there.
func (f File) Remove() error {
	return RemoveFile(f.Path)
}

// RemoveFile deletes a file, if it is there, so that a power cut does not bring it back.
func RemoveFile(path string) error {
	if err := os.Remove(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return Sync(filepath.Dir(path))
}

// Dir is the directory that holds the file.
func (f File) Dir() string { return filepath.Dir(f.Path) }

// Lock makes the file's directory, and waits for its lock.
func (f File) Lock() (unlock func(), err error) { return MakeAndLockDir(f.Dir()) }

// ReplaceIfChanged is ReplaceFile, but leaves a file alone that holds data already.
func ReplaceIfChanged(path string, data []byte, mode fs.FileMode) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return ReplaceFile(path, data, mode)
}
