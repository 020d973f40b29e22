package racks

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// optionalColumns are the further columns that muster reads. Each has the
// function that checks a cell and gives its canonical form.
var optionalColumns = map[string]func(string) (string, error){
	"image":          label("an image"),
	"previous_image": label("an image"),
	"layout":         label("a layout"),
	"wipe":           yesOrNo,
	"bmc":            cleanBMC,
	"outlet":         cleanOutlets,
	"circuit":        anyText,
	"console":        cleanPort,
	secondMAC:        cleanMAC,
	"height":         cleanHeight,
}

// headings maps what people call a column, ignoring case and punctuation, to its name.
var headings = map[string]string{
	"hostname": "name", "host": "name", "node": "name", "nodename": "name",
	"macaddress": "mac", "macaddr": "mac", "hwaddr": "mac", "hardwareaddress": "mac", "ethernetaddress": "mac",
	"ipaddress": "ip", "ipaddr": "ip", "ipv4": "ip",
	"u": "unit", "rackunit": "unit", "slots": "cores", "group": "groups",
}

// ColumnName gives muster's name for a heading, or the heading itself if muster does not know it.
func ColumnName(heading string) string {
	key := squeeze(heading)
	if slices.Contains(BaseColumns, key) {
		return key
	}
	if column, known := headings[key]; known {
		return column
	}
	for column := range optionalColumns {
		if squeeze(column) == key {
			return column
		}
	}
	return strings.TrimSpace(heading)
}

// HeadingKey keeps a heading's letters and digits, in lower case. Imports go by it, since vendors punctuate freely.
func HeadingKey(heading string) string {
	return strings.Map(func(char rune) rune {
		if !unicode.IsLetter(char) && !unicode.IsDigit(char) {
			return -1
		}
		return unicode.ToLower(char)
	}, heading)
}

func squeeze(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-.:", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, heading)
}

func label(kind string) func(string) (string, error) {
	return func(name string) (string, error) { return name, CheckLabel(kind, name) }
}

func yesOrNo(text string) (string, error) {
	switch strings.ToLower(text) {
	case "yes", "y", "true", "1":
		return "yes", nil
	case "no", "n", "false", "0":
		return "no", nil
	}
	return "", fmt.Errorf("%q is neither yes nor no", text)
}
