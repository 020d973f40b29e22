// Package faults holds the tests that kill muster, fill its disk and cut its network. See docs/reliability.md.
package faults
