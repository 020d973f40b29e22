package apply

import (
	"os"
	"path/filepath"

	"muster/internal/state"
	"muster/services"
)

// obstacle gives what stands in a file's way within the directory that its service owns:
// a directory at its path, or a file in place of one of its directories. An admin's overlay can change either way.
func obstacle(wanted services.Step, path string) string {
	for at := path; wanted.Owns != "" && at != wanted.Owns && state.Within(at, wanted.Owns); at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && info.IsDir() == (at == path) {
			return at
		} else if err == nil {
			break
		}
	}
	return ""
}
