package secrets

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// oldPrefix names a secret that a rotation has replaced and not yet retired.
const oldPrefix = "old/"

// Names lists the stored secrets that have the prefix. It leaves out the old ones.
func (s *Store) Names(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.values)), func(name string) bool {
		return !strings.HasPrefix(name, prefix) || strings.HasPrefix(name, oldPrefix)
	})
}

// Old gives the value that a secret had before Replace, until Retire.
func (s *Store) Old(name string) (value string, found bool) { return s.Lookup(oldPrefix + name) }

// OldKey is Old for a key pair.
func (s *Store) OldKey(name string) (key Key, found bool) {
	value, found := s.Old(name)
	key.Public, key.Private, _ = strings.Cut(value, " ")
	return key, found
}

// Replaced lists the secrets with the prefix whose old values are not retired yet.
func (s *Store) Replaced(prefix string) []string {
	return slices.DeleteFunc(s.Names(prefix), func(name string) bool {
		_, found := s.Old(name)
		return !found
	})
}

// Replace gives stored secrets new values, and keeps the old ones beside them. It skips a secret that has an
// old value already, which a node may still need.
func (s *Store) Replace(names ...string) {
	for _, name := range names {
		value, stored := s.values[name]
		if _, replaced := s.Old(name); replaced || !stored {
			continue
		}
		s.values[oldPrefix+name] = value
		switch {
		case name == MungeName:
			s.values[name] = newMungeKey()
		case strings.HasPrefix(name, PasswordPrefix):
			s.values[name] = rand.Text()
		default:
			s.values[name] = newKey()
		}
	}
	s.rewrite()
}

// Retire forgets the old values of secrets.
func (s *Store) Retire(names ...string) {
	for _, name := range names {
		delete(s.values, oldPrefix+name)
	}
	s.rewrite()
}

func (s *Store) rewrite() {
	s.text, s.unsaved = nil, true
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		s.text = fmt.Appendf(s.text, "%s %s\n", name, s.values[name])
	}
}
