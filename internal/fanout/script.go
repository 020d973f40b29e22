package fanout

import (
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// runFirstLine takes a script from the first line of its input. That way no
// script or file name passes through the login shell, which may be csh.
const runFirstLine = `exec sh -c 'IFS= read -r line && eval "$(printf %b "$line")"'`

var asOneLine = strings.NewReplacer(`\`, `\\`, "\n", `\n`)

// scriptLine is the input that makes runFirstLine run script with args.
func scriptLine(script string, args ...string) string {
	return asOneLine.Replace("set -- "+shellescape.QuoteCommand(args)+"\n"+script) + "\n"
}
