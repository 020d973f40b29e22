package service

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"muster/internal/platform"
	"muster/racks"
)

func TestDaemonsThatAreSwitchedTogetherAllReachRCConf(t *testing.T) {
	dir := t.TempDir()
	site := &racks.Site{}
	// Like sysrc, it reads the file, and later writes all of it.
	site.Platform.Control = func(verb, daemon string) []string {
		const script = `case $1 in *able) old=$(cat "$0"); sleep 0.1; echo "$old $1-$2" >"$0" ;; esac`
		return []string{"sh", "-c", script, filepath.Join(dir, "rc.conf"), verb, daemon}
	}
	var steps sync.WaitGroup
	for _, name := range []string{"mail", "syslog"} {
		instance := platform.Instance{InitFile: filepath.Join(dir, name)}
		instance.Name = name
		if err := os.WriteFile(instance.InitFile, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		steps.Go(func() {
			if err := RemoveInstance(site, instance).Sync(t.Context(), false, func(string) {}); err != nil {
				t.Error(err)
			}
		})
	}
	steps.Go(func() {
		if err := Control(t.Context(), site, "enable", "nagios"); err != nil {
			t.Error(err)
		}
	})
	steps.Wait()
	text, err := os.ReadFile(filepath.Join(dir, "rc.conf"))
	for _, want := range []string{"disable-mail", "disable-syslog", "enable-nagios"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("rc.conf lacks %s: %q, %v", want, text, err)
		}
	}
}
