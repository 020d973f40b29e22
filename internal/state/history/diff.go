package history

import (
	"fmt"
	"slices"
	"strings"

	"muster/racks"
)

// hunk replaces lines. Each line has its line end.
type hunk struct {
	At      int      `json:"at"`                // how many lines of the old text come before it
	Heading string   `json:"heading,omitempty"` // the table or the columns that its lines belong to
	Old     []string `json:"old,omitempty"`
	New     []string `json:"new,omitempty"`
}

func (h hunk) end() int { return h.At + len(h.Old) }

// hunks are in order, and apart.
type hunks []hunk

// patch is a change to both files.
type patch struct {
	Settings hunks `json:"settings,omitempty"`
	Nodes    hunks `json:"nodes,omitempty"`
}

func linesOf(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// diff takes linear time. The usual algorithms give up, or take quadratic time, on a change to thousands of
// scattered nodes; but a site's lines are nearly all unique, so counting them tells which ones came or went.
func diff(before, after string) (found hunks) {
	if before == after {
		return nil
	}
	// Most changes are near the end of a long file, which is not worth splitting into lines.
	same := 0
	for step := 1 << 16; step > 0; step /= 16 {
		for same+step <= min(len(before), len(after)) && before[same:same+step] == after[same:same+step] {
			same += step
		}
	}
	same = strings.LastIndexByte(before[:same], '\n') + 1
	from, to, skipped := linesOf(before[same:]), linesOf(after[same:]), strings.Count(before[:same], "\n")
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	surplus := map[string]int{} // how many more of a line are left in to than in from
	for _, line := range from {
		surplus[line]--
	}
	for _, line := range to {
		surplus[line]++
	}
	for i, j := 0, 0; i < len(from) || j < len(to); {
		if i < len(from) && j < len(to) && from[i] == to[j] {
			i, j = i+1, j+1
			continue
		}
		if len(found) == 0 || found[len(found)-1].end() < skipped+i {
			found = append(found, hunk{At: skipped + i})
		}
		open := &found[len(found)-1]
		if j < len(to) && (i == len(from) || surplus[from[i]] >= 0 && surplus[to[j]] > 0) {
			open.New = append(open.New, to[j])
			surplus[to[j]]--
			j++
		} else {
			open.Old = append(open.Old, from[i])
			surplus[from[i]]++
			i++
		}
	}
	return found
}

// reversed gives the hunks that lead back from the new text.
func (all hunks) reversed() (back hunks) {
	shift := 0
	for _, h := range all {
		back = append(back, hunk{At: h.At + shift, Old: h.New, New: h.Old})
		shift += len(h.New) - len(h.Old)
	}
	return back
}

// applyTo fails if the hunks overlap, or the text lacks their old lines.
func (all hunks) applyTo(text string) (patched string, ok bool) {
	if len(all) == 0 {
		return text, true
	}
	lines, done := linesOf(text), 0
	result := make([]string, 0, len(lines))
	for _, h := range all {
		if h.At < done || h.end() > len(lines) || !slices.Equal(lines[h.At:h.end()], h.Old) {
			return "", false
		}
		result, done = append(append(result, lines[done:h.At]...), h.New...), h.end()
	}
	return strings.Join(append(result, lines[done:]...), ""), true
}

// revert takes the patch out of the text that it led to.
func (p patch) revert(text racks.Text) (racks.Text, bool) {
	settings, okSettings := p.Settings.reversed().applyTo(text.Settings)
	nodes, okNodes := p.Nodes.reversed().applyTo(text.Nodes)
	return racks.Text{Settings: settings, Nodes: nodes}, okSettings && okNodes
}

// mergeLines takes the change from before to after out of now. It fails if a later change has touched the same lines.
func mergeLines(before, after, now string) (merged string, ok bool) {
	both := slices.Concat(diff(after, before), diff(after, now))
	slices.SortStableFunc(both, func(a, b hunk) int { return a.At + a.end() - b.At - b.end() })
	return both.applyTo(after)
}

func (all hunks) unified(file string) string {
	if len(all) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "--- %s\n+++ %[1]s\n", file)
	span := func(at, lines int) string { return fmt.Sprintf("%d,%d", at+min(lines, 1), lines) }
	for i, back := range all.reversed() {
		h := all[i]
		fmt.Fprintln(&text, strings.TrimSpace(fmt.Sprintf("@@ -%s +%s @@ %s", span(h.At, len(h.Old)), span(back.At, len(h.New)), h.Heading)))
		for _, line := range h.Old {
			text.WriteString("-" + strings.TrimRight(line, "\r\n") + "\n")
		}
		for _, line := range h.New {
			text.WriteString("+" + strings.TrimRight(line, "\r\n") + "\n")
		}
	}
	return text.String()
}
