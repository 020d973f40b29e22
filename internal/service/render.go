package service

import (
	"bytes"
	"text/template"
)

// Banner opens each generated file whose comments start with #.
const Banner = "# Written by `muster apply`, which undoes edits. Change the site instead.\n"

// Render fills in one of muster's own templates, so a fault in it is a bug and panics.
func Render(text string, data any) []byte {
	var out bytes.Buffer
	if err := template.Must(template.New("").Parse(text)).Execute(&out, data); err != nil {
		panic(err)
	}
	return out.Bytes()
}

// RenderConfig is Render below the banner.
func RenderConfig(text string, data any) []byte { return Render(Banner+text, data) }
