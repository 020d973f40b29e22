// Package adminscripts embeds the admin scripts, so that the lab's head has them too.
package adminscripts

import "embed"

// Files holds the scripts.
//
//go:embed addnode kickexecds onallnodes
var Files embed.FS
