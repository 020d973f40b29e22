package elevation

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"muster/racks"
)

// Sizes in pixels.
const (
	unitHeight  = 16
	bayWidth    = 200
	railWidth   = 22
	titleHeight = 24
	gap         = 12
	letterWidth = 7
	rackWidth   = railWidth + bayWidth + gap

	racksInRow = 6
)

// SVG draws racks side by side, six to a row. The result is a file of its own and
// also fit to stand in an HTML page: it has no script or style, and all text is escaped.
func SVG(all []Rack, look func(*racks.Node) Look) string {
	var body strings.Builder
	top := 0
	for row := range slices.Chunk(all, racksInRow) {
		units, loose := 0, 0
		for _, rack := range row {
			units, loose = max(units, rack.Height), max(loose, len(rack.Loose))
		}
		for i, rack := range row { // all stand on one floor
			fmt.Fprintf(&body, `<g transform="translate(%d %d)">`+"\n", i*rackWidth, top+(units-rack.Height)*unitHeight)
			drawRack(&body, rack, look)
			body.WriteString("</g>\n")
		}
		top += titleHeight + (units+loose)*unitHeight + gap
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="monospace" font-size="11" fill="#1a1a1a">
<rect width="%[1]d" height="%[2]d" fill="#fff"/>
%s</svg>
`, min(len(all), racksInRow)*rackWidth, top, body.String())
}

func drawRack(out *strings.Builder, rack Rack, look func(*racks.Node) Look) {
	topOf := func(unit int) int { return titleHeight + (rack.Height-unit)*unitHeight }
	fmt.Fprintf(out, `<text x="%d" y="16" text-anchor="middle" font-size="13" font-weight="bold">%s</text>`+"\n", railWidth+bayWidth/2, rack.Title())
	fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" fill="#f7f7f7" stroke="#555"/>`+"\n", railWidth, titleHeight, bayWidth, rack.Height*unitHeight)
	out.WriteString(`<g text-anchor="end" font-size="9" fill="#666">`)
	for unit := rack.Height; unit > 0; unit-- {
		fmt.Fprintf(out, `<text x="%d" y="%d">%d</text>`, railWidth-4, topOf(unit)+11, unit)
	}
	out.WriteString("</g>\n")
	for _, item := range rack.Mounted {
		drawItem(out, item, topOf(item.Top()), max(item.Height, 1)*unitHeight, look)
	}
	for i, item := range rack.Loose {
		drawItem(out, item, topOf(-i)+gap/2, unitHeight, look)
	}
}

func drawItem(out *strings.Builder, item racks.RackItem, top, height int, look func(*racks.Node) Look) {
	shown, tooltip := Look{Colour: "#e8e4f0"}, caption(item)
	if item.Node != nil {
		shown = look(item.Node)
		tooltip = strings.TrimSpace(fmt.Sprintf("%s %s %s", item.Label, item.Node.IP, cmp.Or(shown.Detail, shown.Caption)))
	}
	element, attributes := "g", ""
	if shown.Link != "" {
		element, attributes = "a", ` href="`+html.EscapeString(shown.Link)+`"`
	}
	const letters = bayWidth / letterWidth
	state, baseline := clip(shown.Caption, letters/2), top+height/2+4
	fmt.Fprintf(out, `<%s%s><title>%s</title><rect x="%d" y="%d" width="%d" height="%d" fill="%s" stroke="#555"/><text x="%d" y="%d">%s</text>`,
		element, attributes, html.EscapeString(tooltip), railWidth, top, bayWidth, height, html.EscapeString(cmp.Or(shown.Colour, Grey)),
		railWidth+4, baseline, html.EscapeString(clip(caption(item), letters-len([]rune(state)))))
	if state != "" {
		fmt.Fprintf(out, `<text x="%d" y="%d" text-anchor="end">%s</text>`, railWidth+bayWidth-4, baseline, html.EscapeString(state))
	}
	fmt.Fprintf(out, "</%s>\n", element)
}

func clip(text string, letters int) string {
	if runes := []rune(text); len(runes) > letters {
		return string(runes[:letters-1]) + "…"
	}
	return text
}
