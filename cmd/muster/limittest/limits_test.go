// These tests give the built muster the files that cost most to read, under a cap on memory and CPU time.
package limittest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"muster/lab/labtest"
	"muster/racks"
)

// capped limits the data segment and not the address space, of which Go reserves far more than it uses.
const capped = `ulimit -d $((768 * 1024)); ulimit -t 30; exec "$@"`

const settings = "format = 1\nname = 'test'\n[network]\ncidr = '10.0.0.0/8'\nhead = '10.0.0.1'\n"

// A costlyFile is start, then piece so many times, then end. A § in piece is its number, in six hexadecimal digits.
type costlyFile struct {
	name              string
	start, piece, end string
	times             int    // 0 fills the 32 MiB
	want              string // in the messages; the command must succeed if this is empty or starts with "added"
}

func (f costlyFile) text() string {
	parts := strings.Split(f.piece, "§")
	times := f.times
	if times == 0 {
		times = (racks.MaxFileSize - len(f.start+f.end)) / len(strings.Join(parts, "000000"))
	}
	if len(parts) == 1 {
		return f.start + strings.Repeat(f.piece, times) + f.end
	}
	var text strings.Builder
	for i := range times {
		text.WriteString(strings.Join(parts, fmt.Sprintf("%06x", i+1)))
	}
	return f.start + text.String() + f.end
}

// check writes each file as name in a new site, and runs muster there.
func check(t *testing.T, name string, args []string, files []costlyFile) {
	if testing.Short() {
		t.Skip("-short: builds muster and reads files of 32 MiB")
	}
	binary := labtest.Binary(t)
	for _, f := range files {
		t.Run(f.name, func(t *testing.T) {
			dir := t.TempDir()
			texts := map[string]string{racks.SettingsFile: settings, racks.NodesFile: "name,mac,ip\n"}
			texts[name] = f.text()
			for name, text := range texts {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			command := exec.Command("sh", append([]string{"-ec", capped, "sh", binary, "--site", "."}, args...)...)
			var stderr strings.Builder
			command.Dir, command.Stderr = dir, &stderr
			_ = command.Run()
			said, state := stderr.String(), command.ProcessState
			if f.want == "" || strings.HasPrefix(f.want, "added") {
				if !state.Success() || !strings.Contains(said, f.want) {
					t.Fatalf("%v, want %q:\n%.500s", state, f.want, said)
				}
				return
			}
			if state.ExitCode() != 1 || !strings.Contains(said, f.want) || !strings.Contains(said, name) || len(said) > 1<<20 {
				t.Errorf("%v after %d bytes of messages, want %q:\n%.500s", state, len(said), f.want, said)
			}
			if after, err := os.ReadFile(filepath.Join(dir, racks.NodesFile)); err != nil || string(after) != texts[racks.NodesFile] {
				t.Errorf("nodes.csv changed: %v", err)
			}
		})
	}
}

func checkImports(t *testing.T, files []costlyFile) {
	check(t, "import.txt", []string{"node", "import", "--no-apply", "import.txt"}, files)
}

// list joins count words, each with its number in place of %d.
func list(word, separator string, count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = fmt.Sprintf(word, i)
	}
	return strings.Join(words, separator)
}

const warewulfNode = `  n§:
    profiles:
    - default
    - compute
    image name: rocky
    ipmi:
      ipaddr: 192.168.0.1
    network devices:
      default:
        device: eth0
        hwaddr: 020000§
        netmask: 255.0.0.0
      ib:
        type: infiniband
`

func TestTenThousandNodesImportInEachFormat(t *testing.T) {
	const added = "added 10000 nodes"
	checkImports(t, []costlyFile{
		{"CSV", "name,mac,groups\n", "n§,020000§,a b\n", "", 10_000, added},
		{"CSV of 200 columns", "mac," + list("c%d", ",", 193) + "\n", "020000§" + strings.Repeat(",text", 193) + "\n", "", 10_000, added},
		{"dhcpd.conf", "group {\n", "host n§ {\n  hardware ethernet 020000§;\n}\n", "}\n", 10_000, added},
		{"ethers", "", "020000§ n§\n", "", 10_000, added},
		{"Warewulf", "nodes:\n", warewulfNode, "", 10_000, added},
		{"switch", "Mac Address   Port\n", "020000-§ p§\n", "", 10_000, added},
	})
}

var costlyTables = []costlyFile{
	{"one row of separators", "mac\n", ",", "", 0, ":2: the row has more than the limit of 20000 cells"},
	{"one row over many lines", "mac\n", "\"\n\",", "", 0, ":2: the row has more than"},
	{"open quote", "mac\n\"", "text\n", "", 0, ":2: the row is longer than the limit of 2 MiB"},
	{"comments", "mac\n", "#\n", "", 0, ":500002: more than the limit of 500000 comment lines"},
	{"blank lines before an error", "mac,rack\n", "\n", "#REF!,1\n", 0, "the row starts with the spreadsheet error"},
	{"wide empty rows", "mac\n", "x" + strings.Repeat(",", 16_383) + "\n", "", 0, ":2:"},
	{"cells", "mac," + list("c%d", ",", 190) + "\n", "020000§" + strings.Repeat(",x", 190) + "\n", "", 0, "limit of 2500000 cells"},
	{"groups", "mac,groups\n", "020000§," + list("%d", " ", 1000) + "\n", "", 0, "limit of 2500000 cells"},
	{"rows", "mac\n", "x\n", "", 0, ":100002: more than the limit of 100000 nodes"},
	{"wide titles", "", strings.Repeat("a,", 16_000) + "\n", "", 0, "no header line"},
	{"not text", "mac\n", "\xff", "", 0, "limit of 32 MiB"},
}

func TestCostlyNodesFiles(t *testing.T) { check(t, racks.NodesFile, []string{"nodes"}, costlyTables) }

func TestCostlyImports(t *testing.T) {
	const host, mac = "host a { hardware ethernet 020000000001; }\n", "02:00:00:00:00:01"
	checkImports(t, append(costlyTables[:1:1], []costlyFile{
		{"the most cells", "mac," + list("c%d", ",", 18) + "\n", "020000§" + strings.Repeat(",some more", 18) + "\n", "", 100_000, "added 100000 nodes"},

		{"bad rows", "mac\n", "x,y\n", "", 0, "more, past the limit of 1000"},
		{"bad cells", "mac,rack\n", "x§," + strings.Repeat("y", 3000) + "\n", "", 10_000, "found 20000 faults"},

		{"dhcpd words", host, "a ", "", 0, ":2: the statement is past the limit"},
		{"dhcpd word", host, "\x01", "", 0, ":2: the statement is past the limit"},
		{"dhcpd braces", host, "{", "", 0, ":2: braces are nested more than"},
		{"dhcpd notes", host, "host b{}", "", 0, "added"},
		{"ethers line", mac + "\n", "a ", "", 0, ":2: the line is longer than"},
		{"ethers lines", mac + "\n", "+\n", "", 0, "limit of 1000000 lines"},
		{"switch ports", "Mac Address   Port\n", "020000-§ p§\n", "", 900_000, "limit of 100000 ports"},
		{"switch uplink", "Mac Address   Port\n", "020000-§ Et1               \n", "", 900_000, "lists no nodes"},

		{"YAML items", "nodes: {}\nother: [", "a,", "]", 0, "limit of 750000 keys and list items"},
		{"the most YAML", "nodes: {}\nother: [", `"":a,`, "]", 749_000, "lists no nodes"},
		{"YAML comments", "nodes: {}\n", "  # a comment of some length here \n", "", 0, "lists no nodes"},
		{"YAML text", "nodes:\n  n1:\n    profiles: ", "a ", "", 0, ":3: Warewulf has a list here"},
		{"YAML tags", "%TAG ! " + strings.Repeat("x", 200_000) + "\n---\nnodes:\n", "- !a b\n", "", 700_000, ":1: a %TAG directive"},
		{"YAML nesting", "nodes: {}\nother: ", "[", strings.Repeat("]", 9000), 9000, ":2: nested more than the limit of 32"},
		{"YAML alias loop", "nodes: &a\n", "  n1: *a\n", "", 1, ":2: nested more than"},
		{"YAML aliases", "a: &a [" + list("p%d", ",", 20_000) + "]\nnodes:\n", "  n§: {profiles: *a}\n", "", 20_000, "with aliases written out"},
		{"YAML aliases of text", "a: &a " + strings.Repeat("x", 4000) + "\nnodes:\n  n1:\n    profiles: [", "*a,", "]", 700_000, "with aliases written out"},
		{"YAML profiles", "nodeprofiles:\n  a: {profiles: [" + list("p%d", ",", 20_000) + "]}\nnodes:\n", "  n§: {profiles: [a]}\n", "", 20_000, "with profiles written out"},
		{"YAML keys", "nodes:\n  n1:\n", "    k§: 1\n", "", 300_000, ":3: more than the limit of 500 keys"},
		{"YAML repeated keys", "nodeprofiles:\n", "  a: {}\n", "", 10_000, `:3: the key "a" is on line 2 already`},
	}...))
}

func TestCostlySettings(t *testing.T) {
	check(t, racks.SettingsFile, []string{"nodes"}, []costlyFile{
		{"10,000 users", settings + list("[users.u%[1]d]\nuid = 1%04[1]d\nfull_name = 'A. User'", "\n", 10_000), "\n", "", 1, ""},
		{"keys", settings, "[groups.g§]\n", "", 200_000, "limit of 60000 keys"},
		{"items", settings + "[access]\nadmins = [\n", strings.Repeat("1,", 100) + "\n", "]", 0, "limit of 500000 of the marks"},
		{"line", settings + "a = '", "x", "'", 0, ":6: the line is longer than"},
		{"nested arrays", settings + "a = ", "[", "", 400_000, "nested more than"},
		{"nested keys", settings + "[", "a.", "a]", 400_000, ":6: keys are nested more than"},
		{"unknown keys", settings, "k§ = '" + strings.Repeat("x", 600) + "'\n", "", 0, ":6: unknown setting network.k000001"},
		{"unknown tables", settings, "[t§]\n", "", 50_000, ":6: unknown setting t000001"},
		{"keys of an unknown table", settings + "[t]\n", "k§ = '" + strings.Repeat("x", 600) + "'\n", "", 0, ":6: unknown setting t"},
		{"unknown inline keys", "equipment = [\n", "{k§ = 1},\n", "]\n" + settings, 50_000, ":2: unknown setting equipment.k000001"},
		{"a later format", "format = 2\n", "k§ = 1\n", "", 50_000, "format 2 is from a later muster"},
	})
}
