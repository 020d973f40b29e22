package sge

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"muster/sge-port/accounting"
)

func TestQmastersVerifierNotesSubmissions(t *testing.T) {
	dir := t.TempDir()
	script := filepath.Join(dir, "verify-array")
	if err := os.WriteFile(script, jobVerifier(verifierSite(), []string{"eve"}), 0o755); err != nil {
		t.Fatal(err)
	}
	input := ""
	for _, job := range []string{
		"CONTEXT server;USER ada;JOB_ID 1;CMDNAME run.sh;cwd /home/ada/my `runs`;e %s.err;j y;N run;o $HOME/x;JOB_ID 9;t_min 2;t_max 10;t_step 2",
		"CONTEXT server;USER ada;JOB_ID 2;CMDNAME true;N true",
		"CONTEXT server;USER eve;JOB_ID 3;CMDNAME true;N true",
		"CONTEXT client;USER ada;JOB_ID 4;CMDNAME true;N true",
	} {
		input += "START\nPARAM " + strings.ReplaceAll(job, ";", "\nPARAM ") + "\nBEGIN\n"
	}
	verifier := exec.Command("sh", script)
	verifier.Stdin = strings.NewReader(input + "QUIT\n")
	if out, err := verifier.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	noted, err := accounting.Paths{Submissions: filepath.Join(dir, "submissions")}.SubmissionsOf(1, 2, 3, 4, 9)
	if len(noted) != 2 || err != nil {
		t.Fatal(noted, err)
	}
	for _, want := range []accounting.Submission{
		{ID: 1, Owner: "ada", Name: "run", Tasks: "2-10:2", Directory: "/home/ada/my `runs`", Command: "run.sh", Output: "$HOME/x", Errors: "%s.err", Joined: true},
		{ID: 2, Owner: "ada", Name: "true", Command: "true"},
	} {
		if want.Time = noted[want.ID].Time; noted[want.ID] != want {
			t.Errorf("got  %+v\nwant %+v", noted[want.ID], want)
		}
	}
}
