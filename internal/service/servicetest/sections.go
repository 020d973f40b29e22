package servicetest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"muster/internal/service"
	"muster/services"
)

// section is a part of a golden file: a service's summary, or a file's text.
type section struct{ title, text string }

// sections gives what the named services render for one head.
func sections(t *testing.T, system string, names []string, sources map[string]string) (all []section) {
	t.Helper()
	site, plan, mask := renderSite(t, system)
	references := maps.Clone(sources)
	for _, step := range plan.Steps {
		for _, file := range step.NodeFiles {
			if !slices.Contains(names, step.Name) {
				references[string(file.Data)] = "the node file " + file.Path + " of the service " + step.Name
			}
		}
	}
	addFiles := func(prefix string, files []service.File) {
		for _, file := range files {
			all = append(all, section{prefix + file.Path, mask(abridge(string(file.Data), references))})
		}
	}
	for _, name := range names {
		i := slices.IndexFunc(plan.Steps, func(step services.Step) bool { return step.Name == name })
		if i < 0 {
			continue // it may be the other head's
		}
		step := plan.Steps[i]
		all = append(all, section{"service " + name, mask(summary(site, step))})
		addFiles("", step.Files)
		addFiles("node ", step.NodeFiles)
		addFiles("node ", profileFiles(site, step.Service))
	}
	return all
}

// abridge replaces a copied file by its name, also where a service has put lines above it.
func abridge(text string, references map[string]string) string {
	above := ""
	for line := range strings.Lines(text) {
		if source, found := references[text[len(above):]]; found {
			return above + "<a copy of " + source + ">\n"
		}
		above += line
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		return text + "<no final newline>\n"
	}
	return text
}

// readSources gives the paths of the files under dirs, by their text.
func readSources(t *testing.T, dirs []string) map[string]string {
	t.Helper()
	sources := map[string]string{}
	for _, dir := range dirs {
		must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			} else if entry.Name() == "testdata" || entry.Name() == "port" {
				return fs.SkipDir
			} else if !entry.Type().IsRegular() {
				return nil
			}
			data, err := os.ReadFile(path)
			sources[string(data)] = path
			return err
		}))
	}
	return sources
}

// merge keeps once what the heads share, and marks the rest with its head. Debian's own sections come last.
func merge(freebsd, debian []section) (merged []section) {
	for _, part := range freebsd {
		if !slices.Contains(debian, part) {
			part.title += " [freebsd]"
		}
		merged = append(merged, part)
	}
	for _, part := range debian {
		if slices.Contains(freebsd, part) {
			continue
		}
		if i := slices.IndexFunc(freebsd, func(other section) bool { return other.text == part.text }); i >= 0 {
			part.text = "<the same as FreeBSD's " + freebsd[i].title + ">\n"
		}
		merged = append(merged, section{part.title + " [debian]", part.text})
	}
	return merged
}
