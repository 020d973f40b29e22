package fanout

import (
	"context"
	"io"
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

// GatherScript is Gather for a sh script. The script and its arguments travel as input, so no node's ps shows them.
func GatherScript(ctx context.Context, targets []Target, options Options, script string, args ...string) ([]Output, error) {
	line := scriptLine(script, args...)
	input := func(w io.Writer) error {
		_, err := io.WriteString(w, line)
		return err
	}
	return job{command: runFirstLine, input: input}.gather(ctx, targets, options)
}
