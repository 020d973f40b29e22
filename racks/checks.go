package racks

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ChecksDir holds the site's own health checks, as checks/WHO/NAME. WHO is "all" or a group.
const ChecksDir = "checks"

const (
	checkKindPrefix = "check:"
	maxCheckBytes   = 256 << 10
	// With names of 24 letters, this many results fit in one load value.
	maxChecksOfNode = 24
)

var (
	checkName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,23}$`)
	// notACheck matches what editors, patch, packages and admins leave beside scripts.
	notACheck = regexp.MustCompile(`(?i)^[.#]|~$|^readme|^thumbs\.db$|\.(bak|old|orig|rej|save|sw[a-p]|tmp|off|disabled|sample|md|txt|(dpkg-|rpm|pkg)\w+)$`)
)

// Check is one of the site's scripts, with its settings.
type Check struct {
	Name, Source   string
	Script         []byte
	Private        bool // only root may read it
	Every, Timeout time.Duration
	Version        string // changes with the script or its time limit
}

// CheckKind gives the kind of fault of the named check.
func CheckKind(name string) string { return checkKindPrefix + name }

// MaxPercent gives the share of its nodes that the named check may put in alarm.
func (h Health) MaxPercent(check string) int { return *cmp.Or(h.Checks[check].MaxPercent, new(50)) }

// Checks has the checks that are not ignored, by WHO and by name.
type Checks map[string]map[string]*Check

// Of gives the checks of a profile's nodes. Of two with one name, the earlier group's wins, and that of "all" comes last.
func (c Checks) Of(profile *Profile) (checks []*Check) {
	if profile.Role != Compute { // the sensor is execd's
		return nil
	}
	for _, who := range append(slices.Clone(profile.Groups), "all") {
		for name, check := range c[who] {
			if !slices.ContainsFunc(checks, func(other *Check) bool { return other.Name == name }) {
				checks = append(checks, check)
			}
		}
	}
	slices.SortFunc(checks, func(a, b *Check) int { return strings.Compare(a.Name, b.Name) })
	return checks
}

// ReadChecks reads the site's checks. The warnings name what lies among them and is not run.
func (s *Site) ReadChecks() (checks Checks, warnings []string, err error) {
	root := filepath.Join(s.Dir, ChecksDir)
	dirs, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	checks = Checks{}
	var names []string
	for _, entry := range dirs {
		who, dir := entry.Name(), filepath.Join(root, entry.Name())
		if notACheck.MatchString(who) && !s.groupNames()[who] {
			continue
		}
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			warnings = append(warnings, fmt.Sprintf("%q is not run; move it into %s/all, or %[2]s/GROUP", dir, ChecksDir))
			continue
		}
		found, skipped, err := s.readCheckDir(dir)
		if err != nil {
			return nil, nil, err
		}
		warnings = append(warnings, skipped...)
		for name := range found {
			names = append(names, name)
			if slices.Contains(s.Health.Ignore, "check") || slices.Contains(s.Health.Ignore, CheckKind(name)) {
				delete(found, name)
			}
		}
		if len(found) > 0 {
			checks[who] = found
		}
	}
	for _, key := range SortedKeys(s.profiles) {
		if count := len(checks.Of(s.profiles[key])); count > maxChecksOfNode {
			return nil, nil, fmt.Errorf("%s: %d checks for one node is past the limit of %d; join some into one script", root, count, maxChecksOfNode)
		}
	}
	return checks, slices.Concat(warnings, s.unreachedChecks(checks), s.settingsOfNoCheck(names)), nil
}

func (s *Site) readCheckDir(dir string) (checks map[string]*Check, warnings []string, err error) {
	entries, err := os.ReadDir(dir)
	checks = map[string]*Check{}
	for _, entry := range entries {
		if notACheck.MatchString(entry.Name()) {
			continue
		}
		source, name := filepath.Join(dir, entry.Name()), strings.ToLower(strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())))
		info, err := os.Stat(source)
		switch {
		case err != nil:
			return nil, nil, err
		case !info.Mode().IsRegular():
			warnings = append(warnings, fmt.Sprintf("%q is not run, since it is no plain file", source))
		case info.Size() == 0: // it would pass everywhere
			warnings = append(warnings, fmt.Sprintf("%q is not run, since it is empty", source))
		case !checkName.MatchString(name):
			warnings = append(warnings, fmt.Sprintf("%q is not run: a check's name is up to 24 letters, digits, hyphens and underscores, and one suffix", source))
		case checks[name] != nil:
			return nil, nil, fmt.Errorf("%s and %s are both the check %s; remove one", checks[name].Source, source, name)
		default:
			if checks[name], err = s.readCheck(name, source, info); err != nil {
				return nil, nil, err
			}
		}
	}
	return checks, warnings, err
}

func (s *Site) readCheck(name, source string, info fs.FileInfo) (*Check, error) {
	if info.Size() > maxCheckBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %d KiB; put a program in the image, and call it from a script", source, maxCheckBytes>>10)
	}
	text, err := ReadText(source)
	if err != nil {
		return nil, err
	}
	if strings.Contains(text, "\x00") {
		return nil, fmt.Errorf("%s is not a script; put a program in the image, and call it from one", source)
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if !strings.Contains(text, "\n") { // else the whole script would be one comment, and always pass
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	settings := s.Health.Checks[name]
	check := &Check{
		Name: name, Source: source, Script: []byte(text), Private: info.Mode().Perm()&0o004 == 0,
		Every: cmp.Or(settings.Every.Duration, time.Minute), Timeout: cmp.Or(settings.Timeout.Duration, 30*time.Second),
	}
	check.Version = fmt.Sprintf("%.3x", sha256.Sum256(fmt.Appendf(nil, "%s\n%s", check.Timeout, text)))
	return check, nil
}

// groupNames has "all" and each group of a node, and says whether one of its nodes runs jobs.
func (s *Site) groupNames() map[string]bool {
	groups := map[string]bool{"all": true}
	for _, profile := range s.profiles {
		for _, group := range profile.Groups {
			groups[group] = groups[group] || profile.Role == Compute
		}
	}
	return groups
}

func (s *Site) unreachedChecks(checks Checks) (warnings []string) {
	groups := s.groupNames()
	for _, who := range SortedKeys(checks) {
		dir := filepath.Join(s.Dir, ChecksDir, who)
		if runsJobs, known := groups[who]; !known {
			warnings = append(warnings, fmt.Sprintf("%q reaches no node, since no node has that group%s", dir, didYouMean(who, SortedKeys(groups))))
		} else if !runsJobs {
			warnings = append(warnings, fmt.Sprintf("%q reaches no node, since only nodes that run jobs run checks", dir))
		}
	}
	return warnings
}

func (s *Site) settingsOfNoCheck(names []string) (warnings []string) {
	slices.Sort(names)
	warn := func(setting, name string) {
		if !slices.Contains(names, name) {
			warnings = append(warnings, fmt.Sprintf("%s names no script in %s%s", setting, filepath.Join(s.Dir, ChecksDir), didYouMean(name, names)))
		}
	}
	for _, name := range SortedKeys(s.Health.Checks) {
		warn("[health.checks."+name+"]", name)
	}
	for _, kind := range s.Health.Ignore {
		if name, ofCheck := strings.CutPrefix(kind, checkKindPrefix); ofCheck {
			warn(kind+" in health.ignore", name)
		}
	}
	return warnings
}

func didYouMean(typed string, known []string) string {
	if i := slices.IndexFunc(known, func(name string) bool { return isOneSlip(squeeze(typed), squeeze(name)) }); i >= 0 {
		return "; did you mean " + known[i] + "?"
	}
	return ""
}

// CheckWarnings gives the warnings of ReadChecks, whose error shows when the site is rendered.
func (s *Site) CheckWarnings() []string {
	_, warnings, _ := s.ReadChecks()
	return warnings
}
