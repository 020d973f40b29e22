package portal

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"muster/internal/portal/form"
	"muster/internal/webbase"
)

const (
	maxScript = 1 << 20
	maxFiles  = 1000
	// pastLimit is how much more of a form is read, and thrown away, for the sake of the fields behind a refused file.
	pastLimit = 256 << 20
	// draftLife is how long the uploads of a refused form are kept.
	draftLife = 24 * time.Hour
	// inputsInput takes the files that belong to no field.
	inputsInput = "inputs"
	// keepPrefix starts the name of a checkbox for a file that was uploaded before.
	keepPrefix = "keep-"
)

// draft is a form as it was sent. Its files are in a hidden directory until they are whole and wanted.
type draft struct {
	dir    string
	begun  time.Time
	values form.Values
	files  map[string][]string // names in dir, by input
	keep   map[string][]string // names in the directory values["from"], by input
	faults form.Faults
}

func (p *Portal) draftsDir() string { return filepath.Join(p.jobsDir(), ".portal", "drafts") }

func (p *Portal) removeOldDrafts() {
	drafts, _ := os.ReadDir(p.draftsDir())
	for _, old := range drafts {
		if info, err := old.Info(); err == nil && time.Since(info.ModTime()) > draftLife {
			_ = os.RemoveAll(filepath.Join(p.draftsDir(), old.Name()))
		}
	}
}

func (d *draft) remove() { _ = os.RemoveAll(d.dir) }

// fault keeps an input's first fault.
func (d *draft) fault(input, format string, args ...any) {
	d.faults[input] = cmp.Or(d.faults[input], fmt.Sprintf(format, args...))
}

// receive streams a form's files to disk. After an error nothing is left; otherwise the caller owns the draft's directory.
func (p *Portal) receive(w http.ResponseWriter, request *http.Request) (*draft, error) {
	request.Body = http.MaxBytesReader(w, request.Body, p.UploadLimit+pastLimit)
	parts, err := request.MultipartReader()
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the form must be sent as multipart/form-data")
	}
	p.removeOldDrafts()
	d := &draft{
		dir: filepath.Join(p.draftsDir(), rand.Text()), begun: time.Now(),
		values: form.Values{}, files: map[string][]string{}, keep: map[string][]string{}, faults: form.Faults{},
	}
	space, text := p.UploadLimit, int64(4*maxScript)
	for count := 0; ; count++ {
		part, err := parts.NextPart()
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		switch {
		case err == io.EOF: // a wrapped one means that the form broke off
			return d, nil
		case tooLarge && len(d.faults) > 0:
			return d, nil
		case err != nil:
		case count > 3*maxFiles:
			err = fmt.Errorf("it has more than the limit of %d files", maxFiles)
		case part.FileName() == "":
			err = d.readValue(part, &text)
		default:
			if err := d.readFile(part, &space); errors.Is(err, errOverLimit) {
				d.fault(part.FormName(), "with %q the uploads pass their limit of %s; copy large files with scp or rsync", part.FileName(), webbase.BinarySize(p.UploadLimit))
			} else if err != nil {
				d.fault(part.FormName(), "%q was not saved: %v", part.FileName(), reason(err))
			}
		}
		if err != nil {
			d.remove()
			return nil, refuse(http.StatusBadRequest, "the form did not arrive whole: %w", err)
		}
	}
}

// reason leaves out the path of a hidden file.
func reason(err error) error { return cmp.Or(errors.Unwrap(err), err) }

func (d *draft) readValue(part *multipart.Part, space *int64) error {
	data, err := io.ReadAll(io.LimitReader(part, *space+1))
	if *space -= int64(len(data)); *space < 0 {
		return fmt.Errorf("%s is far over the limit of %s", part.FormName(), webbase.BinarySize(maxScript))
	}
	if input, isKept := strings.CutPrefix(part.FormName(), keepPrefix); isKept {
		d.keep[input] = append(d.keep[input], string(data))
	} else {
		// Browsers send each line break as CRLF.
		d.values[part.FormName()] = strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	return err
}

var errOverLimit = errors.New("over the limit")

func checkFileName(name string) error {
	if !filepath.IsLocal(name) || name == "." || strings.ContainsFunc(name, func(r rune) bool { return r == '/' || unicode.IsControl(r) }) {
		return errors.New("a file cannot have that name")
	}
	return nil
}

func (d *draft) readFile(part *multipart.Part, space *int64) error {
	name := part.FileName()
	if err := checkFileName(name); err != nil {
		return err
	}
	if d.count() >= maxFiles {
		return fmt.Errorf("one form takes at most %d files", maxFiles)
	}
	// A browser does not send a file's mode, and a program is of no use without its x bit.
	content, mode := bufio.NewReaderSize(part, 256<<10), fs.FileMode(0o666)
	if start, _ := content.Peek(4); bytes.HasPrefix(start, []byte("#!")) || string(start) == "\x7fELF" {
		mode = 0o777
	}
	written, err := d.write(name, mode, io.LimitReader(content, *space+1))
	if errors.Is(err, fs.ErrExist) {
		return errors.New("another file has the same name")
	}
	if err == nil && written > *space {
		err = errors.Join(errOverLimit, os.Remove(filepath.Join(d.dir, name)))
	}
	if err == nil {
		*space -= written
		d.files[part.FormName()] = append(d.files[part.FormName()], name)
	}
	return err
}

func (d *draft) count() (files int) {
	for _, names := range d.files {
		files += len(names)
	}
	return files
}

// open makes the draft's directory if this is its first file.
func (d *draft) open() (*os.Root, error) {
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(d.dir)
}

func (d *draft) write(name string, mode fs.FileMode, content io.Reader) (int64, error) {
	dir, err := d.open()
	if err != nil {
		return 0, err
	}
	defer func() { _ = dir.Close() }()
	return writeNew(dir, name, mode, content)
}

// writeNew writes a file that is not there yet, and leaves none if it fails.
func writeNew(dir *os.Root, name string, mode fs.FileMode, content io.Reader) (int64, error) {
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return 0, err
	}
	written, err := io.Copy(file, content)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		_ = dir.Remove(name)
	}
	return written, err
}

// takeKept brings in the files that a refused form or an earlier job had. A new upload of the same name wins.
func (p *Portal) takeKept(d *draft) {
	for input, names := range d.keep {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(d.dir, name)); err == nil {
				continue
			}
			err := checkFileName(name)
			if err == nil {
				err = p.copyKept(d, filepath.Join(d.values["from"], name))
			}
			if err != nil {
				d.fault(input, "%q is no longer at hand (%v); upload it again", name, reason(err))
			} else {
				d.files[input] = append(d.files[input], name)
			}
		}
	}
}

// copyKept gives a job that is run again a copy, since it may change its input.
func (p *Portal) copyKept(d *draft, path string) error {
	file, info, err := p.roots.open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if p.isDraft(filepath.Dir(path)) && os.MkdirAll(d.dir, 0o700) == nil && os.Link(path, filepath.Join(d.dir, filepath.Base(path))) == nil {
		return nil
	}
	_, err = d.write(filepath.Base(path), info.Mode().Perm(), file)
	return err
}

func (p *Portal) isDraft(dir string) bool { return filepath.Dir(filepath.Clean(dir)) == p.draftsDir() }

// place puts the draft's files of these names into a directory: all of them or, short of a failed rename, none.
func (p *Portal) place(d *draft, names []string, path string, replace bool) error {
	dir, err := p.roots.openDir(path)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	for _, name := range names {
		if info, err := dir.Lstat(name); err == nil && (!replace || info.IsDir()) {
			return fmt.Errorf("%s has a %q already", p.short(path), name)
		}
	}
	var hidden []string
	defer func() {
		for _, name := range hidden {
			_ = dir.Remove(name)
		}
	}()
	for _, name := range names {
		hidden = append(hidden, ".upload-"+rand.Text())
		if err := linkOrCopy(filepath.Join(d.dir, name), dir, hidden[len(hidden)-1]); err != nil {
			return fmt.Errorf("%q was not saved: %w", name, reason(err))
		}
	}
	for i, name := range names {
		if err := dir.Rename(hidden[i], name); err != nil {
			return err
		}
	}
	return nil
}

func linkOrCopy(from string, dir *os.Root, name string) error {
	if os.Link(from, filepath.Join(dir.Name(), name)) == nil {
		return nil
	}
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err == nil {
		_, err = writeNew(dir, name, info.Mode().Perm(), file)
	}
	return err
}

func (p *Portal) uploadToDirectory(w http.ResponseWriter, request *http.Request) error {
	d, err := p.receive(w, request)
	if err != nil {
		return err
	}
	defer d.remove()
	path, names := p.pathOf(request), d.files[inputsInput]
	if len(names) == 0 {
		d.fault(inputsInput, "choose a file first")
	}
	if len(d.faults) == 0 {
		if err := p.place(d, names, path, d.values["replace"] != ""); err != nil {
			d.fault(inputsInput, "%s", plainError(err))
		}
	}
	if len(d.faults) > 0 {
		return p.showDirectory(w, request, http.StatusUnprocessableEntity, "nothing was uploaded: "+d.faults[inputsInput])
	}
	http.Redirect(w, request, p.link("files", "path", path), http.StatusSeeOther)
	return nil
}
