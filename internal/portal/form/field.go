package form

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// The types of field.
const (
	Text     = "text"
	Lines    = "lines"
	Integer  = "integer"
	Number   = "number"
	Choice   = "choice"
	Checkbox = "checkbox"
	File     = "file"
)

var types = []string{Text, Lines, Integer, Number, Choice, Checkbox, File}

// maxValue keeps a field well within what the kernel allows a variable of the environment.
const maxValue = 32 << 10

// Field is a [[field]] table.
type Field struct {
	Name     string   `toml:"name" json:"name,omitempty"`
	Label    string   `toml:"label" json:"label,omitempty"`
	Help     string   `toml:"help" json:"help,omitempty"`
	Type     string   `toml:"type" json:"type,omitempty"`
	Default  any      `toml:"default" json:"default,omitempty"`
	Required bool     `toml:"required" json:"required,omitempty"`
	Choices  []string `toml:"choices" json:"choices,omitempty"`
	Min      *float64 `toml:"min" json:"min,omitempty"`
	Max      *float64 `toml:"max" json:"max,omitempty"`
}

// Values are what is typed into a form, by the names of its inputs.
type Values map[string]string

// Faults say what is wrong with Values, by the same names.
type Faults map[string]string

// Input is the field's name on the page, where it must differ from those of the job's own inputs.
func (f Field) Input() string { return "field-" + f.Name }

func (f Field) initial() string {
	switch value := f.Default.(type) {
	case nil:
		return ""
	case float64:
		return plain(value)
	case bool:
		if f.Type == Checkbox {
			return map[bool]string{true: "yes"}[value]
		}
	}
	return fmt.Sprint(f.Default)
}

func plain(number float64) string {
	if text := strconv.FormatFloat(number, 'f', -1, 64); len(text) <= 16 {
		return text
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}

var decimal = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`)

// Clean gives the value that the script gets for what was typed. The error is a sentence for the user.
func (f Field) Clean(typed string) (string, error) {
	if f.Type != Lines {
		typed = strings.TrimSpace(typed)
	}
	switch {
	case strings.TrimSpace(typed) == "" && f.Required:
		return "", errors.New("this is required")
	case typed == "":
		return "", nil
	case len(typed) > maxValue:
		return "", fmt.Errorf("this is longer than the limit of %d KiB; upload it as a file", maxValue>>10)
	case strings.ContainsFunc(typed, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && (r != '\n' || f.Type != Lines) }):
		return "", errors.New("this holds a line break or another control character")
	}
	switch f.Type {
	case Integer:
		number, err := strconv.ParseInt(typed, 10, 64)
		if err != nil {
			return "", fmt.Errorf("%.40q is not a whole number, such as 1500", typed)
		}
		// Without its leading zeros, which a shell's arithmetic takes for octal.
		return strconv.FormatInt(number, 10), f.checkRange(float64(number))
	case Number:
		number, err := strconv.ParseFloat(typed, 64)
		if err != nil || !decimal.MatchString(typed) {
			return "", fmt.Errorf("%.40q is not a number, such as 1500, 0.25 or 1e-6", typed)
		}
		return typed, f.checkRange(number)
	case Choice:
		if !slices.Contains(f.Choices, typed) {
			return "", fmt.Errorf("%.40q is not one of %s", typed, strings.Join(f.Choices, ", "))
		}
	case Checkbox:
		if typed != "yes" {
			return "", fmt.Errorf("%.40q is not true or false", typed)
		}
	}
	return typed, nil
}

func (f Field) checkRange(number float64) error {
	if f.Min != nil && number < *f.Min {
		return fmt.Errorf("this must be at least %s", plain(*f.Min))
	}
	if f.Max != nil && number > *f.Max {
		return fmt.Errorf("this must be at most %s", plain(*f.Max))
	}
	return nil
}

// FieldsFile is the file, in the job's directory, from which the script gets the fields.
const FieldsFile = "fields.sh"

// Files gives the job's script and FieldsFile. The values stay out of the script, where qsub would take a line
// that starts with #$ for options, and out of the job's arguments and environment, which qstat shows to all.
func (f *Form) Files(values Values) (script, fields string) {
	for _, field := range f.Fields {
		fields += fmt.Sprintf("export %s=%s\n", field.Name, shellescape.Quote(values[field.Input()]))
	}
	first, rest, _ := strings.Cut(f.Script, "\n")
	return first + "\n. /etc/profile.d/use.sh\n. ./" + FieldsFile + " || exit\n" + rest + "\n", fields
}
