package form

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"muster/docs/examples"
)

// OwnDir, in a user's home, holds that user's forms.
const OwnDir = "muster-forms"

// Found is a form, or the reason why its file is of no use.
type Found struct {
	// ID names the form in addresses and in jobs' records.
	ID   string
	Path string
	Own  bool
	Form *Form
	Err  error
}

// Find reads the forms that come with muster, those in the application tree, and the user's own.
func Find(apps, home string) (all []Found) {
	stock, _ := fs.Glob(examples.Files, "*.form.toml")
	for _, name := range stock {
		found := Found{ID: strings.TrimSuffix(name, ".form.toml"), Path: "(built in) " + name}
		text, _ := examples.Files.ReadFile(name)
		found.Form, found.Err = Parse(found.Path, string(text))
		all = append(all, found)
	}
	add := func(prefix, dir, pattern string) {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			// Editors and macOS leave hidden files beside the real ones.
			if !strings.Contains("/"+name, "/.") {
				found := Found{ID: prefix + "/" + name, Path: filepath.Join(dir, name), Own: prefix == "own"}
				found.Form, found.Err = Read(found.Path)
				all = append(all, found)
			}
		}
	}
	for _, pattern := range []string{"*/form.toml", "*/*.form.toml", "*/*/form.toml", "*/*/*.form.toml"} {
		add("apps", apps, pattern)
	}
	add("own", filepath.Join(home, OwnDir), "*.toml")
	return all
}
