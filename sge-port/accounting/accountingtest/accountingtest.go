// Package accountingtest writes accounting files for tests.
package accountingtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"muster/sge-port/accounting"
)

// Line writes a record as qmaster does. What is left out is that of ada's job of one slot in all.q.
func Line(r accounting.Record) string {
	part := "NONE"
	if r.IsPart {
		part = "1." + r.Node
	}
	return fmt.Sprintf("%s:%s:staff:%s:%s:%d:sge:0:%d:%d:%d:%d:%d:%d:0.000000:0.000000:%f:0:0:0:0:0:0:0:0.000000:0:0:0:0:0:0:%s:defaultdepartment:%s:%d:%d:%f:0.000000:0.000000:%s:0.000000:%s:%f:0:0\n",
		cmp.Or(r.Queue, "all.q"), cmp.Or(r.Node, "n1"), cmp.Or(r.Owner, "ada"), cmp.Or(r.Name, "solve"), r.ID, r.Submitted, r.Started, cmp.Or(r.Ended, r.Started+r.Seconds),
		r.Failed, r.ExitStatus, r.Seconds, r.Resident/1024, cmp.Or(r.Project, "NONE"), cmp.Or(r.Environment, "NONE"), max(r.Slots, 1), r.Task, r.CPU,
		cmp.Or(r.Category, "NONE"), part, r.Memory)
}

// Lines is Line for each.
func Lines(records ...accounting.Record) string {
	var text strings.Builder
	for _, record := range records {
		text.WriteString(Line(record))
	}
	return text.String()
}

// Write puts files with these names and texts into a new directory, and gives the paths that a cell would have there.
func Write(t *testing.T, files map[string]string) accounting.Paths {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return accounting.Paths{Accounting: dir + "/accounting", Submissions: dir + "/submissions", Log: dir + "/messages"}
}
