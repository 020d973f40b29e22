package inventory

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// AnsibleScript gives an inventory script. muster is the command, with its options, that reads the site.
func AnsibleScript(muster []string) string {
	return fmt.Sprintf("#!/bin/sh\nexec %s inventory ansible \"$@\"\n", shellescape.QuoteCommand(muster))
}

// ClusterShellSource gives a file for groups.conf.d that declares the group source muster.
func ClusterShellSource(muster []string) string {
	// ClusterShell expands $ before the shell sees the command.
	command := strings.ReplaceAll(shellescape.QuoteCommand(muster), "$", "$$")
	return fmt.Sprintf(`[muster]
map: %s inventory groups -- '$GROUP'
all: %[1]s inventory groups all
list: %[1]s inventory groups
reverse: %[1]s inventory groups --node '$NODE'
`, command)
}
