package service_test

import (
	"testing"

	"muster/internal/platform"
	"muster/internal/service"
	"muster/racks"
)

func TestAHomeIsADatasetOnlyWhereNodesCanSeeIt(t *testing.T) {
	mounted := map[string]service.FileSystem{"/home": {Type: "zfs", Source: "tank/home"}}
	for options, want := range map[string]string{"": "tank/home/newcomer", "nfsv3": "", "soft": ""} {
		site := &racks.Site{Platform: platform.ByName["freebsd"]}
		site.Services.NFS, site.Mounts = true, []racks.Mount{{Path: "/home", Options: options}}
		site.Users = map[string]racks.User{"newcomer": {UID: 5000}}
		if got := service.NewHomeDatasets(site, mounted)["/home/newcomer"]; got != want {
			t.Errorf("with the options %q the dataset is %q, want %q", options, got, want)
		}
	}
}
