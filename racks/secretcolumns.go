package racks

import "regexp"

var (
	passwordHeading = regexp.MustCompile(`(?i)passw(or[dt]|d)|passphrase|kennwort|mot.de.passe|contrase[nñ]a|(^|[^a-z])(pwd?|pswd)s?([^a-z]|$)|pwd?$`)
	secretHeading   = regexp.MustCompile(`(?i)secret|token|credential|community|(bmc|ipmi|root|admin)pass|(^|[^a-z])(pass|key|login|creds)([^a-z]|$)`)
)

// NamesPassword says whether a column's heading can only mean a password.
func NamesPassword(heading string) bool { return passwordHeading.MatchString(heading) }

// NamesSecret says whether a column's heading may mean a password, key or token.
func NamesSecret(heading string) bool {
	return NamesPassword(heading) || secretHeading.MatchString(heading)
}
