package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"muster": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("MUSTER_SITE", env.WorkDir+"/site")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits STATUS COMMAND... demands that very exit status.
func exits(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit := (*exec.ExitError)(nil); errors.As(script.Exec(args[1], args[2:]...), &exit) {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func TestPortHasTheSameVersion(t *testing.T) {
	port, err := os.ReadFile("../../packages/release/port/Makefile")
	if err != nil || !strings.Contains(string(port), "DISTVERSION=\t"+version+"\n") {
		t.Fatalf("the port is not at %s: %v", version, err)
	}
}
