// Package examples holds the user guide's jobs, which apply installs on the head.
package examples

import "embed"

// Files are the jobs and their programs.
//
//go:embed *.sh *.form.toml src
var Files embed.FS
