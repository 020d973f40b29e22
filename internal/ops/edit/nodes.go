package edit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"muster/internal/ops/upgrade"
	"muster/internal/service"
	"muster/racks"
	"muster/racks/imports"
)

// NewNodes are the cells of nodes to add. An empty one gets its default.
type NewNodes struct {
	Name, IP    string // these suit one node only
	Rack, Cores string
	Unit        string // of the next node; the others follow upwards
	Groups      []string
}

// Table gives a row for each MAC, and moves Unit past them.
func (n *NewNodes) Table(macs []string) *racks.Table {
	table := &racks.Table{Columns: racks.BaseColumns}
	for _, mac := range macs {
		table.Rows = append(table.Rows, racks.Row{Cells: []string{n.Name, mac, n.IP, n.Rack, n.Unit, n.Cores, strings.Join(n.Groups, " ")}})
		if number, err := strconv.Atoi(n.Unit); err == nil {
			n.Unit = strconv.Itoa(number + 1)
		}
	}
	return table
}

// AddNodes adds all of the table or none of it. rack is for rows that give none, and saved gets the new names before apply.
func (e Editor) AddNodes(ctx context.Context, table *racks.Table, rack int, saved func(names []string) error) error {
	var added []*racks.Node
	return e.Run(ctx, Change{
		Edit: func(site *racks.Site) (err error) {
			if added, err = site.Import(table, rack); err != nil {
				return err
			}
			return checkImages(site, added)
		},
		Saved: func() error {
			e.Say("added %s", describeAdded(added))
			return saved(racks.Names(added))
		},
	})
}

func describeAdded(nodes []*racks.Node) string {
	if len(nodes) == 1 {
		return fmt.Sprintf("%s at %s", nodes[0].Name, nodes[0].IP)
	}
	return fmt.Sprintf("%d nodes: %s", len(nodes), racks.Fold(nodes))
}

// RemoveNodes takes the sets' nodes out of the site.
func (e Editor) RemoveNodes(ctx context.Context, sets []string) error {
	var nodes []*racks.Node
	return e.Run(ctx, Change{
		Edit: func(site *racks.Site) (err error) {
			nodes, err = site.Select(sets...)
			site.Remove(nodes)
			return err
		},
		Saved: func() error {
			e.Say("removed %s", racks.Fold(nodes))
			return nil
		},
	})
}

// Cell is a value for a column of nodes.csv.
type Cell struct {
	Column, Value string
	// Sign is '+' or '-' if the value's items join or leave those in the cell.
	Sign byte
}

// ParseCell reads KEY=VALUE, and for a column that holds a list, KEY+=VALUE and KEY-=VALUE.
func ParseCell(pair string) (Cell, error) {
	key, value, found := strings.Cut(pair, "=")
	cell := Cell{Value: value}
	if key = strings.TrimSpace(key); strings.HasSuffix(key, "+") || strings.HasSuffix(key, "-") {
		key, cell.Sign = key[:len(key)-1], key[len(key)-1]
	}
	switch cell.Column = racks.ColumnName(key); {
	case !found || cell.Column == "" || strings.ContainsAny(cell.Column, "\r\n"):
		return Cell{}, fmt.Errorf("%q is not KEY=VALUE", pair)
	case cell.Sign != 0 && !slices.Contains(racks.ListColumns, cell.Column):
		return Cell{}, fmt.Errorf("%c= is for the columns %s, and %q is neither", cell.Sign, strings.Join(racks.ListColumns, " and "), key)
	case cell.Sign != 0 && strings.TrimSpace(value) == "":
		return Cell{}, fmt.Errorf("%q needs a value after the =", pair)
	}
	return cell, nil
}

// SetCells changes columns of the set's nodes. Setting the image of a node in an unfinished upgrade needs Force.
func (e Editor) SetCells(ctx context.Context, set string, cells []Cell) (err error) {
	save := func() error {
		return e.Save(ctx, func(site *racks.Site) error { return e.setCells(site, set, cells) })
	}
	if slices.ContainsFunc(cells, func(cell Cell) bool { return strings.EqualFold(cell.Column, "image") }) {
		err = upgrade.Override(ctx, e.Dir, set, e.Force, e.Say, save)
	} else {
		err = save()
	}
	if err != nil {
		return err
	}
	return e.Apply(ctx)
}

func (e Editor) setCells(site *racks.Site, set string, cells []Cell) error {
	nodes, err := site.Select(set)
	if err != nil {
		return err
	}
	for _, cell := range cells {
		cell.Column = site.SpellColumn(cell.Column)
		e.warnOfColumn(site, cell)
		switch cell.Sign {
		case '+':
			err = site.AddItems(nodes, cell.Column, cell.Value)
		case '-':
			var absent []string
			if absent, err = site.RemoveItems(nodes, cell.Column, cell.Value); len(absent) > 0 {
				e.Say("warning: none of the nodes had %s in %s", strings.Join(absent, " or "), cell.Column)
			}
		default:
			err = site.SetCell(nodes, cell.Column, cell.Value)
		}
		if err != nil {
			return err
		}
	}
	return checkImages(site, nodes)
}

func (e Editor) warnOfColumn(site *racks.Site, cell Cell) {
	isNew := !slices.Contains(site.Columns, cell.Column)
	if isNew && cell.Value != "" {
		e.Say("%s gets the new column %q", racks.NodesFile, cell.Column)
	}
	if site.ReadsColumn(cell.Column) {
		return
	}
	switch near := cmp.Or(site.NearColumn(cell.Column), imports.Meaning(cell.Column)); {
	case racks.NamesPassword(cell.Column) && cell.Value != "":
		e.Say("warning: every user can read %s, and muster does not use %q; give a BMC's password to `muster power password`", racks.NodesFile, cell.Column)
	case cell.Column == "role":
		e.Say("warning: muster does not use the column role; a node has the role of its groups, as set in %s", racks.SettingsFile)
	case isNew && near != "":
		e.Say("warning: muster does not use the column %q; did you mean %s?", cell.Column, near)
	}
}

func checkImages(site *racks.Site, nodes []*racks.Node) error {
	checked := map[string]bool{"": true}
	for _, node := range nodes {
		if image := node.Get("image"); !checked[image] {
			if err := service.CheckImage(site, image); err != nil {
				return err
			}
			checked[image] = true
		}
	}
	// A node's groups may bring a driver, whichever way it gets its image.
	for _, image := range site.ImagesInUse() {
		booting := slices.DeleteFunc(slices.Clone(nodes), func(node *racks.Node) bool { return node.Image != image })
		if err := service.CheckDrivers(site, image, booting); err != nil {
			return err
		}
	}
	return nil
}
