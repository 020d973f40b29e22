// Package takeover holds the tests in which today's muster takes over a cluster that a released muster set up.
// releases.txt names the released commits.
package takeover
