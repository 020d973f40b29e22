package webbase

import (
	"html/template"
	"regexp"
)

var backquoted = regexp.MustCompile("`([^`]+)`")

// Prose sets what stands between backquotes as code.
func Prose(text string) template.HTML {
	return template.HTML(backquoted.ReplaceAllString(template.HTMLEscapeString(text), "<code>$1</code>"))
}
