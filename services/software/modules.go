package software

import (
	"bytes"
	"embed"

	"muster/internal/service"
	"muster/racks"
)

// modulesDir is the same on the head and on nodes, since qsub -V carries the paths of loaded modules from one to the other.
const modulesDir = "/etc/muster-modules"

//go:embed modules
var moduleScripts embed.FS

const readCshInit = "source " + modulesDir + "/init.csh\n"

// addToCshrc keeps what else the image or an overlay has in the file.
const addToCshrc = `grep -qs ` + modulesDir + ` /etc/csh.cshrc || printf '\n%s' '` + readCshInit + `' >>/etc/csh.cshrc` + "\n"

func moduleScript(name, tree string) []byte {
	text, _ := moduleScripts.ReadFile("modules/" + name) // the names are constants
	return bytes.ReplaceAll(text, []byte("@TREE@"), []byte(tree))
}

// moduleFiles give every shell the command module, and offer the tree's applications through it.
func moduleFiles(site *racks.Site) (onHead, onNodes []service.File) {
	tree := site.Software.Tree
	for _, name := range []string{"init.sh", "init.csh", "bash-env.sh", "first-use.sh", "first-use.csh"} {
		onHead = append(onHead, service.File{Path: modulesDir + "/" + name, Data: moduleScript(name, tree)})
	}
	onHead = append(onHead,
		service.File{Path: modulesDir + "/find-init", Data: moduleScript("find-init", tree), Mode: 0o755},
		service.File{Path: modulesDir + "/application", Data: moduleScript("application.tcl", tree)},
		service.File{Path: modulesDir + "/applications/.modulerc", Data: moduleScript("applications.tcl", tree)})

	profile, cshInit := append([]byte(service.Banner), moduleScript("profile.sh", tree)...), []byte(service.Banner+readCshInit)
	onNodes = append([]service.File{
		{Path: "/etc/profile.d/modules.sh", Data: profile},
		{Path: "/etc/profile.d/modules.csh", Data: cshInit},
		{Path: "/etc/muster/configure.d/modules.sh", Data: []byte(addToCshrc)},
	}, onHead...)

	// On Debian, modules.sh and login.d/modules are the package's, and these come after them.
	onHead = append(onHead, service.File{Path: "/etc/profile.d/muster-modules.sh", Data: profile})
	if site.Platform.Name == "freebsd" {
		return append(onHead, service.File{Path: "/etc/csh.cshrc", Data: []byte(readCshInit), Share: service.LastBlock}), onNodes
	}
	return append(onHead, service.File{Path: "/etc/csh/cshrc.d/muster-modules", Data: cshInit}, service.File{Path: "/etc/csh/login.d/muster-modules", Data: cshInit}), onNodes
}
