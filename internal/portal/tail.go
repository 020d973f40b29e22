package portal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	// partSize is the most that a page shows of a file.
	partSize = 64 << 10
	atEnd    = -1
)

// Part is what a page shows of a file.
type Part struct {
	Path     string
	Text     string
	Binary   bool
	At, Size int64
	// Following says that the part is the file's end, and moves with it.
	Following bool
	Version   string
}

// Earlier is where the part before this one starts.
func (p Part) Earlier() int64 { return max(p.At-partSize, 0) }

// Later is where the next part starts, or 0 if this is the last.
func (p Part) Later() int64 {
	if p.At+partSize >= p.Size {
		return 0
	}
	return p.At + partSize
}

func (p *Portal) readPart(path string, at int64) (Part, error) {
	file, info, err := p.roots.open(path)
	if err != nil {
		return Part{}, err
	}
	defer func() { _ = file.Close() }()
	shown := Part{Path: path, At: min(at, info.Size()), Size: info.Size(), Following: at < 0}
	shown.Version = fmt.Sprintf(`"%d-%d"`, info.Size(), info.ModTime().UnixNano())
	if shown.Following {
		shown.At = max(info.Size()-partSize, 0)
	}
	data := make([]byte, partSize+utf8.UTFMax)
	count, err := file.ReadAt(data, shown.At)
	if err != nil && !errors.Is(err, io.EOF) {
		return Part{}, err
	}
	// A character belongs to the part in which it starts.
	start, end := 0, min(count, partSize)
	for start < min(end, utf8.UTFMax-1) && !utf8.RuneStart(data[start]) {
		start++
	}
	for end < count && !utf8.RuneStart(data[end]) {
		end++
	}
	// Output has runs of NULs where two nodes appended at once, so only the file's first bytes tell.
	head := make([]byte, 512)
	count, _ = file.ReadAt(head, 0)
	if shown.Binary = bytes.IndexByte(bytes.TrimLeft(head[:count], "\x00"), 0) >= 0; !shown.Binary {
		shown.Text = asOnTerminal(string(data[start:end]))
	}
	return shown, nil
}

var terminalCodes = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]|\x00+")

// asOnTerminal drops colours, and all but the last state of a progress bar.
func asOnTerminal(text string) string {
	lines := strings.Split(terminalCodes.ReplaceAllString(strings.ToValidUTF8(text, "\ufffd"), ""), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return strings.Join(lines, "\n")
}

// sendTail gives the file's end to a page that follows it, unless the page has that already.
func (p *Portal) sendTail(w http.ResponseWriter, request *http.Request) error {
	shown, err := p.readPart(p.pathOf(request), atEnd)
	if err != nil {
		return err
	}
	w.Header().Set("ETag", shown.Version)
	if request.Header.Get("If-None-Match") == shown.Version {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	p.write(w, http.StatusOK, "part", shown)
	return nil
}
