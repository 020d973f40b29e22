package secrets

import "crypto/rand"

// MungeKey gives the key that the head's munged shares with the nodes'.
func (s *Store) MungeKey() []byte { return []byte(s.value(MungeName, newMungeKey)) }

// newMungeKey has 260 random bits.
func newMungeKey() string { return rand.Text() + rand.Text() }
