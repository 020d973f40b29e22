// Package jail holds the scripts that run each Grid Engine job in a FreeBSD
// jail of its own. On other systems they just run the job. Where the image has
// the gridengine package's job-jail program, they leave the jail to that.
package jail

import (
	"embed"
	"io/fs"
)

const (
	// Dir is where every node must have Files.
	Dir = "/etc/muster"
	// FileMode is the mode to give each of Files.
	FileMode fs.FileMode = 0o755
	// Setting names the one entry of Grid Engine's global configuration that
	// turns jails on, when its value is Command. With "none" they are off.
	Setting = "shepherd_cmd"
	// Command takes the place of sge_shepherd. Unlike a prolog or a starter
	// method, it is run as root and for every task, qrsh's included.
	Command = Dir + "/job-shepherd"
)

//go:embed scripts
var embedded embed.FS

// Files holds the scripts, all at its top level.
var Files, _ = fs.Sub(embedded, "scripts") // fails only for a malformed name
