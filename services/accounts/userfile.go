package accounts

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"muster/racks"
)

// The limits of a file of users. A site's own is on the keys of cluster.toml.
const (
	maxUserLines    = 100_000
	maxUserLineSize = 64 << 10
	maxUserRows     = 20_000
	maxShownFaults  = 200
)

// UserFile is a list of users as a file gave it. It holds no password, and neither do its messages.
type UserFile struct {
	Source string
	// Notes say what became of each column, and of each line that is no user.
	Notes  []string
	rows   []userRow
	faults []lineFault
}

type userRow struct {
	line   int
	name   string
	uid    int // 0 if the file has none
	change Change
}

type lineFault struct {
	line int
	err  error
}

var (
	// passwordHash matches crypt(3)'s modern forms and LDAP's, anywhere in a text.
	passwordHash = regexp.MustCompile(`\$[0-9a-z]{1,6}\$|\{[A-Z0-9]{3,8}\}\S{8}`)
	passwdLine   = regexp.MustCompile(`^[^:,;\t|#"]+:[^:]*:[^:]*:[^:]*:[^:]*:`)
)

// ReadUserFile reads CSV with a header, or the lines of a passwd or master.passwd file. columns gives the meaning of
// headings that it would not know. A fault in one line is kept for Import, which names all at once.
func ReadUserFile(path string, columns map[string]string, zone *time.Location) (*UserFile, error) {
	text, err := racks.ReadText(path)
	if err != nil {
		return nil, err
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s is not text: save it as CSV in UTF-8", path)
	} else if err := racks.CheckLines(path, text, maxUserLines, maxUserLineSize); err != nil {
		return nil, err
	}
	file, lines := &UserFile{Source: path}, strings.Split(text, "\n")
	found, err := file.readCSV(lines, columns)
	switch {
	case err != nil || found:
	case slices.ContainsFunc(lines, passwdLine.MatchString) && len(columns) == 0:
		file.readPasswd(lines, zone)
	default:
		err = errors.New(`neither passwd lines nor CSV with a header that has a "name" column; --column THEIRS=name picks one`)
	}
	if err == nil && len(file.rows)+len(file.faults) > maxUserRows {
		err = fmt.Errorf("more than the limit of %d users", maxUserRows)
	} else if err == nil && len(file.rows)+len(file.faults) == 0 {
		err = errors.New("it lists no user")
	}
	if err != nil {
		return file, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func (f *UserFile) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

func (f *UserFile) addFault(line int, err error) {
	if err != nil {
		f.faults = append(f.faults, lineFault{line, err})
	}
}

// err names the bad lines, in order.
func (f *UserFile) err() error {
	if len(f.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(f.faults, func(a, b lineFault) int { return a.line - b.line })
	var text strings.Builder
	for _, fault := range f.faults[:min(len(f.faults), maxShownFaults)] {
		fmt.Fprintf(&text, "%s:%d: %v\n", f.Source, fault.line, fault.err)
	}
	if len(f.faults) > maxShownFaults {
		fmt.Fprintf(&text, "and %d more faults\n", len(f.faults)-maxShownFaults)
	}
	return errors.New(text.String() + "nothing was imported")
}
