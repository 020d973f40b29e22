package vuxml

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"muster/internal/command"
)

// The limits are several times the real file, and bound the memory that a bad one can take.
const (
	MaxBytes    = 64 << 20 // packed or not
	maxElements = 2_000_000
	maxDepth    = 100
)

var errTooLarge = fmt.Errorf("it is over the limit of %d MB", MaxBytes>>20)

// Unpack reads the text of a file that is plain, or packed with xz.
func Unpack(file io.Reader) ([]byte, error) {
	data, err := readLimited(file)
	if err != nil || !bytes.HasPrefix(data, []byte("\xfd7zXZ\x00")) {
		return data, err
	}
	var complaint strings.Builder
	bsdcat := exec.Command("bsdcat")
	bsdcat.Stdin, bsdcat.Stderr = bytes.NewReader(data), &complaint
	stream, err := bsdcat.StdoutPipe()
	if err = cmp.Or(err, bsdcat.Start()); err != nil {
		return nil, cmp.Or(command.CheckProgram("bsdcat"), err)
	}
	text, err := readLimited(stream)
	if err != nil {
		_ = bsdcat.Process.Kill()
	}
	if waitErr := bsdcat.Wait(); err == nil && waitErr != nil {
		return nil, fmt.Errorf("its xz data is damaged or cut short (%s)", cmp.Or(strings.TrimSpace(complaint.String()), waitErr.Error()))
	}
	return text, err
}

func readLimited(from io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	return data, err
}

// Parse accepts only a whole VuXML document, since a part of one would hide holes.
func Parse(text []byte) (Database, error) {
	var database Database
	source := &boundedTokens{decoder: xml.NewDecoder(bytes.NewReader(text))}
	decoder := xml.NewTokenDecoder(source)
	root, err := nextElement(decoder)
	if err == io.EOF {
		return database, errors.New("it is not VuXML: it has no XML element")
	} else if err != nil {
		return database, fmt.Errorf("it is not VuXML: %w", err)
	} else if root.Name.Local != "vuxml" {
		return database, fmt.Errorf("it is not VuXML: it starts with <%.40s>, not <vuxml>", root.Name.Local)
	}
	if err := decoder.DecodeElement(&database, &root); err != nil {
		return Database{}, fmt.Errorf("it is damaged or cut short: %w", err)
	}
	if _, err := nextElement(decoder); err != io.EOF {
		line, _ := source.decoder.InputPos()
		return Database{}, fmt.Errorf("it goes on after </vuxml>, on line %d", line)
	}
	for i, entry := range database.Entries {
		if entry.ID == "" {
			return Database{}, fmt.Errorf("entry %d has no vid", i+1)
		}
	}
	return database, nil
}

func nextElement(decoder *xml.Decoder) (xml.StartElement, error) {
	for {
		token, err := decoder.Token()
		if start, isStart := token.(xml.StartElement); isStart || err != nil {
			return start, err
		}
	}
}

type boundedTokens struct {
	decoder         *xml.Decoder
	elements, depth int
}

func (b *boundedTokens) Token() (xml.Token, error) {
	token, err := b.decoder.Token()
	switch token.(type) {
	case xml.StartElement:
		b.elements++
		b.depth++
	case xml.EndElement:
		b.depth--
	}
	if b.elements > maxElements || b.depth > maxDepth {
		line, _ := b.decoder.InputPos()
		return nil, fmt.Errorf("line %d passes the limit of %d elements, nested %d deep", line, maxElements, maxDepth)
	}
	return token, err
}
