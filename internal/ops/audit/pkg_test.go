package audit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

func TestPkgReadsAnImageAndAgrees(t *testing.T) {
	if testing.Short() || os.Geteuid() != 0 {
		t.Skip("builds an image, as root, and not under -short")
	}
	if _, err := exec.LookPath("pkg"); err != nil {
		t.Skip("FreeBSD's pkg is not on the PATH")
	}
	muster := labtest.Binary(t)
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/pkg.txtar"},
		Setup: func(env *testscript.Env) error {
			env.Setenv("MUSTER", muster)
			env.Setenv("MUSTER_SITE", filepath.Join(env.WorkDir, "site"))
			return imagetest.WriteSets(filepath.Join(env.WorkDir, "sets"))
		},
	})
}
