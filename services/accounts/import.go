package accounts

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Imported is what became of one row of a file.
type Imported struct {
	Line    int      `json:"line"`
	Name    string   `json:"name"`
	UID     int      `json:"uid"`
	Result  string   `json:"result"`  // add, update or keep
	Changed []string `json:"changed"` // the settings of an update
}

// Import adds the file's users, or names every bad line. Only with update may it change a user that the site has.
func (d *Draft) Import(ctx context.Context, file *UserFile, update bool) ([]Imported, error) {
	if d.site.NIS.Domain != "" {
		return nil, fmt.Errorf("accounts come from the NIS domain %s: add them there", d.site.NIS.Domain)
	} else if err := d.readReserved(ctx); err != nil {
		return nil, err
	}
	lines := map[string]int{}
	var numbered, others []userRow
	for _, row := range file.rows {
		if first, twice := lines[row.name]; twice {
			file.addFault(row.line, fmt.Errorf("%.40q is on line %d too", row.name, first))
		} else if lines[row.name] = row.line; row.uid != 0 {
			numbered = append(numbered, row)
		} else {
			others = append(others, row)
		}
	}
	var results []Imported
	for _, row := range slices.Concat(numbered, others) { // so that no uid is chosen which a later line asks for
		result, err := d.importRow(ctx, row, update)
		file.addFault(row.line, err)
		results = append(results, result)
	}
	slices.SortFunc(results, func(a, b Imported) int { return a.Line - b.Line })
	return results, file.err()
}

func (d *Draft) importRow(ctx context.Context, row userRow, update bool) (Imported, error) {
	result := Imported{Line: row.line, Name: row.name, Result: "add", Changed: []string{}}
	user, exists := d.Users[row.name]
	if !exists {
		err := d.Add(ctx, row.name, row.uid, row.change)
		result.UID = d.Users[row.name].UID
		return result, err
	} else if row.uid != 0 && row.uid != user.UID {
		return result, fmt.Errorf("%s has the uid %d in the site, not %d, and an import changes no uid", row.name, user.UID, row.uid)
	}
	changed, err := d.Set(row.name, row.change)
	if result.UID, result.Result = user.UID, "keep"; err != nil || len(changed) == 0 {
		return result, err
	} else if !update {
		return result, fmt.Errorf("%s is a user already, with other settings (%s); --update takes the file's", row.name, strings.Join(changed, ", "))
	}
	result.Result, result.Changed = "update", changed
	return result, nil
}
