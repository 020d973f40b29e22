package fanout

import (
	"io"
	"strings"
	"testing"
)

func TestProgressGivesWayToOutput(t *testing.T) {
	var screen strings.Builder
	progress := StartProgress(&screen, 44, nodes(4))
	progress.Done(Result{Node: "n1", Status: Unreachable})
	for _, piece := range []string{"n2: half", " a line\n"} {
		progress.draw()
		_, err := io.WriteString(progress.Above(&screen), piece)
		must(t, err)
	}
	progress.draw()
	progress.Stop()
	progress.draw()

	const line = eraseLine + "1 of 4 done, 1 failed; waiting for n[2-4]"
	if got := screen.String(); !strings.Contains(got, line+eraseLine+"n2: half a line\n"+line) || !strings.HasSuffix(got, line+eraseLine) {
		t.Errorf("the terminal got %q", got)
	}
}
