package platform

import (
	"os"
	"path/filepath"
	"testing"
)

func TestBaculaNameFollowsTheInstalledScript(t *testing.T) {
	system := freeBSDBackups
	system.BaculaRCDir = t.TempDir()
	for _, step := range []struct{ install, want string }{{"other", "bacula_dir"}, {"bacula-dir", "bacula-dir"}, {"bacula_dir", "bacula_dir"}} {
		if err := os.WriteFile(filepath.Join(system.BaculaRCDir, step.install), nil, 0o755); err != nil {
			t.Fatal(err)
		}
		if got := system.BaculaName(system.BaculaDirector); got != step.want {
			t.Errorf("once %s is installed: got %s, want %s", step.install, got, step.want)
		}
	}
}
