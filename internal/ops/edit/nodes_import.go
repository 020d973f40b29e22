package edit

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"muster/internal/ops/apply"
	"muster/internal/ops/upgrade"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/racks/imports"
)

// maxListedNodes bounds the lines about single nodes.
const maxListedNodes = 1000

// NodeImport is a file in any format of the package imports, and how to take it.
type NodeImport struct {
	Path    string
	Rack    int // for new nodes that have none
	Renames []imports.Rename
	// Update changes the nodes that the site has, which are otherwise refused.
	Update bool
	DryRun bool
}

// importRun is one reading of the file against the site.
type importRun struct {
	NodeImport
	*racks.Imported
	text      string
	site      *racks.Site
	passwords map[*racks.Node]string // those that muster does not have yet
	say       func(format string, args ...any)
}

// ImportNodes takes all of a file or none of it. saved gets the names of the nodes that it adds or changes, before apply.
func (e Editor) ImportNodes(ctx context.Context, request NodeImport, saved func(names []string) error) error {
	text, err := racks.ReadText(request.Path)
	if err != nil {
		return err
	}
	run := &importRun{NodeImport: request, text: text, say: e.Say}
	if request.DryRun {
		try := func() error { return e.tryImport(ctx, run) }
		if set := e.newImages(run); set != "" && !e.Force {
			err = upgrade.Override(ctx, e.Dir, set, false, e.Say, try) // unforced, it only refuses
		} else {
			err = try()
		}
		if err != nil {
			return err
		}
		return saved(run.report("would add", "would change", "would keep"))
	}
	save := func() error {
		if err := e.Save(ctx, run.edit); err != nil || len(run.passwords) == 0 {
			return err
		}
		if err := secrets.SetBMCPasswords(run.site, run.passwords); err != nil {
			return fmt.Errorf("the nodes are saved, but not their BMCs' passwords; fix this and import the file again with --update:\n%w", err)
		}
		return nil
	}
	if set := e.newImages(run); set != "" {
		err = upgrade.Override(ctx, e.Dir, set, e.Force, e.Say, save)
	} else {
		err = save()
	}
	if err != nil {
		return err
	}
	if err := saved(run.report("added", "changed", "kept")); err != nil {
		return err
	}
	return e.Apply(ctx)
}

// tryImport makes the change in memory, under the checks that the real one must pass.
func (e Editor) tryImport(ctx context.Context, run *importRun) error {
	return racks.EditAndSave(e.Dir, run.edit, func(site *racks.Site, _ racks.Text, _ func() error) error {
		if e.Force || e.NoApply && len(run.Changes) == 0 {
			return nil
		}
		return apply.Check(ctx, site)
	})
}

// newImages gives the nodes whose image the import would set, by their present names. An upgrade may be setting it too.
func (e Editor) newImages(run *importRun) string {
	if !run.Update {
		return ""
	}
	site, err := racks.Load(e.Dir)
	if err != nil {
		return ""
	}
	names := racks.Names(site.Nodes)
	trial := importRun{NodeImport: run.NodeImport, text: run.text, say: func(string, ...any) {}}
	if trial.edit(site) != nil { // the real run reports it
		return ""
	}
	var set []string
	for i, name := range names {
		if trial.changes(site.Nodes[i], "image") {
			set = append(set, name)
		}
	}
	return strings.Join(set, ",")
}

func (r *importRun) edit(site *racks.Site) error {
	file, err := imports.Read(r.Path, r.text, imports.Options{Site: site, Renames: r.Renames, Update: r.Update})
	for _, note := range file.Notes {
		r.say("%s", note)
	}
	if err != nil {
		return err
	}
	r.checkPasswords(file)
	if r.Imported, err = site.ImportFile(file.Table, r.Rack, r.Update); err != nil {
		return err
	}
	r.site, r.passwords = site, map[*racks.Node]string{}
	added := r.addedSet()
	for i, password := range file.Passwords {
		node := r.ByRow[i]
		if password == "" || !added[node] && !r.changes(node, "name") && hasOwnPassword(site, node, password) {
			continue
		}
		if err := secrets.CheckBMCPassword(password, node); err != nil {
			return fmt.Errorf("%s:%d: %w", r.Path, file.Table.Rows[i].Line, err)
		}
		r.passwords[node] = password
	}
	return checkImages(site, r.touched())
}

// checkPasswords goes before the import, so that a bad password is named with the other bad lines.
func (r *importRun) checkPasswords(file imports.File) {
	for i, password := range file.Passwords {
		row := file.Table.Rows[i]
		node := &racks.Node{Resolved: racks.Resolved{Power: racks.Wiring{BMC: file.Table.Cell(row, "bmc")}}}
		if err := secrets.CheckBMCPassword(password, node); err != nil && password != "" {
			file.Table.Faults.Add(row.Line, fmt.Errorf("%s:%d: %w; --column %s= leaves the passwords out", r.Path, row.Line, err, imports.PasswordColumn))
		}
	}
}

// hasOwnPassword is false if the node only shares the common password, which may change.
func hasOwnPassword(site *racks.Site, node *racks.Node, password string) bool {
	path, old, _ := secrets.BMCPassword(site, node)
	return old == password && slices.Contains([]string{node.Name, node.MAC.String()}, filepath.Base(path))
}

func (r *importRun) changes(node *racks.Node, column string) bool {
	return slices.ContainsFunc(r.Changes[node], func(change racks.CellChange) bool { return change.Column == column })
}

func (r *importRun) addedSet() map[*racks.Node]bool {
	added := make(map[*racks.Node]bool, len(r.Added))
	for _, node := range r.Added {
		added[node] = true
	}
	return added
}

// touched gives the nodes that are added or changed, in the file's order.
func (r *importRun) touched() []*racks.Node {
	added := r.addedSet()
	return slices.DeleteFunc(slices.Clone(r.ByRow), func(node *racks.Node) bool {
		return !added[node] && r.Changes[node] == nil && r.passwords[node] == ""
	})
}

// report says what the import does, in the tense of the verbs, and gives the names of the nodes that it touches.
func (r *importRun) report(add, change, keep string) []string {
	touched, added := r.touched(), r.addedSet()
	var changed []*racks.Node
	for i, node := range touched {
		isNew := added[node]
		if !isNew {
			changed = append(changed, node)
		}
		if isNew && r.DryRun && i < maxListedNodes {
			r.say("%s: %s", node.Name, r.describeCells(node))
		} else if !isNew && len(changed) <= maxListedNodes {
			r.say("%s: %s", node.Name, r.describeChanges(node))
		}
	}
	if len(r.Added) > 0 {
		r.say("%s %s", add, describeAdded(r.Added))
	}
	if len(changed) > 0 {
		r.say("%s %s", change, racks.Fold(changed))
	}
	if same := len(r.ByRow) - len(touched); same > 0 {
		r.say("no change to %d of the file's %d nodes", same, len(r.ByRow))
	}
	if len(r.passwords) > 0 {
		r.say("%s the BMC's password of %d of the nodes", keep, len(r.passwords))
	}
	return racks.Names(touched)
}

func (r *importRun) describeCells(node *racks.Node) string {
	var cells []string
	for _, column := range r.site.Columns[1:] {
		if cell := node.Get(column); cell != "" && r.site.ReadsColumn(column) {
			cells = append(cells, column+" "+cell)
		}
	}
	return strings.Join(cells, ", ")
}

func (r *importRun) describeChanges(node *racks.Node) string {
	var changes []string
	for _, change := range r.Changes[node] {
		changes = append(changes, fmt.Sprintf("%s %.60q to %.60q", change.Column, change.Old, change.New))
	}
	if r.passwords[node] != "" {
		changes = append(changes, "the BMC's password")
	}
	return strings.Join(changes, ", ")
}
