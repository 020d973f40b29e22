package portal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"muster/internal/portal/form"
	"muster/internal/webbase"
)

// planScript finds the user's own script, and gives its text.
func (p *Portal) planScript(job *plan, d *draft, values form.Values) string {
	raw, path := []byte(d.values[scriptInput]), values[scriptFileInput]
	if uploads := d.files[scriptFileInput]; len(uploads) > 0 {
		path, job.script = filepath.Join(d.dir, uploads[0]), uploads[0]
	} else if path != "" {
		job.script, job.dir, job.isNew = path, filepath.Dir(path), false
	}
	job.name, job.arguments, job.scriptInput = filepath.Base(job.script), strings.Fields(values[argumentsInput]), scriptInput
	var err error
	switch typed := len(bytes.TrimSpace(raw)) > 0; {
	case d.faults[scriptFileInput] != "":
		return ""
	case typed && path != "":
		err = errors.New("there is both a typed script and a file; take one of them out")
	case path != "":
		job.scriptInput = scriptFileInput
		raw, err = p.readScript(path)
	case !typed:
		err = errors.New("type a script here, or give its file below")
	}
	var text string
	if err == nil {
		text, err = cleanScript(raw)
	}
	if err != nil {
		d.fault(job.scriptInput, "%s", plainError(err))
	}
	// A script on the cluster is never changed. qsub gets a copy of one that would not run as it is.
	if job.isNew || text != string(raw) {
		job.extra[filepath.Base(job.script)] = text
	}
	return text
}

func (p *Portal) readScript(path string) ([]byte, error) {
	file, _, err := p.roots.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxScript+1))
}

// cleanScript undoes what a browser or Windows does to a script: CRLF, a byte order mark, UTF-16.
func cleanScript(raw []byte) (string, error) {
	if len(raw) > maxScript {
		return "", fmt.Errorf("a script may have at most %s", webbase.BinarySize(maxScript))
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	// A pasted script often starts with an empty line, which would hide its #! line.
	text := strings.TrimLeft(strings.ReplaceAll(string(decoded), "\r\n", "\n"), " \t\n")
	switch {
	case err != nil || strings.Contains(text, "\x00"):
		return "", errors.New("this is a program or data, not a script; write a script that runs it")
	case text == "":
		return "", errors.New("the script is empty")
	}
	return strings.TrimSuffix(text, "\n") + "\n", nil
}

// ownOptions gives each word of the script's #$ lines that starts with a dash, with the word after it.
func ownOptions(script string) map[string]string {
	options := map[string]string{}
	for line := range strings.Lines(script) {
		if rest, isOption := strings.CutPrefix(line, "#$"); isOption {
			rest, _, _ = strings.Cut(rest, "#")
			words := strings.Fields(rest)
			for i := 1; i < len(words); i++ {
				if strings.HasPrefix(words[i-1], "-") {
					options[words[i-1]] = strings.Trim(words[i], `"'`)
				}
			}
		}
	}
	return options
}
