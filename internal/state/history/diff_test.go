package history

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestADiffLeadsBothWays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func() (text string) {
		for range random.IntN(12) {
			text += []string{"a\n", "b\n", "c\r\n", "\n", "d\n", "e"}[random.IntN(6)]
		}
		return text
	}
	for range 5000 {
		before, after := text(), text()
		forward, okForward := diff(before, after).applyTo(before)
		back, okBack := diff(before, after).reversed().applyTo(after)
		if !okForward || !okBack || forward != after || back != before {
			t.Fatalf("from %q to %q: got %q, and back %q", before, after, forward, back)
		}
	}
}

func TestScatteredChangesShowNoOtherLine(t *testing.T) {
	var before, after strings.Builder
	for n := range 10_000 {
		fmt.Fprintf(&before, "n%d,8\n", n)
		fmt.Fprintf(&after, "n%d,%d\n", n, 8+8*(n%2))
	}
	changes := diff(before.String(), after.String())
	if text := changes.unified("f"); len(changes) != 5000 || !strings.HasPrefix(text, "--- f\n+++ f\n@@ -2,1 +2,1 @@\n-n1,8\n+n1,16\n@@ -4,1 +4,1 @@\n") {
		t.Errorf("%d hunks:\n%.200s", len(changes), text)
	}
}
