package pkgversion_test

import (
	"cmp"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"muster/netboot-image/pkgversion"
)

func TestOrder(t *testing.T) {
	ascending := [][]string{
		{"2.*"},
		{"2pl1"},
		{"2alpha3", "2.a3"},
		{"2.snap20260101"},
		{"2", "2.0", "tool-2.0.0", "2_0"},
		{"2_1"},
		{"2_10"},
		{"2+1"},
		{"2.9f7"},
		{"2.10"},
		{"15.1"},
		{"15.1p2", "15.1P2"},
		{"15.1p10"},
		{"0.1,1"},
	}
	for i, lefts := range ascending {
		for j, rights := range ascending {
			for _, left := range lefts {
				for _, right := range rights {
					if got := pkgversion.Compare(left, right); got != cmp.Compare(i, j) {
						t.Errorf("Compare(%q, %q) = %d", left, right, got)
					}
				}
			}
		}
	}
}

func TestAgreesWithPkg(t *testing.T) {
	if testing.Short() {
		t.Skip("-short: runs pkg 600 times")
	}
	if _, err := exec.LookPath("pkg"); err != nil {
		t.Skip("FreeBSD's pkg is not on the PATH")
	}
	pieces := strings.Fields("0 0 1 1 2 10 007 99999999999999999999 . . . . _ , + * - : ~ a B p z pl alpha beta pre RC snap rcs dev")
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int) (text string) {
		for range random.IntN(most + 1) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 600 {
		// A shared start makes the comparison reach the later pieces.
		start := "x-" + some(4)
		a, b := start+some(4), start+some(4)
		want, err := exec.CommandContext(t.Context(), "pkg", "version", "-t", a, b).Output()
		if err != nil {
			t.Fatalf("pkg version -t %q %q: %v", a, b, err)
		}
		if got := []string{"<\n", "=\n", ">\n"}[pkgversion.Compare(a, b)+1]; got != string(want) {
			t.Errorf("%q against %q is %q, and to pkg %q", a, b, got, want)
		}
	}
}
