package burnin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"muster/internal/command"
)

// Sound hardware cannot give these results, so shell functions stand in for the programs.
func TestScriptVerdicts(t *testing.T) {
	const residual = "echo 'WR11C2R4 192 192 1 2 0.01 4.500e+01'; echo '||Ax-b||_oo/(eps*N)= 31.5 ...... "
	for _, c := range []struct{ test, standIn, want string }{
		{memory, `memtester() { printf 'Bit Flip: \b\bFAILURE: 0x1 != 0x0 at offset 0x8.\n'; return 4; }`, "failed memtester: 0x1 != 0x0 at offset 0x8."},
		{memory, "memtester() { printf 'Bit Flip:'; return 139; }", "failed memtester ended with status 139"},
		{memory, "memtester() { return 137; }", "untested memtester could not get 2 MiB"},
		{memory, "memtester() { echo 'too many pages, reducing...'; }", "untested memtester tests only"},
		{hpl, "mpiexec() { " + residual + "PASSED'; }", "figure 45"},
		{hpl, "mpiexec() { " + residual + "FAILED'; }", "failed HPL's answer is wrong: its residual is 31.5"},
		{hpl, "mpiexec() { echo 'EXIT STRING: Bus error (signal 10)'; }", "failed HPL did not finish"},
		{hpl, "mpiexec() { echo 'Memory allocation failed'; }", "untested HPL did not finish: Memory allocation failed"},
		{disk, "dd() { echo 'dd: data: Input/output error' >&2; return 1; }; mkfifo() { :; }", "failed dd: data: Input/output error"},
		{disk, "dd() { :; }; mkfifo() { :; }", "failed a file read back differs"},
		{network, "timeout() { echo 'Connection reset'; return 1; }", "failed NetPIPE: Connection reset"},
	} {
		dir := t.TempDir()
		output := filepath.Join(dir, "verdict")
		script := "test=" + c.test + " output=$TMPDIR/verdict seconds=0 mib=2 order=192 server=none\n" + c.standIn + "\n" + testScript
		if _, err := command.RunWith(t.Context(), []string{"TMPDIR=" + dir, "NSLOTS=2"}, "sh", "-c", script); err != nil {
			t.Errorf("%s: %v", c.standIn, err)
		}
		if got, _ := os.ReadFile(output); !strings.HasPrefix(string(got), c.want) {
			t.Errorf("%s: got %q, want %q", c.standIn, got, c.want)
		}
	}
}
