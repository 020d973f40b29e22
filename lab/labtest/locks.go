package labtest

import "testing"

// HoldLock has a process on a FreeBSD machine lock the file, and keep it until release or until the machine dies.
func (s Shell) HoldLock(t *testing.T, file string) (release func()) {
	t.Helper()
	s.Sh(t, "daemon -f lockf -kw "+file+" sh -c 'echo $$ >"+file+"; exec sleep 3600'")
	s.Eventually(t, "test -s "+file+" && echo held", "held")
	return func() { s.Sh(t, "kill $(cat "+file+")") }
}

// IsLocked fails unless someone else has the file's lock.
func (s Shell) IsLocked(t *testing.T, file string) {
	t.Helper()
	s.Fails(t, "lockf -kw -t 0 "+file+" true", "already locked")
}

// GetsLock waits for the file's lock, for longer than a dead client's lease lasts.
func (s Shell) GetsLock(t *testing.T, file string) {
	t.Helper()
	s.Eventually(t, "for try in 1 2 3 4 5 6; do lockf -kw -t 0 "+file+" echo got it && break; sleep 1; done", "got it")
}
