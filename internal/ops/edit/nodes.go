package edit

import (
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
			if len(added) == 1 {
				e.Say("added %s at %s", added[0].Name, added[0].IP)
			} else {
				e.Say("added %d nodes: %s", len(added), racks.Fold(added))
			}
			return saved(racks.Names(added))
		},
	})
}

// ImportNodes is AddNodes for a file in any format of the package imports.
func (e Editor) ImportNodes(ctx context.Context, path string, rack int, saved func(names []string) error) error {
	text, err := racks.ReadText(path)
	if err != nil {
		return err
	}
	table, notes, err := imports.Read(path, text)
	for _, skipped := range notes {
		e.Say("%s", skipped)
	}
	if err != nil {
		return err
	}
	return e.AddNodes(ctx, table, rack, saved)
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
type Cell struct{ Column, Value string }

// ParseCell reads KEY=VALUE.
func ParseCell(pair string) (Cell, error) {
	key, value, found := strings.Cut(pair, "=")
	column := racks.ColumnName(key)
	if !found || column == "" || strings.ContainsAny(column, "\r\n") {
		return Cell{}, fmt.Errorf("%q is not KEY=VALUE", pair)
	}
	return Cell{column, value}, nil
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
		if i := slices.IndexFunc(site.Columns, func(known string) bool { return strings.EqualFold(known, cell.Column) }); i >= 0 {
			cell.Column = site.Columns[i]
		} else if cell.Value != "" {
			e.Say("%s gets the new column %q", racks.NodesFile, cell.Column)
		}
		if err := site.SetCell(nodes, cell.Column, cell.Value); err != nil {
			return err
		}
	}
	return checkImages(site, nodes)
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
