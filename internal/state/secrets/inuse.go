package secrets

import (
	"crypto/sha256"
	"encoding/hex"

	"muster/racks"
)

// InUse has a fingerprint of each secret that apply has handed out, by name.
type InUse map[string]string

// ReadInUse finds no record before the first apply of a muster that keeps one.
func ReadInUse(site *racks.Site) (inUse InUse, found bool, err error) {
	inUse = InUse{}
	found, err = site.State.SecretsInUse().Read(&inUse)
	return inUse, found, err
}

// RecordInUse records the secrets that were asked for since Open. With partial, some service
// may not have asked, so the others stay on record. The caller holds the lock on the state directory.
func (s *Store) RecordInUse(site *racks.Site, partial bool) (err error) {
	inUse := make(InUse, len(s.used))
	if partial {
		if inUse, _, err = ReadInUse(site); err != nil {
			return err
		}
	}
	for name, value := range s.values {
		if s.used[name] || inUse[name] != "" {
			inUse[name] = Fingerprint(value)
		}
	}
	for name := range inUse {
		if _, kept := s.values[name]; !kept {
			delete(inUse, name)
		}
	}
	return site.State.SecretsInUse().Write(inUse)
}

// Fingerprint tells two secrets apart, and gives away neither.
func Fingerprint(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:8])
}
