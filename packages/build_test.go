// Package packages_test runs the cross-build framework on a toy port and toy release sets.
package packages_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestBuild(t *testing.T) {
	if testing.Short() {
		t.Skip("-short: cross-compiles packages")
	}
	for _, tool := range []string{"clang-19", "bmake", "/usr/lib/apt/apt-helper"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("%s is missing; see tools/debian/packages.list", tool)
		}
	}
	script, err := filepath.Abs("build.sh")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Condition: func(name string) (bool, error) {
			if name != "netns" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return exec.Command("unshare", "--net", "--map-current-user", "true").Run() == nil, nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("BUILD", script)
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, "cache"))
			env.Setenv("FREEBSD_SETS", filepath.Join(env.WorkDir, "sets"))
			env.Setenv("RECIPES", filepath.Join(env.WorkDir, "recipes"))
			env.Setenv("DEBIAN_MIRROR", "copy:"+filepath.Join(env.WorkDir, "mirror"))
			return nil
		},
	})
}
