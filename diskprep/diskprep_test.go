package diskprep

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"muster/racks"
)

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, out)
	}
	return strings.TrimSpace(string(out))
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestInstallMatchesThePortsPackingList(t *testing.T) {
	source, root := t.TempDir(), t.TempDir()
	if err := os.CopyFS(source, Files); err != nil {
		t.Fatal(err)
	}
	output(t, "sh", filepath.Join(source, "install.sh"), root)

	var installed []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			installed = append(installed, strings.TrimPrefix("/"+path, "/usr/local/"))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.Split(strings.TrimSpace(readText(t, "port/pkg-plist")), "\n")
	if installed = append(installed, "@dir /localscratch"); !slices.Equal(installed, listed) {
		t.Errorf("installed %q\nlisted %q", installed, listed)
	}
	if code := readText(t, root+"/usr/local/libexec/diskprep/reboot.mbr"); len(code) > 440 {
		t.Errorf("%d bytes of boot code would run into the partition table", len(code))
	}
}

func TestScriptsDefaultIsTheSitesDefault(t *testing.T) {
	script := readText(t, "rc.d/diskprep")
	for name, value := range Settings("default", racks.DefaultLayout) {
		if want := "${" + name + ":=" + value + "}"; !strings.Contains(script, want) {
			t.Errorf("rc.d/diskprep lacks %s", want)
		}
	}
}

func TestLayoutsDivideDisks(t *testing.T) {
	restFirst := racks.Layout{Partitions: []racks.Partition{
		{Mount: "/localscratch", Size: "rest", Max: "1T"}, {Mount: "swap", Size: "4G"},
	}}
	for _, c := range []struct {
		layout       racks.Layout
		availableMiB int
		want         string
	}{
		{racks.DefaultLayout, 1400, ""},
		{racks.DefaultLayout, 1536 - 42, "149 512 298 535"},
		{racks.DefaultLayout, 2048 - 42, "200 512 401 893"},
		{racks.DefaultLayout, 8192 - 42, "815 1630 1630 4075"},
		{racks.DefaultLayout, 953827, "16384 16384 65536 855523"},
		{racks.DefaultLayout, 3000000000, "16384 16384 65536 2999901696"},
		{restFirst, 4111, ""},
		{restFirst, 4112, "16 4096"},
		{restFirst, 2000000, "1048576 4096"},
	} {
		partitions := Settings("any", c.layout)["diskprep_partitions"]
		got := output(t, "awk", "-v", fmt.Sprint("available=", c.availableMiB), "-v", "partitions="+partitions, "-f", "libexec/sizes.awk")
		if got != c.want {
			t.Errorf("%s in %d MiB: got %q; want %q", partitions, c.availableMiB, got, c.want)
		}
	}
}
