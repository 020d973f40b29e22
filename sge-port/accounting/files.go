// Package accounting reads what qmaster has recorded of jobs: its accounting file, its log, and the list of submissions.
// Each may have been rotated and compressed. Any user can read them.
package accounting

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"muster/internal/platform"
)

// Paths names the current file of each kind.
type Paths struct{ Accounting, Submissions, Log string }

// PathsOn gives those of a head.
func PathsOn(head platform.Platform) Paths {
	return Paths{filepath.Join(head.SGECommon, "accounting"), filepath.Join(head.SGECommon, "submissions"), platform.QmasterLog}
}

// Here gives this machine's. On a login node they are links into what it mounts from the head.
func Here() Paths { return PathsOn(platform.This()) }

// File is one of a series that rotation has made.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
}

// Series lists the file and its rotated copies, such as NAME.0.gz and NAME-20270101, the newest first.
func Series(path string) ([]File, error) {
	if target, err := os.Readlink(path); err == nil && filepath.IsAbs(target) {
		path = target
	}
	entries, err := os.ReadDir(filepath.Dir(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []File
	for _, entry := range entries {
		suffix, isCopy := strings.CutPrefix(entry.Name(), filepath.Base(path))
		if !isCopy || suffix != "" && !strings.ContainsAny(suffix[:1], ".-_") {
			continue
		}
		if info, err := os.Stat(path + suffix); err == nil && info.Mode().IsRegular() {
			files = append(files, File{path + suffix, info.Size(), info.ModTime()})
		}
	}
	// A copy that was compressed just now is still older than the current file, whose name is the shortest.
	isOld := func(file File) int { return min(len(file.Path)-len(path), 1) }
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Or(isOld(a)-isOld(b), b.Modified.Compare(a.Modified)) })
	return files, err
}

var decompressors = map[string]func(io.Reader) (io.Reader, error){
	".gz":  func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	".bz2": func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil },
	".xz":  func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) },
	".zst": func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
}

const (
	// longestLine is far more than qmaster writes. Of a longer one, only the end is read.
	longestLine = 64 << 10
	sectionSize = 1 << 20
)

// eachLine visits the lines that start within the reader's first limit bytes. The visitor must not keep them.
func eachLine(lines *bufio.Reader, limit int64, visit func(line []byte)) error {
	for limit > 0 {
		line, err := lines.ReadSlice('\n')
		limit -= int64(len(line))
		for err == bufio.ErrBufferFull {
			before := slices.Clone(line[len(line)-longestLine:])
			line, err = lines.ReadSlice('\n')
			limit -= int64(len(line))
			line = append(before, line...)
		}
		if len(line) > 0 {
			visit(bytes.TrimRight(line, " \t\r\n"))
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (f File) read(read func(*os.File) error) error {
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := read(file); err != nil {
		return fmt.Errorf("%s is damaged, and was read only in part: %w", f.Path, err)
	}
	return nil
}

// forward visits every line in order.
func (f File) forward(visit func(line []byte)) error {
	return f.read(func(file *os.File) (err error) {
		var text io.Reader = file
		if decompress := decompressors[filepath.Ext(f.Path)]; decompress != nil {
			if text, err = decompress(bufio.NewReader(file)); err != nil {
				return err
			}
		}
		return eachLine(bufio.NewReaderSize(text, longestLine), math.MaxInt64, visit)
	})
}

// search reads a series from its end, so that a recent job costs little however long the history is.
// It goes a section at a time, and stops once enough says so of a section's last line. A compressed file is one section.
func search(path string, visit func(line []byte), enough func(last []byte) bool) error {
	files, err := Series(path)
	var last []byte
	remember := func(line []byte) {
		last = append(last[:0], line...)
		visit(line)
	}
	done := false
	for _, f := range files {
		if done {
			break
		}
		if decompressors[filepath.Ext(f.Path)] != nil {
			err = errors.Join(err, f.forward(remember))
			done = enough(last)
			continue
		}
		err = errors.Join(err, f.read(func(file *os.File) error {
			lines := bufio.NewReaderSize(nil, longestLine)
			for end := f.Size; end > 0 && !done; end -= sectionSize {
				// The line that holds the byte before the section belongs to an earlier one.
				start := max(end-sectionSize-1, -1)
				lines.Reset(io.NewSectionReader(file, max(start, 0), f.Size))
				limit := end
				if start >= 0 {
					limit -= start + skipLine(lines)
				}
				if err := eachLine(lines, limit, remember); err != nil {
					return err
				}
				done = enough(last)
			}
			return nil
		}))
	}
	return err
}

func skipLine(lines *bufio.Reader) (length int64) {
	for {
		part, err := lines.ReadSlice('\n')
		if length += int64(len(part)); err != bufio.ErrBufferFull {
			return length
		}
	}
}

// Missing explains an accounting file that is not there.
func Missing(path string) error {
	return fmt.Errorf("%s does not exist, so no job has ended yet, or this is a login node that does not mount the head's records", path)
}
