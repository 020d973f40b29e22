// Package command runs other programs, within a time limit.
package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// limit keeps a hung daemon from hanging its caller.
const limit = 3 * time.Minute

// Run runs a program and gives its standard output. An error holds the end of what it said.
func Run(ctx context.Context, argv ...string) (string, error) { return RunWith(ctx, nil, argv...) }

// RunWith is Run with more NAME=VALUE pairs in the environment.
func RunWith(ctx context.Context, env []string, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	program := exec.CommandContext(ctx, argv[0], argv[1:]...)
	program.Env = append(os.Environ(), env...)
	program.Stdout, program.Stderr = &stdout, &stderr
	program.WaitDelay = 200 * time.Millisecond // a daemon that it started may keep the pipes
	err := program.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.String(), nil
	}
	if missing := CheckProgram(argv[0]); missing != nil {
		return "", missing
	}
	lines := strings.FieldsFunc(stdout.String()+stderr.String(), func(r rune) bool { return r == '\n' })
	said := strings.Join(lines[max(0, len(lines)-12):], "\n\t")
	if said != "" {
		said = ": " + said
	}
	return stdout.String(), fmt.Errorf("%s: %w%s", filepath.Base(argv[0]), err, said)
}
