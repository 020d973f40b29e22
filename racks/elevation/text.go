package elevation

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"muster/racks"
)

var ansi = map[string]string{Green: "32", Blue: "36", Yellow: "33", Red: "1;31", Grey: "2"}

// Text draws a rack a line to a unit, in colour if asked.
func Text(rack Rack, look func(*racks.Node) Look, colour bool) string {
	nameWidth, width := 0, 30
	for _, node := range rack.Nodes() {
		nameWidth = max(nameWidth, len(node.Name))
	}
	describe := func(item racks.RackItem) (text, tint string) {
		if item.Node == nil {
			return caption(item), ""
		}
		shown := look(item.Node)
		return fmt.Sprintf("%-*s  %-15s  %s", nameWidth, item.Label, item.Node.IP, shown.Caption), ansi[shown.Colour]
	}
	for _, item := range slices.Concat(rack.Mounted, rack.Loose) {
		text, _ := describe(item)
		width = max(width, utf8.RuneCountInString(text))
	}
	line := func(unit, text, tint string) string {
		text = fmt.Sprintf("%-*s", width, text)
		if colour && tint != "" {
			text = "\x1b[" + tint + "m" + text + "\x1b[0m"
		}
		return fmt.Sprintf("%2s | %s |\n", unit, text)
	}

	rows := make([]string, rack.Height)
	for i := range rows {
		rows[i] = line(fmt.Sprint(rack.Height-i), "", "")
	}
	for _, item := range rack.Mounted {
		text, tint := describe(item)
		for unit := item.Top(); unit >= item.Unit; unit-- {
			rows[rack.Height-unit], text = line(fmt.Sprint(unit), text, tint), `  "`
		}
	}
	edge := "   +" + strings.Repeat("-", width+2) + "+\n"
	if rack.Height > 0 {
		rows = append(rows, edge)
	}
	for _, item := range rack.Loose {
		text, tint := describe(item)
		rows = append(rows, line("-", text, tint))
	}
	if len(rack.Loose) > 0 {
		rows = append(rows, edge)
	}
	return "     " + rack.Title() + "\n" + edge + strings.Join(rows, "")
}
