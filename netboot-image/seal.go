package image

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"muster/internal/state"
	"muster/netboot-image/world"
)

const (
	nameFile   = "/etc/muster-image"
	etcArchive = "/conf/etc.tar.gz"
)

// seal turns what the builder made in obj into an image of the store.
func seal(obj string, started time.Time, builder Input) error {
	w, err := world.Open(obj)
	if err != nil {
		return err
	}
	image := Image{Version: w.Version(), Built: time.Now().UTC().Truncate(time.Second)}
	// The archive is opened while links still cannot lead out of the image.
	root := filepath.Join(obj, "root")
	archive, err := os.Create(filepath.Join(root, etcArchive))
	if err != nil {
		return errors.Join(err, w.Close())
	}
	if err := errors.Join(w.RestoreLinks(), w.ForgetOmittedLibraries(), w.Close()); err != nil {
		return errors.Join(err, archive.Close())
	}
	if err := errors.Join(packEtc(root, archive), archive.Close(), resetTimes(root, started)); err != nil {
		return err
	}

	files, size, err := takeInventory(root)
	if err != nil {
		return err
	}
	image.Bytes, image.Digest = size, files.without(nameFile, etcArchive).digest()
	if image.Inputs, err = takeInputs(filepath.Join(obj, "inputs")); err != nil {
		return err
	}
	image.Inputs = append(image.Inputs, builder)
	record, err := json.MarshalIndent(image, "", "  ")
	return errors.Join(err,
		os.WriteFile(filepath.Join(obj, inventoryFile), files.text(), 0o644),
		os.WriteFile(filepath.Join(obj, recordFile), append(record, '\n'), 0o644),
		state.SyncTree(obj, time.Time{})) // or a power cut could leave a named image with empty files
}

// builtTime dates every file that a build wrote, so that two builds are alike.
var builtTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func resetTimes(root string, started time.Time) error {
	stamp := unix.NsecToTimespec(builtTime.UnixNano())
	return filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		if err != nil || info.ModTime().Before(started) {
			return err
		}
		return unix.UtimesNanoAt(unix.AT_FDCWD, file, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// packEtc writes the archive from which a node fills its /etc.
func packEtc(root string, archive *os.File) error {
	compressed := gzip.NewWriter(archive)
	out := tar.NewWriter(compressed)
	err := filepath.Walk(filepath.Join(root, "etc"), func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		target, _ := os.Readlink(file) // only links have one
		header, err := tar.FileInfoHeader(info, target)
		if err != nil {
			return err
		}
		if target != "" {
			header.Mode = 0o755 // Linux gives every link 0777, and FreeBSD does not
		}
		err = out.WriteHeader(&tar.Header{
			Format: tar.FormatGNU, Name: file[len(root)+1:], ModTime: builtTime, Typeflag: header.Typeflag,
			Linkname: target, Size: header.Size, Mode: header.Mode, Uid: header.Uid, Gid: header.Gid,
		})
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		content, err := os.ReadFile(file)
		if err == nil {
			_, err = out.Write(content)
		}
		return err
	})
	return errors.Join(err, out.Close(), compressed.Close(), archive.Chmod(0o644))
}

// takeInputs reads the builder's list of inputs, and deletes it.
func takeInputs(file string) ([]Input, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var inputs []Input
	for line := range strings.Lines(string(text)) {
		kind, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		name, sum, _ := strings.Cut(rest, "\t")
		inputs = append(inputs, Input{kind, name, sum})
	}
	return inputs, os.Remove(file)
}
