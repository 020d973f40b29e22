package racks

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var (
	labelPattern   = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]{0,62}$`)
	rackGroup      = regexp.MustCompile(`^rack0*([0-9]+)$`)
	schedulerGroup = regexp.MustCompile(`^(allhosts|cores[0-9]+)$`)
)

func isDNSLabel(name string) bool {
	return name != "" && len(name) <= 63 && name[0] != '-' && name[len(name)-1] != '-' &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// CheckHostName accepts one lower-case DNS label that every daemon takes for a host.
func CheckHostName(name string) error {
	if !isDNSLabel(name) || strings.Trim(name, "0123456789") == "" {
		return fmt.Errorf("%q is not a host name: use up to 63 letters, digits and inner hyphens, not digits alone", name)
	}
	switch name {
	case "localhost", "all", "none", "null", "global", "template", "default", "unknown", "ignore", "infinite":
		return fmt.Errorf("%q cannot name a host: dnsmasq, Nagios or Grid Engine reserves the word", name)
	}
	// A dhcp-host line would read these as a lease time.
	if number := len(name) - 1; number > 0 && strings.Contains("smhdw", name[number:]) && strings.Trim(name[:number], "0123456789") == "" {
		return fmt.Errorf("%q cannot name a host: dnsmasq reads it as a lease time", name)
	}
	return nil
}

// CheckLabel accepts the name of a thing such as an image or a layout.
func CheckLabel(kind, name string) error {
	if !labelPattern.MatchString(name) {
		return fmt.Errorf("%q cannot name %s: use up to 63 letters, digits, dots, hyphens and underscores, starting with a letter or digit", name, kind)
	}
	return nil
}

func checkGroupName(name string) error {
	if name == "all" || rackGroup.MatchString(name) || schedulerGroup.MatchString(name) {
		return fmt.Errorf("%q cannot name a group: muster makes that group itself", name)
	}
	if name != strings.ToLower(name) {
		return fmt.Errorf("%q cannot name a group: use lower case", name)
	}
	return CheckLabel("a group", name)
}

// NodeName is the usual name of a rack's nth node.
func NodeName(rack, number int) string { return fmt.Sprintf("r%02dn%02d", rack, number) }

// RackName names a rack's group in node sets, Grid Engine and Nagios.
func RackName(rack int) string { return "rack" + strconv.Itoa(rack) }

// splitNodeName undoes NodeName; it gives zeros for any other name.
func splitNodeName(name string) (rack, number int) {
	if _, err := fmt.Sscanf(name, "r%dn%d", &rack, &number); err != nil || rack < 1 || number < 1 || NodeName(rack, number) != name {
		return 0, 0
	}
	return rack, number
}

// Abridge keeps a message about many things to a line.
func Abridge(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// OneLine makes what a node printed valid text, with single spaces and no control characters.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
