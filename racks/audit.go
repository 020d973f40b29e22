package racks

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// Audit is the [audit] table, for `muster image audit`.
type Audit struct {
	Watch      bool     `toml:"watch"` // Nagios runs the audit
	VuXML      string   `toml:"vuxml"` // a URL, or a file that the admin keeps current
	MaxAgeDays int      `toml:"max_age_days"`
	Ignore     []string `toml:"ignore"` // VuXML's ids of entries that the site accepts
}

var defaultAudit = Audit{VuXML: "https://vuxml.freebsd.org/freebsd/vuln.xml.xz", MaxAgeDays: 14}

// Downloads says whether VuXML is a URL.
func (a Audit) Downloads() bool { return !strings.HasPrefix(a.VuXML, "/") }

var vuxmlID = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

func (a Audit) check() error {
	if a.MaxAgeDays < 1 || a.MaxAgeDays > 365 {
		return fmt.Errorf("audit.max_age_days %d is not from 1 to 365", a.MaxAgeDays)
	}
	for _, id := range a.Ignore {
		if !vuxmlID.MatchString(id) {
			return fmt.Errorf("audit.ignore: %q is not the id of a VuXML entry; `muster image audit` shows each one's", id)
		}
	}
	if !a.Downloads() {
		return CheckPath("audit.vuxml", a.VuXML)
	}
	address, err := url.Parse(a.VuXML)
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") {
		return fmt.Errorf("audit.vuxml %q is neither an http or https URL nor an absolute path", a.VuXML)
	} else if address.User != nil {
		return fmt.Errorf("audit.vuxml must hold no password, since every user can read %s", SettingsFile)
	}
	return nil
}
