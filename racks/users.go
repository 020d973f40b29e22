package racks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2"
)

// User is a [users.NAME] table. The user has a group of the same name and number.
type User struct {
	UID      int            `toml:"uid"`
	FullName string         `toml:"full_name"`
	Shell    string         `toml:"shell"`   // a name or a path; each machine finds its own
	Keys     List           `toml:"keys"`    // lines for authorized_keys
	Project  string         `toml:"project"` // see DefaultProjects
	Locked   bool           `toml:"locked"`
	Expires  toml.LocalDate `toml:"expires"` // the first day on which the account is locked
}

// maxKeyBytes keeps a user's keys within what one argument of a command may hold.
const maxKeyBytes = 60_000

var shellName = regexp.MustCompile(`^(/([A-Za-z0-9_+-][A-Za-z0-9_.+-]*/)*)?[A-Za-z0-9_][A-Za-z0-9_.+-]*$`)

// Zone is the site's time zone, in which its dates start.
func (s *Settings) Zone() *time.Location {
	if zone, err := time.LoadLocation(s.Timezone); err == nil && s.Timezone != "" {
		return zone
	}
	return time.Local
}

// LockTimes gives the Unix time from which each user is locked: 0 for one who is locked outright. Those who never will be are left out.
func (s *Settings) LockTimes() map[string]int64 {
	times, zone := map[string]int64{}, s.Zone()
	for name, user := range s.Users {
		if user.Locked {
			times[name] = 0
		} else if user.Expires != (toml.LocalDate{}) {
			times[name] = max(user.Expires.AsTime(zone).Unix(), 0)
		}
	}
	return times
}

// LockedUsers lists, in order, those who may neither log in nor submit at that time.
func (s *Settings) LockedUsers(now time.Time) []string {
	times := s.LockTimes()
	return slices.DeleteFunc(SortedKeys(times), func(name string) bool { return now.Unix() < times[name] })
}

// CheckUserName accepts a name that both systems and the scheduler take for a person's.
func CheckUserName(name string) error {
	if !userName.MatchString(name) {
		return fmt.Errorf("%.80q cannot name a user: use up to 32 lower-case letters, digits and _.-, starting with a letter", name)
	}
	if slices.Contains(systemNames, name) {
		return fmt.Errorf("%q cannot name a user: the system or the scheduler uses that name", name)
	}
	return nil
}

// Check finds what is wrong with one user's own settings.
func (u User) Check(name string) error {
	if u.UID < MinUID || u.UID > MaxUID {
		return fmt.Errorf("users.%s.uid %d is not from %d to %d", name, u.UID, MinUID, MaxUID)
	}
	// The password file has no quoting.
	unfit := func(r rune) bool {
		return !unicode.IsPrint(r) || r == unicode.ReplacementChar || r == ':'
	}
	if len(u.FullName) > 200 || strings.ContainsFunc(u.FullName, unfit) {
		return fmt.Errorf("users.%s.full_name must be one line of up to 200 bytes of UTF-8, without a colon", name)
	}
	if u.Shell != "" && (len(u.Shell) > 200 || !shellName.MatchString(u.Shell)) {
		return fmt.Errorf("users.%s.shell must be a program's name, such as bash, or its absolute path", name)
	}
	size := 0
	for i, key := range u.Keys {
		if size += len(key) + 1; size > maxKeyBytes {
			return fmt.Errorf("users.%s.keys: more than the limit of %d bytes", name, maxKeyBytes)
		} else if err := CheckPublicKey(key); err != nil {
			return fmt.Errorf("users.%s.keys, key %d: %w", name, i+1, err)
		}
	}
	return CheckUserName(name)
}
