package history

import (
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"muster/racks"
)

type testSite struct {
	*testing.T
	dir string
}

func newSite(t *testing.T) testSite {
	s := testSite{t, filepath.Join(t.TempDir(), "site")}
	s.must(racks.Init(s.dir, racks.Plan{Name: "t", Network: "10.5.0.0/16", Head: "10.5.0.1", HeadName: "head"}))
	Warn = func(err error) { t.Error(err) }
	return s
}

func (s testSite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s testSite) load() *racks.Site {
	s.Helper()
	site, err := racks.Load(s.dir)
	s.must(err)
	return site
}

// command is an edit by a process of its own.
func (s testSite) command(change func(*racks.Site) error) error {
	thisRun = rand.Text()
	return Edit(s.dir, change)
}

func (s testSite) undo(number int) error {
	return s.command(func(site *racks.Site) error {
		_, err := Undo(site, number)
		return err
	})
}

// listed gives each entry as "KIND: SUMMARY".
func (s testSite) listed() (lines []string) {
	s.Helper()
	entries, err := List(s.load())
	s.must(err)
	for _, entry := range entries {
		lines = append(lines, entry.Kind+": "+entry.Summary)
	}
	return lines
}

func (s testSite) wantListed(want ...string) {
	s.Helper()
	if got := s.listed(); !slices.Equal(got, want) {
		s.Errorf("got %q, want %q", got, want)
	}
}

func addNode(n int) func(*racks.Site) error {
	return func(site *racks.Site) error {
		_, err := site.Import(&racks.Table{Columns: []string{"name", "mac"}, Rows: []racks.Row{{Cells: []string{fmt.Sprint("r01n", n), fmt.Sprintf("02%010x", n)}}}}, 0)
		return err
	}
}

func onNode(n int, change func(*racks.Site, []*racks.Node) error) func(*racks.Site) error {
	return func(site *racks.Site) error {
		nodes, err := site.Select(fmt.Sprint("r01n", n))
		return errors.Join(err, change(site, nodes))
	}
}

func setCell(n int, column, value string) func(*racks.Site) error {
	return onNode(n, func(site *racks.Site, nodes []*racks.Node) error { return site.SetCell(nodes, column, value) })
}

func removeNode(n int) func(*racks.Site) error {
	return onNode(n, func(site *racks.Site, nodes []*racks.Node) error { site.Remove(nodes); return nil })
}

func addUser(n int) func(*racks.Site) error {
	return func(site *racks.Site) error {
		return site.SetSetting([]string{"users", fmt.Sprint("u", n)}, "uid", 5000+n)
	}
}

func removeUser(n int) func(*racks.Site) error {
	return func(site *racks.Site) error { return site.SetSetting([]string{"users"}, fmt.Sprint("u", n), nil) }
}

// meaning is the site less its spelling and order.
func (s testSite) meaning() string {
	site := s.load()
	var facts []string
	for _, node := range site.Nodes {
		for _, column := range site.Columns {
			if node.Get(column) != "" {
				facts = append(facts, node.Name+" "+column+" "+node.Get(column))
			}
		}
	}
	slices.Sort(facts)
	return fmt.Sprint(facts, settingsOf(site.SavedText().Settings))
}

// Each of the changes concerns a node or a user of its own, so any one can be undone, and the site must be as if it had never been made.
func TestUndoingAChangeIsLikeLeavingItOut(t *testing.T) {
	for seed := range uint64(12) {
		random := mathrand.New(mathrand.NewPCG(seed, 0))
		var changes []func(*racks.Site) error
		for _, n := range random.Perm(6) {
			n++
			changes = append(changes, []func(*racks.Site) error{
				addNode(10 + n), removeNode(n), setCell(n, "cores", "64"), setCell(n, fmt.Sprint("note", n%2), "a, \"b\"\nc"),
				setCell(n, "mac", fmt.Sprintf("04%010x", n)), setCell(n, "name", fmt.Sprint("spare", n)), addUser(10 + n), removeUser(n),
			}[random.IntN(8)])
		}
		omitted := random.IntN(len(changes))
		undone, leftOut := newSite(t), newSite(t)
		for _, s := range []testSite{undone, leftOut} {
			s.must(racks.Edit(s.dir, func(site *racks.Site) (err error) {
				for n := 1; n <= 6; n++ {
					err = errors.Join(err, addNode(n)(site), addUser(n)(site))
				}
				return err
			}))
		}
		start := undone.load().SavedText()
		for i, change := range changes {
			if undone.must(undone.command(change)); i != omitted {
				leftOut.must(racks.Edit(leftOut.dir, change))
			}
		}
		end := undone.load().SavedText()
		if err := undone.undo(omitted + 1); err != nil || undone.meaning() != leftOut.meaning() {
			t.Fatalf("seed %d, undo %d of %q: %v\ngot  %s\nwant %s", seed, omitted+1, undone.listed(), err, undone.meaning(), leftOut.meaning())
		}
		// Undoing the undo, and then each change from the last, gives back the very text.
		if undone.must(undone.undo(len(changes) + 1)); undone.load().SavedText() != end {
			t.Errorf("seed %d: after the redo, the site is\n%s", seed, undone.load().SavedText())
		}
		for range changes {
			undone.must(undone.undo(0))
		}
		if undone.load().SavedText() != start || undone.undo(0) == nil {
			t.Errorf("seed %d: after every undo, the site is\n%s", seed, undone.load().SavedText())
		}
	}
}

func TestACommandThatSavesOftenIsOneChange(t *testing.T) {
	s := newSite(t)
	s.must(s.command(addNode(1)))
	before := s.load().SavedText()
	s.must(errors.Join(s.command(addNode(2)), Edit(s.dir, addNode(3)), Edit(s.dir, addUser(1))))
	s.wantListed("command: added r01n1", "command: added r01n[2-3]; cluster.toml [users.u1]")
	if s.must(s.undo(0)); s.load().SavedText() != before {
		t.Errorf("the site is\n%s", s.load().SavedText())
	}
}

func TestAKillLosesNoChangeAndInventsNone(t *testing.T) {
	// The second edit is cut short after so many of its steps.
	for steps := 1; steps <= 3; steps++ {
		for _, sameCommand := range []bool{false, true} {
			s := newSite(t)
			s.must(errors.Join(s.command(addNode(1)), Edit(s.dir, addNode(2)), s.command(removeNode(1))))
			if !sameCommand {
				thisRun = rand.Text()
			}
			s.must(racks.EditAndSave(s.dir, removeNode(2), func(site *racks.Site, edited racks.Text, save func() error) error {
				j, err := openJournal(site, false)
				s.must(err)
				last := *j.last
				next, err := j.prepare(edited, 0)
				if steps >= 2 {
					err = errors.Join(err, save())
				}
				if steps >= 3 { // all but the rename
					err = errors.Join(err, j.commit(next), last.writeLast(site), next.writeNext(site))
				}
				return err
			}))
			s.must(s.command(addUser(1)))
			removals := []string{"command: removed r01n1"}
			if steps >= 2 && sameCommand {
				removals = []string{"command: removed r01n[1-2]"}
			} else if steps >= 2 {
				removals = append(removals, "command: removed r01n2")
			}
			s.wantListed(slices.Concat([]string{"command: added r01n[1-2]"}, removals, []string{"command: cluster.toml [users.u1]"})...)
			if s.must(s.undo(2)); s.load().Nodes[0].Name != "r01n1" {
				t.Errorf("after %d steps, r01n1 does not come back", steps)
			}
		}
	}
}

func TestALostSnapshotLeavesAGap(t *testing.T) {
	for name, harm := range map[string]func(path string, older []byte) error{
		"deleted":       func(path string, _ []byte) error { return os.Remove(path) },
		"cut short":     func(path string, older []byte) error { return os.WriteFile(path, older[:len(older)-9], 0o600) },
		"from a backup": func(path string, older []byte) error { return os.WriteFile(path, older, 0o600) },
	} {
		s := newSite(t)
		s.must(s.command(addNode(1)))
		path := s.load().State.Undo(lastSnapshot)
		older, err := os.ReadFile(path)
		s.must(errors.Join(err, s.command(addNode(2)), harm(path, older), s.command(addNode(3))))
		if listed := s.listed(); len(listed) != 4 || !strings.HasPrefix(listed[2], "gap: ") {
			t.Errorf("%s: got %q", name, listed)
		}
		if err := s.undo(2); err == nil || !strings.Contains(err.Error(), "a gap at 3") {
			t.Errorf("%s: an undo across the gap gives %v", name, err)
		}
		s.must(s.undo(4))
	}
}

func TestARecordThatCannotBeWrittenHoldsUpNoEdit(t *testing.T) {
	s := newSite(t)
	s.must(s.command(addNode(1)))
	blocker, warnings := s.load().State.Undo(nextSnapshot), 0
	Warn = func(error) { warnings++ }
	s.must(errors.Join(os.Mkdir(blocker, 0o700), s.command(addNode(2)), os.Remove(blocker)))
	NoteHandEdits(s.load())
	if s.wantListed("command: added r01n1", "hand edit: added r01n2"); warnings != 1 {
		t.Errorf("%d warnings", warnings)
	}
}

func TestTheRecordIsBounded(t *testing.T) {
	s := newSite(t)
	s.must(s.command(addNode(1)))
	site := s.load()
	j, err := openJournal(site, false)
	s.must(err)
	for number := 2; number < maxEntries+pruneEvery; number++ {
		s.must(os.Link(entryFile(site, 1).Path, entryFile(site, number).Path))
	}
	j.last.Entry.Number = maxEntries + pruneEvery - 1
	s.must(errors.Join(j.last.writeLast(site), s.command(addNode(2))))
	if kept, _ := numbers(site); len(kept) != maxEntries-pruneEvery || slices.Max(kept) != maxEntries+pruneEvery {
		t.Errorf("%d entries are kept, up to %d", len(kept), slices.Max(kept))
	}
	s.must(j.prune(maxEntries, 1))
	s.wantListed("command: added r01n2")
	s.must(s.undo(0))
}

func TestWhatIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		"# BMC password: hunter2\n":                "# BMC password (secret)\n",
		"# the switch's password hunter2\r\n":      "# the switch's password (secret)\r\n",
		"n1,02:00:00:00:00:01,the pw is hunter2\n": "n1,02:00:00:00:00:01,the pw is (secret)\n",
		"# https://admin:hunter2@bmc/\n":           "# https://admin:(secret)@bmc/\n",
		"BMC Password=hunter2":                     "BMC Password=(secret)",
		"ipmi_pw=hunter2":                          "ipmi_pw=(secret)",
		"cores=64":                                 "cores=64",
		"full_name = \"Ada Passmore\"\n":           "full_name = \"Ada Passmore\"\n",
	} {
		got := maskText(text)
		if !strings.HasSuffix(text, "\n") {
			got = maskArgument(text)
		}
		if got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestACopyThatSharesStateIsNotRecordedUntilItIsApplied(t *testing.T) {
	s := newSite(t)
	s.must(racks.Edit(s.dir, func(site *racks.Site) error { return site.SetSetting([]string{"head"}, "state", s.dir+"-state") }))
	s.must(s.command(addNode(1)))
	trial := testSite{t, t.TempDir()}
	s.must(errors.Join(os.CopyFS(trial.dir, os.DirFS(s.dir)), trial.command(removeNode(1)), s.command(addNode(2))))
	if s.wantListed("command: added r01n1", "command: added r01n2"); !errors.Is(trial.undo(0), errOtherSite) {
		t.Error("the copy can undo the site's changes")
	}
	NoteHandEdits(trial.load())
	s.must(trial.command(addNode(3)))
	s.wantListed("command: added r01n1", "command: added r01n2", "hand edit: removed r01n[1-2]", "command: added r01n3")
}

func TestASpreadsheetsSpellingIsNoChangeToNodes(t *testing.T) {
	s := newSite(t)
	s.must(s.command(addUser(1)))
	const saved = "Our nodes\r\nName;MAC;IP;Cores;Password\r\nr01n1;020000000001;10.5.1.1;1.6E+01;a\r\nr01n2;020000000002;10.5.1.2;4,0;b\r\n"
	s.must(errors.Join(os.WriteFile(filepath.Join(s.dir, racks.NodesFile), []byte(saved), 0o644), s.command(removeNode(2)), s.command(setCell(1, "Password", "c"))))
	s.wantListed("command: cluster.toml [users.u1]", "hand edit: added r01n[1-2]", "command: removed r01n2", "command: changed r01n1")
	if s.must(errors.Join(s.undo(0), s.undo(0))); s.load().SavedText().Nodes != saved {
		t.Errorf("after the undos, the file is %q", s.load().SavedText().Nodes)
	}
}
