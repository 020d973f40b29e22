package form

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"unicode/utf16"
)

const start = "title = 'Solver'\nscript = 'solve'\n"

func TestFaultsHaveTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"script = 'x'":                                "f:1: the form needs a title",
		"title = 'x'":                                 "f:1: the form needs a script",
		"title = 'x'\nscript = '#!/bin/tcsh'":         "f:2: the script must be for sh",
		"title = 'x\n":                                "f:1: ",
		"title =\u00a0'x'":                            "look for a no-break space",
		"title = “x”":                                 "or a curly quote",
		"title = 5":                                   "f:1: title must be text in quotes",
		start + "titel = 'x'":                         "f:3: unknown setting titel",
		start + "[job]\n\ntime = '2:30'":              `f:5: job.time: "2:30" is not a time with its unit`,
		start + "[job]\ncores = '4'":                  "f:4: job.cores must be a number",
		start + "[job]\ncores = 0":                    "f:4: job.cores: this must be at least 1",
		start + "job.queue = 'a -V'":                  "f:3: job.queue:",
		start + "[job]\nparallel = 'pvm'":             "f:4: job.parallel is",
		start + "[field]\nname = 'a'\n[field]":        "f:3: field must be a list of tables, each headed [[field]]",
		start + "[[field]]\nlabel = 'a'":              `f:3: field "": name is`,
		start + "[[field]]\nname = 'PATH'":            `f:4: field "PATH": name is`,
		start + "[[field]]\nname = 'a;b'":             `f:4: field "a;b": name is`,
		start + "[[field]]\nname='a'\ntype='int'":     `f:5: field "a": type is one of`,
		start + "[[field]]\nname='a'\ntype='choice'":  `f:3: field "a": type = "choice" and a list`,
		start + "[[field]]\nname='a'\nmin=1":          `f:5: field "a": min is a number, for the types`,
		start + "[[field]]\nname='a'\ndefault=[1]":    `f:5: field "a": default must be`,
		start + "[[field]]\nname='a'\nchoices=['']":   `f:5: field "a": the choice ""`,
		start + "[[field]]\ndefault=1\nrequired='no'": "f:5: field.required must be true or false",

		start + "[[field]]\nname='a'\n[[field]]\nname='a'":                    `f:6: field "a": another field has this name`,
		start + "[[field]]\nname='a'\ntype='integer'\nmax=5\ndefault=6":       `f:7: field "a": default: this must be at most 5`,
		start + "[[field]]\nname='A'\n[[field]]\nname='b'\ntype='frobnicate'": "\nf:7: ",
	} {
		if _, err := Parse("f", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", text, err, want)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestAFileFromWindowsReadsTheSame(t *testing.T) {
	clean, path := "title = 'Löser'\nscript = '''\n#!/bin/sh\nsolve\n'''\n", filepath.Join(t.TempDir(), "form.toml")
	want := &Form{Title: "Löser", Script: "#!/bin/sh\nsolve"}
	crlf, wide := "\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n"), ""
	for _, unit := range utf16.Encode([]rune(crlf)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for _, text := range []string{clean, crlf, wide, strings.ReplaceAll(clean, "\n", "\r")} {
		write(t, path, text)
		if got, err := Read(path); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestABadFormHidesNoOther(t *testing.T) {
	apps, home := t.TempDir(), t.TempDir()
	write(t, apps+"/bad/form.toml", "title = ")
	write(t, apps+"/huge/form.toml", strings.Repeat("#", maxSize+1))
	write(t, apps+"/solver/2.1/form.toml", start)
	write(t, apps+"/solver/mesh.form.toml", start)
	write(t, apps+"/solver/._mesh.form.toml", "\x00")
	write(t, apps+"/solver/pyproject.toml", "[project]")
	write(t, home+"/muster-forms/mine.toml", start)
	if err := syscall.Mkfifo(apps+"/solver/form.toml", 0o644); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, found := range Find(apps, home) {
		if found.Err != nil {
			found.ID = "!" + found.ID
		}
		got = append(got, found.ID)
	}
	want := "mpi !apps/bad/form.toml !apps/huge/form.toml !apps/solver/form.toml apps/solver/mesh.form.toml apps/solver/2.1/form.toml own/mine.toml"
	if strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
}

func TestClean(t *testing.T) {
	bounded := Field{Type: Integer, Min: new(1.0), Max: new(99.0)}
	for _, c := range []struct {
		field       Field
		typed, want string // ! for a refusal
	}{
		{bounded, " 010 ", "10"}, {bounded, "100", "!"}, {bounded, "0", "!"}, {bounded, "1.5", "!"}, {bounded, "1,000", "!"}, {bounded, "", ""},
		{Field{Type: Number}, "-1e-6", "-1e-6"}, {Field{Type: Number}, "1,5", "!"}, {Field{Type: Number}, "NaN", "!"}, {Field{Type: Number}, "0x1p2", "!"},
		{Field{Type: Text, Required: true}, " ", "!"}, {Field{Type: Text}, "a\nb", "!"}, {Field{Type: Text}, strings.Repeat("a", maxValue+1), "!"},
		{Field{Type: Lines}, " a\n\tb", " a\n\tb"}, {Field{Type: Lines}, "a\x00", "!"},
		{Field{Type: Choice, Choices: []string{"a"}}, "b", "!"}, {Field{Type: Checkbox}, "yes", "yes"}, {Field{Type: Checkbox}, "$(x)", "!"},
	} {
		got, err := c.field.Clean(c.typed)
		if err != nil {
			got = "!"
		}
		if got != c.want {
			t.Errorf("%s %.20q gave %q (%v), want %q", c.field.Type, c.typed, got, err, c.want)
		}
	}
}

func TestOptions(t *testing.T) {
	for typed, want := range map[string]string{
		"time=2:30:00": "-l h_rt=9000", "time=1d 12H": "-l h_rt=129600", "time=1.5 hours": "-l h_rt=5400", "time=90 min": "-l h_rt=5400",
		"time=30": "", "time=2:30": "", "time=0s": "", "time=1h,gpu=1": "", "time=1 month": "", "time=999999999d": "",
		"memory=1.5 GB": "-l h_vmem=1536M", "memory=500m": "-l h_vmem=500M", "memory=2": "", "memory=0G": "", "memory=1G,gpu=1": "",
		"cores=8": "-pe smp 8", "cores=1-": "", "cores=-1": "",
		"queue=bigmem.q": "-q bigmem.q", "queue=-V": "", "queue=*": "", "queue=a,b": "", "project=astro": "-P astro", "project=a\n-V": "",
	} {
		input, value, _ := strings.Cut(typed, "=")
		options, faults := Options(Values{input: value})
		if got := strings.Join(options, " "); got != want || (faults[input] != "") != (want == "") {
			t.Errorf("%q gave %q and %q, want %q", typed, got, faults, want)
		}
	}
}

func TestFieldsStayText(t *testing.T) {
	form, err := Parse("f", "title='x'\nscript='printf %s \"$text\"'\n[[field]]\nname='text'\ntype='lines'")
	if err != nil {
		t.Fatal(err)
	}
	for _, typed := range []string{"", "~", "a=~", `'; touch ran; '`, "$(touch ran) `touch ran` \\ \" *", "a\n#$ -l gpu=1\n"} {
		dir := t.TempDir()
		script, fields := form.Files(Values{"field-text": typed})
		write(t, filepath.Join(dir, FieldsFile), fields)
		shell := exec.Command("sh", "-c", strings.Replace(script, ". /etc/profile.d/use.sh", "", 1))
		shell.Dir = dir
		out, err := shell.CombinedOutput()
		if files, _ := os.ReadDir(dir); err != nil || string(out) != typed || len(files) != 1 || strings.Contains(script, "#$") {
			t.Errorf("%q came out as %q (%v), with the files %v", typed, out, err, files)
		}
	}
}
