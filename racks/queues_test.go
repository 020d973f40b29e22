package racks

import (
	"os"
	"path/filepath"
	"testing"
)

func TestQueuesAndResourcesAreChecked(t *testing.T) {
	dir := newSite(t, "10.5.0.0/16", header+"n1,02:00:00:00:00:01,10.5.1.1,,,4,gpu\nn2,02:00:00:00:00:02,10.5.1.2,,,4,queue_x\n")
	base := fileText(t, dir, SettingsFile)
	load := func(tables string) error {
		must(t, os.WriteFile(filepath.Join(dir, SettingsFile), []byte(base+"\n"+tables+"\n"), 0o644))
		_, err := Load(dir)
		return err
	}
	must(t, load("[queues.all]\nnodes = '@all!@gpu'\nmax_time = '24h'\n[queues.gpu]\nnodes = '@gpu'\n[groups.gpu]\nresources = { gpu = 2 }\n[resources]\nMATLAB = 0"))
	for tables, want := range map[string]string{
		`[queues."big.q"]`:                                            "write [queues.big]",
		"[queues.Big]":                                                `[queues."Big"]: a queue's name is`,
		"[queues.big]\nmax_time = '9000h'":                            "queues.big.max_time is not whole seconds, up to 8760h",
		"[queues.big]\nmax_time = '1.5s'":                             "queues.big.max_time is not whole seconds",
		"[queues.big]\nmax_time = '48:00:00'":                         `"48:00:00" is not a length of time`,
		"[queues.big]\nprojects = ['astro']":                          `queues.big.projects: there is no project "astro"`,
		"[queues.big]\nnodes = '@gpus'":                               "cluster.toml: queues.big.nodes: node set \"@gpus\": no such group",
		"[queues.all]\nnodes = '@gpu'":                                "queues.all.nodes leaves n2 in no queue",
		"[queues.x]\nnodes = 'n1'":                                    "[queues.x] needs the name @queue_x",
		"[queues.big]\nnodes = 'n[1-3]'":                              "queues.big.nodes: no such node in the site: n3",
		"[resources]\nslots = 4":                                      `resources: "slots" cannot name a resource: Grid Engine or muster uses`,
		"[resources]\n'a,b' = 4":                                      `resources: "a,b" cannot name a resource`,
		"[resources]\nmatlab = -1":                                    "resources.matlab -1 is not from 0",
		"[groups.gpu]\nresources = { mf = 1 }":                        `groups.gpu.resources: "mf" cannot name`,
		"[scheduler]\nmax_user_slots = -1":                            "scheduler.max_user_slots -1 is not from 0",
		"[resources]\ngpu = 1\n[groups.gpu]\nresources = { gpu = 2 }": "groups.gpu.resources: gpu is in [resources] too",
	} {
		wantError(t, load(tables), want)
	}
}
