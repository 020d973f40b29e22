package portal

import (
	"archive/zip"
	"compress/flate"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// leftOutName is the file in an archive that names what is not in it.
const leftOutName = "NOT-IN-THIS-ARCHIVE.txt"

// sendArchive streams a directory as a zip file, which every desktop and phone opens.
func (p *Portal) sendArchive(w http.ResponseWriter, request *http.Request) error {
	path := p.pathOf(request)
	dir, err := p.roots.openDir(path)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	top := strings.Trim(filepath.Base(path), "/")
	attach(w, top+".zip", "application/zip")
	a := archive{Writer: zip.NewWriter(w), dir: dir, top: top}
	a.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.BestSpeed) })
	if a.add(".") != nil || a.finish() != nil {
		panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
	}
	return nil
}

type archive struct {
	*zip.Writer
	dir     *os.Root
	top     string
	leftOut []string
}

// add stores a link as a link. It fails only if the archive is spoiled.
func (a *archive) add(name string) error {
	info, err := a.dir.Lstat(name)
	if err != nil {
		return a.leaveOut(err)
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		return a.addDirectory(name, info)
	case fs.ModeSymlink:
		target, err := a.dir.Readlink(name)
		if err != nil {
			return a.leaveOut(err)
		}
		return a.store(name, info, strings.NewReader(target))
	}
	file, info, err := openRegular(a.dir, name)
	if err != nil {
		return a.leaveOut(err)
	}
	defer func() { _ = file.Close() }()
	return a.store(name, info, io.LimitReader(file, info.Size())) // it may still grow
}

// addDirectory does not use fs.WalkDir, which refuses names that are not UTF-8.
func (a *archive) addDirectory(name string, info fs.FileInfo) error {
	dir, err := a.dir.Open(name + "/.")
	if err != nil {
		return a.leaveOut(err)
	}
	names, err := dir.Readdirnames(0)
	_ = dir.Close()
	if err != nil {
		return a.leaveOut(err)
	}
	err = a.store(name, info, strings.NewReader(""))
	for i := 0; i < len(names) && err == nil; i++ {
		err = a.add(filepath.Join(name, names[i]))
	}
	return err
}

func (a *archive) store(name string, info fs.FileInfo, content io.Reader) error {
	header, err := zip.FileInfoHeader(info)
	if err != nil {
		return err
	}
	// Windows takes a backslash for a separator, so ..\x would land outside the folder.
	header.Name, header.Method = strings.ReplaceAll(filepath.Join(a.top, name), `\`, "_"), zip.Deflate
	if info.IsDir() {
		header.Name += "/"
	}
	out, err := a.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(out, content)
	}
	return err
}

func (a *archive) leaveOut(reason error) error {
	a.leftOut = append(a.leftOut, plainError(reason)+"\n")
	return nil
}

func (a *archive) finish() error {
	if len(a.leftOut) > 0 {
		out, err := a.Create(filepath.Join(a.top, leftOutName))
		if err != nil {
			return err
		}
		if _, err := io.WriteString(out, strings.Join(a.leftOut, "")); err != nil {
			return err
		}
	}
	return a.Close()
}
