package racks

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the most that muster reads of a site file or an import.
const MaxFileSize = 32 << 20

// ReadText reads a user's file: UTF-8, or UTF-16 with a byte order mark.
// It refuses a cluster.toml that would cost too much to decode.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(min(info.Size(), MaxFileSize)))
	}
	// Decoding can triple the size, so both sides have the limit.
	raw := &io.LimitedReader{R: file, N: MaxFileSize + 1}
	decoded := transform.NewReader(raw, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	if _, err := io.Copy(&text, io.LimitReader(decoded, MaxFileSize+1)); err != nil {
		return "", err
	}
	if raw.N == 0 {
		return "", fmt.Errorf("%s: larger than the limit of %d MiB", path, MaxFileSize>>20)
	}
	if text.Len() > MaxFileSize {
		return "", fmt.Errorf("%s: larger than the limit of %d MiB once it is read as UTF-8", path, MaxFileSize>>20)
	}
	if filepath.Base(path) == SettingsFile {
		err = checkSettingsLimits(path, text.String())
	}
	return text.String(), err
}

// CheckLines refuses a text with more than most lines, or with one of more than longest bytes.
func CheckLines(source, text string, most, longest int) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if number > most {
			return fmt.Errorf("%s:%d: more than the limit of %d lines", source, number, most)
		}
		if len(strings.TrimSuffix(line, "\n")) > longest {
			return fmt.Errorf("%s:%d: the line is longer than the limit of %d bytes", source, number, longest)
		}
	}
	return nil
}

// LineAt gives the number of the line that holds a text's byte.
func LineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
