package labtest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestReadGuide(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.md")
	const page = "# Title\n\nText.\n\n## 1. First\n\n    # a comment\n    one \\\n        two\n\n    three\n\nText\n    that goes on.\n\n    four ix0\n\n" +
		"## Words alone\n\n| a | b |\n\n### Last\n\n    five ix0\n"
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	g := ReadGuide(t, path)
	g.Substitute(t, "ix0", "em0", "another card")
	for _, pair := range [][2][]string{
		{g.Headings(), {"1. First", "Last"}},
		{g.Blocks(t, "1. First"), {"# a comment\none \\\n    two\n\nthree\n", "four em0\n"}},
		{g.Blocks(t, "Last"), {"five em0\n"}},
	} {
		if !slices.Equal(pair[0], pair[1]) {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}
