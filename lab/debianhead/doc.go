// Package debianhead holds the test that follows docs/debian-head.md on a fresh Debian under systemd-nspawn.
package debianhead
