package racks

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func TestAWrongTypeIsNamedInPlainWords(t *testing.T) {
	for text, want := range map[string]string{
		`format = "1"`:                          ":1: format must be a number",
		`format = 1.5`:                          ":1: format must be a whole number",
		"\nname = 7":                            ":2: name must be text in quotes",
		"[services]\nntp = 'no'":                ":2: services.ntp must be true or false",
		"[network]\ncidr = '10.5.0.0'":          `:2: network.cidr must be a network such as "10.5.0.0/16", not "10.5.0.0"`,
		"hosts = { a = '10.5.0.2', b = 'fs1' }": `:1: hosts.b must be an address such as "10.5.0.1", not "fs1"`,
		"[access]\nadmins = 'ada'":              ":2: access.admins must be a list in [ ], each item text in quotes",
		"[[boot]]":                              ":1: boot must be a table, headed [boot]",
		"mounts = '/home'":                      ":1: mounts must be a list of tables, each headed [[mounts]]",
		"[[mounts]]\n[[mounts]]\npath = 1":      ":3: mounts.path must be text",
		"name = 'a":                             ":1: ",
	} {
		wantError(t, new(Site).useSettings(text+"\n"), SettingsFile+want)
	}
}

// settingPaths lists every key of cluster.toml, with k for a name of the admin's. A list of tables ends a line of headers.
func settingPaths(headers, path string, holds reflect.Type, visit func(headers, path string)) {
	if holds.Kind() == reflect.Pointer {
		holds = holds.Elem()
	}
	if path != "" {
		visit(headers, path[1:])
	}
	if isTableList(holds) {
		headers, holds = headers+"[["+path[1:]+"]]\n", holds.Elem()
	}
	if holds.Kind() == reflect.Map {
		settingPaths(headers, path+".k", holds.Elem(), visit)
	} else if isTable(holds) {
		for _, field := range reflect.VisibleFields(holds) {
			if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
				settingPaths(headers, path+"."+name, field.Type, visit)
			}
		}
	}
}

func TestNoErrorAboutTheSettingsNamesAGoType(t *testing.T) {
	goWords := regexp.MustCompile(`racks\.[A-Z]|netip|time\.[A-Z]|toml\.|Parse[A-Z]|\b(struct|slice|u?int\d*|float\d+|bool|string)\b|map\[|cannot (decode|store)|%!`)
	values := []string{`"x"`, `""`, "-1", "9999999999", "1.5", "true", "2027-01-01", "10:00:00", "2027-01-01T10:00:00Z", "[]", "[1]", `["x"]`, "[[1]]", "[{}]", "{}", "{ k = 1 }"}
	tried := 0
	settingPaths("", "", reflect.TypeFor[Settings](), func(headers, path string) {
		texts := []string{headers + "[" + path + "]\n", headers + "[[" + path + "]]\n", headers + "[" + path + ".k.k]\n"}
		key := path
		if dot := strings.LastIndex(path, "."); dot >= 0 {
			if key = path[dot+1:]; !strings.HasSuffix(headers, "[["+path[:dot]+"]]\n") {
				headers += "[" + path[:dot] + "]\n"
			}
		}
		for _, value := range values {
			texts = append(texts, headers+key+" = "+value+"\n", headers+key+".k = "+value+"\n")
		}
		for _, text := range texts {
			tried++
			if err := new(Site).useSettings(text); err != nil && goWords.MatchString(err.Error()) {
				t.Errorf("%q: %v", text, err)
			}
		}
	})
	if tried < 3000 {
		t.Errorf("tried only %d files", tried)
	}
}
