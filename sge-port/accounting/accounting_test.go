package accounting_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"math/rand"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"muster/sge-port/accounting"
	"muster/sge-port/accounting/accountingtest"
)

func line(id int) string {
	return accountingtest.Line(accounting.Record{ID: id, Submitted: 1e9, Started: 1e9, Seconds: 5})
}

func scan(t *testing.T, paths accounting.Paths) (records []accounting.Record, ids []int, warnings string) {
	t.Helper()
	files, err := paths.Files(nil)
	if err != nil {
		t.Fatal(err)
	}
	found := accounting.Scan(files, func(*accounting.Record) bool { return true }, func(r *accounting.Record) { records, ids = append(records, *r), append(ids, r.ID) })
	slices.Sort(ids)
	return records, ids, strings.Join(found, "\n")
}

func TestALineOfQmaster(t *testing.T) {
	const real = "big.q:r01n02.cluster.internal:demo:ada:time:8:sge:0:1798788960:1798788968:1798788972:37:137:4:0.053295:0.028935:7648.000000:0:0:0:0:2760:23:0:4440.000000:24:0:0:0:59:27:" +
		"astro:defaultdepartment:mpi:3:2:0.082230:0.000008:0.000735:-q all.q@* -l h_rt=3,image=a:b,hostname=r01n01|r01n02 -soft -l mem_free=1G -pe mpi 3:0.000000:NONE:3641344.000000:0:0\n"
	records, _, warnings := scan(t, accountingtest.Write(t, map[string]string{"accounting": "# Version: 8.1.9\n" + real}))
	if len(records) != 1 || warnings != "" {
		t.Fatal(records, warnings)
	}
	got := records[0]
	if want := map[string]string{"h_rt": "3", "image": "a:b", "hostname": "r01n01|r01n02"}; !maps.Equal(got.Requests(), want) {
		t.Errorf("requests %v, want %v", got.Requests(), want)
	}
	got.Category = ""
	if want := (accounting.Record{
		Queue: "big.q", Node: "r01n02", Owner: "ada", Name: "time", Project: "astro", Environment: "mpi", ID: 8, Task: 2, Submitted: 1798788960, Started: 1798788968,
		Ended: 1798788972, Failed: 37, ExitStatus: 137, Seconds: 4, Slots: 3, CPU: 0.08223, Memory: 3641344, Resident: 7648 << 10,
	}); got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestDamageCostsOnlyTheDamagedLines(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		want    []int
		warning string
	}{
		"CRLF and empty lines":    {strings.ReplaceAll(line(1)+"\n"+line(2), "\n", "\r\n"), []int{1, 2}, ""},
		"CR alone":                {strings.ReplaceAll("# Version\n"+line(1)+line(2), "\n", "\r"), nil, "accounting:1: skipped a line"},
		"spaces at the end":       {strings.ReplaceAll(line(1), "\n", " \n"), []int{1}, ""},
		"no last line end":        {line(1) + strings.TrimSpace(line(2)), []int{1, 2}, ""},
		"zeros after a power cut": {line(1) + strings.Repeat("\x00", 200<<10) + line(2), []int{1, 2}, ""},
		"a last line cut short":   {line(1) + line(2)[:70], []int{1}, "accounting:2: skipped a line"},
		"a huge line of rubbish":  {strings.Repeat("x:", 1<<20) + "\n" + line(2), []int{2}, "accounting:1: skipped a line"},
		"text for a number":       {strings.Replace(line(1), ":5:", ":five:", 1) + "?\n" + line(2), []int{2}, "accounting:1: skipped this line and 1 more"},
		"a number that is none":   {strings.Replace(line(1), ":1:0:0.000000:", ":1:0:nan:", 1) + line(2), []int{2}, "skipped a line"},
	} {
		_, ids, warnings := scan(t, accountingtest.Write(t, map[string]string{"accounting": c.text}))
		if !slices.Equal(ids, c.want) || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
			t.Errorf("%s: jobs %v and warnings %q, want %v and %q", name, ids, warnings, c.want, c.warning)
		}
	}
}

// Such a line must not count as a record with the figures of two jobs.
func TestATornLineThatRunsIntoTheNext(t *testing.T) {
	for length := len("all.q:"); length < len(line(1)); length++ {
		if records, _, warnings := scan(t, accountingtest.Write(t, map[string]string{"accounting": line(1)[:length] + line(2)})); len(records) > 0 || warnings == "" {
			t.Errorf("torn after %q, it gives %+v", line(1)[:length], records)
		}
	}
}

func compress[W io.WriteCloser](t *testing.T, text string, open func(io.Writer) (W, error)) string {
	t.Helper()
	var packed bytes.Buffer
	writer, err := open(&packed)
	if err == nil {
		_, err = io.WriteString(writer, text)
	}
	if err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func gzipped(t *testing.T, text string) string {
	return compress(t, text, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriterLevel(w, gzip.NoCompression) })
}

func TestRotatedFiles(t *testing.T) {
	cut := gzipped(t, line(7)+line(8))
	// A record of job 9. Go has no writer for bzip2.
	bzipped, err := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWXLX2qAAADJdgAAQAAFjMAIBp4WtACAAVDUeoAABoMSTR6g02UZDQ5JMo0HDsAXR3QuqoJaJUYXUV97l4AkCwBAmfaMOJZidKQahUXfF3JFOFCQctfaoAA==")
	if err != nil {
		t.Fatal(err)
	}
	paths := accountingtest.Write(t, map[string]string{
		"accounting": line(1) + line(2), "accounting.bak": line(2), "accounting-20270101": line(3), "accounting.0.gz": gzipped(t, line(4)),
		"accounting.1.xz":  compress(t, line(5), xz.NewWriter),
		"accounting.2.zst": compress(t, line(6), func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) }),
		"accounting.3.gz":  cut[:len(cut)-100], "accounting.4.bz2": string(bzipped), "accounting.5.gz": "not gzip", "accountings": line(99),
	})
	_, ids, warnings := scan(t, paths)
	if want := []int{1, 2, 3, 4, 5, 6, 7, 9}; !slices.Equal(ids, want) {
		t.Errorf("jobs %v, want %v", ids, want)
	}
	for _, want := range []string{"accounting.3.gz is damaged", "accounting.5.gz is damaged"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("the warnings lack %q:\n%s", want, warnings)
		}
	}
	if records, _ := paths.RecordsOf(6, 0); len(records) != 1 {
		t.Errorf("job 6 has %d records", len(records))
	}
	if records, _ := paths.RecordsOf(2, 0); len(records) != 1 {
		t.Errorf("job 2, which two files hold, has %d records", len(records))
	}

	// As on a login node, just after a rotation.
	link := accountingtest.Write(t, nil)
	if err := errors.Join(os.Symlink(paths.Accounting, link.Accounting), os.Remove(paths.Accounting)); err != nil {
		t.Fatal(err)
	}
	if _, ids, _ := scan(t, link); !slices.Contains(ids, 4) {
		t.Errorf("through a link, the jobs are %v", ids)
	}
}

func TestSearchFromTheEndSeesEachLineOnce(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	// The padding moves the sections' bounds through every place in a line, its two ends included.
	for _, padding := range []int{0, 1, 2, 3, 100, 254, 255} {
		const tasks = 9000
		var text strings.Builder
		for task := 1; task <= tasks; task++ {
			record := accountingtest.Line(accounting.Record{ID: 7, Task: task, Name: "x", Submitted: 1e9, Started: 1e9})
			text.WriteString(strings.Replace(record, ":x:", ":"+strings.Repeat("x", 257-len(record))+":", 1))
		}
		paths := accountingtest.Write(t, map[string]string{"accounting": strings.Repeat("\n", random.Intn(300)) + text.String() + strings.Repeat("\n", padding)})
		if records, err := paths.RecordsOf(7, 0); len(records) != tasks || err != nil {
			t.Errorf("padding %d: %d records of %d (%v)", padding, len(records), tasks, err)
		}
	}
}

func TestSearchStopsAtTheSubmission(t *testing.T) {
	old := accountingtest.Line(accounting.Record{ID: 1, Submitted: 1e8, Started: 1e8})
	paths := accountingtest.Write(t, map[string]string{"accounting": strings.Repeat(old, 20000) + line(7), "accounting.0.gz": "reading this is an error"})
	if records, err := paths.RecordsOf(7, 0); len(records) != 1 || err != nil {
		t.Error(records, err)
	}
	if _, err := paths.RecordsOf(8, 0); err == nil {
		t.Error("the search for an unknown job did not reach the oldest file")
	}
}
