package image_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	image "muster/netboot-image"
	"muster/racks"
)

func TestUseAndRollback(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "site")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	refused := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
	add := func(rows string) {
		t.Helper()
		table, err := racks.ReadTable("new.csv", "mac,groups\n"+rows)
		must(err)
		must(racks.Edit(dir, func(site *racks.Site) error {
			_, err := site.Import(table, 0)
			return err
		}))
	}
	boots := func(want string) {
		t.Helper()
		site, err := racks.Load(dir)
		must(err)
		got := ""
		for _, node := range site.Nodes {
			got += node.Image + " "
		}
		if got != want {
			t.Errorf("the nodes boot %q, want %q", got, want)
		}
	}
	must(racks.Init(dir, racks.Plan{Name: "test", Network: "10.5.0.0/16", Head: "10.5.0.1", HeadName: "head"}))
	add("020000000001,g\n020000000002,\n")
	for _, name := range []string{"one", "two"} {
		must(os.MkdirAll(filepath.Join(dir+".state", "images", name, "root"), 0o755))
	}

	refused(image.Use(dir, "three", "@all"), "no such image")
	must(image.Use(dir, "one", "@all"))
	refused(image.Rollback(dir, "r01n01"), "no earlier image")
	must(image.Use(dir, "two", "@g"))
	add("020000000003,g\n")
	boots("two one two ")
	must(image.Rollback(dir, "r01n01"))
	boots("one one two ")
	must(image.Use(dir, "one", "@all"))
	boots("one one one ")
}
