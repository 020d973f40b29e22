package secrets

import "crypto/rand"

// MungeKey gives the key that the head's munged shares with the nodes'. It has 260 random bits.
func (s *Store) MungeKey() []byte {
	return []byte(s.value("munge", func() string { return rand.Text() + rand.Text() }))
}
