package labtest

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// WithoutASLR is a line for an image's config file. An emulator is several times slower with ASLR.
const WithoutASLR = `fixed() { printf 'kern.elf64.aslr.%s=0\n' enable pie_enable stack | tgt_append boot/loader.conf; }; customize_cmd fixed`

// Guide is a page of the manual, for a test that runs the page's own commands.
type Guide struct {
	path     string
	headings []string
	blocks   map[string][]string
}

// ReadGuide reads the indented blocks of a Markdown page.
func ReadGuide(t *testing.T, path string) *Guide {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	g := &Guide{path: path, blocks: map[string][]string{}}
	heading, inBlock := "", false
	for paragraph := range strings.SplitSeq(strings.Trim(string(page), "\n"), "\n\n") {
		text, indented := strings.CutPrefix(paragraph, "    ")
		text = strings.ReplaceAll(text, "\n    ", "\n") + "\n"
		switch blocks := g.blocks[heading]; {
		case indented && inBlock:
			blocks[len(blocks)-1] += "\n" + text
		case indented:
			if len(blocks) == 0 {
				g.headings = append(g.headings, heading)
			}
			g.blocks[heading] = append(blocks, text)
		case strings.HasPrefix(paragraph, "#"):
			heading = strings.Trim(paragraph, "# ")
		}
		inBlock = indented
	}
	return g
}

// Headings gives the headings that have blocks under them, in the page's order and without their # signs.
func (g *Guide) Headings() []string { return slices.Clone(g.headings) }

// Blocks gives the blocks between a heading and the next one of any level. There must be some.
func (g *Guide) Blocks(t *testing.T, heading string) []string {
	t.Helper()
	if len(g.blocks[heading]) == 0 {
		t.Fatalf("%s has no commands under %q, only under %q", g.path, heading, g.headings)
	}
	return slices.Clone(g.blocks[heading])
}

// Substitute replaces text in every block, and logs why the test departs from the page. The text must be there.
func (g *Guide) Substitute(t *testing.T, text, replacement, why string) {
	t.Helper()
	found := false
	for _, blocks := range g.blocks {
		for i, block := range blocks {
			found = found || strings.Contains(block, text)
			blocks[i] = strings.ReplaceAll(block, text, replacement)
		}
	}
	if !found {
		t.Fatalf("no command of %s holds %q", g.path, text)
	}
	t.Logf("%s: %q stands for %q: %s", g.path, replacement, text, why)
}

// PipeBMCPassword suits the page's `muster power password` to the lab's BMCs.
func (g *Guide) PipeBMCPassword(t *testing.T, siteDir, password string) {
	t.Helper()
	g.Substitute(t, "muster power password", `printf '\n[power]\ncipher = 3\n' >>`+siteDir+"/cluster.toml; echo "+password+" | muster power password",
		"nobody types, and ipmi_sim takes 10 s to name no cipher")
}

// Follow runs the blocks under a heading in one shell, as a reader would, and they must print each of wants.
func (g *Guide) Follow(t *testing.T, shell Shell, heading string, wants ...string) string {
	t.Helper()
	return shell.Sh(t, strings.Join(g.Blocks(t, heading), ""), wants...)
}
