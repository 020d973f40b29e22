package nodeset

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func randomNames(r *rand.Rand) []string {
	shapes := []string{"n%d", "n%02d", "n%03d", "n%d-ib", "r%dn%d", "r%02dn%02d", "a%db%dc%d", "%d.%d", "head"}
	r.Shuffle(len(shapes), func(i, j int) { shapes[i], shapes[j] = shapes[j], shapes[i] })
	shapes = shapes[:1+r.IntN(3)]
	base, spread := []int{0, 7, 97}[r.IntN(3)], 2+r.IntN(6)
	names := make([]string, 1+r.IntN(60))
	for i := range names {
		shape := shapes[r.IntN(len(shapes))]
		numbers := make([]any, strings.Count(shape, "%"))
		for j := range numbers {
			numbers[j] = base + r.IntN(spread)
		}
		names[i] = fmt.Sprintf(shape, numbers...)
	}
	return names
}

func randomExpression(r *rand.Rand) string {
	brackets := func() string {
		first := r.IntN(12)
		format := []string{"[%d-%d]", "[%02d-%02d]", "[%d-%d/3]", "[%d,%d]"}[r.IntN(4)]
		return fmt.Sprintf(format, first, first+r.IntN(9))
	}
	var expr strings.Builder
	for i := range 1 + r.IntN(5) {
		if i > 0 {
			expr.WriteByte(operators[r.IntN(len(operators))])
		}
		if r.IntN(2) == 0 {
			expr.WriteString("r" + brackets())
		}
		expr.WriteString("n" + brackets())
	}
	return expr.String()
}

func TestFoldThenExpandGivesTheSameNames(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		checkRoundTrip(t, randomNames(r))
	}
}

func TestCompareIsATotalOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		names := make([]string, 30)
		for i := range names {
			for range r.IntN(5) {
				names[i] += string("-019a"[r.IntN(5)])
			}
		}
		slices.SortFunc(names, Compare)
		for i, a := range names {
			for _, b := range names[i:] {
				if order := Compare(a, b); order > 0 || (order == 0) != (a == b) || Compare(b, a) != -order {
					t.Fatalf("%q and %q are out of order in %q", a, b, names)
				}
			}
		}
	}
}

// One Python process takes every case: starting nodeset for each would take minutes.
const clusterShellFold = `
import sys
from ClusterShell.NodeSet import NodeSet
for line in sys.stdin:
    print(NodeSet.fromlist(list(NodeSet(line.strip()))))
`

func TestAgreesWithClusterShell(t *testing.T) {
	python := "/usr/bin/python3"
	if exec.Command(python, "-c", "from ClusterShell import __version_info__ as v; assert v >= (1, 9)").Run() != nil {
		t.Skip("ClusterShell 1.9 or later is not installed")
	}
	r := rand.New(rand.NewPCG(3, 3))
	var exprs []string
	for range 200 {
		exprs = append(exprs, strings.Join(randomNames(r), ","), randomExpression(r))
	}
	peer := exec.Command(python, "-c", clusterShellFold)
	peer.Stdin = strings.NewReader(strings.Join(exprs, "\n"))
	output, err := peer.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	theirs := strings.Split(string(output), "\n")
	for i, expr := range exprs {
		names, err := Expand(expr, nil)
		if err != nil {
			t.Fatal(err)
		}
		if ours := Fold(names); ours != theirs[i] {
			t.Errorf("%s\n ours:   %s\n theirs: %s", expr, ours, theirs[i])
		}
	}
}
