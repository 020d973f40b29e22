package servicetest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"muster/internal/state/secrets"
	"muster/racks"
)

// secretNames pairs each stored secret with a name for it, so that a golden file shows which one goes where.
func secretNames(t *testing.T, site *racks.Site) (pairs []string) {
	t.Helper()
	store, err := os.ReadFile(site.State.SecretStore())
	must(t, err)
	for line := range strings.Lines(string(store)) {
		fields := strings.Fields(line)
		name := fields[0]
		if len(fields) == 2 {
			pairs = append(pairs, fields[1], "<secret "+name+">")
			continue
		}
		key := secrets.Key{Public: fields[1], Private: fields[2]}
		pairs = append(pairs,
			key.Public, "<public key "+name+">",
			key.Private, "<private key "+name+">",
			string(key.PEM()), "<key file of "+name+">\n")
	}
	return pairs
}

var pemBlock = regexp.MustCompile(`(?s)-----BEGIN ([A-Z ]+)-----.*?-----END [A-Z ]+-----`)

// maskPEM hides the keys and certificates that a service derives from a secret.
func maskPEM(text string) string {
	return pemBlock.ReplaceAllStringFunc(text, func(block string) string {
		return "<PEM " + strings.ToLower(pemBlock.FindStringSubmatch(block)[1]) + ">"
	})
}

var stampDigests = regexp.MustCompile(`\bset=[0-9a-f]{8},ovl=[0-9a-f]+`)

// maskStamps hides the digests of a node's files, which change with every service's.
func maskStamps(text string) string {
	return stampDigests.ReplaceAllString(text, "<digests of its files>")
}
