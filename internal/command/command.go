// Package command runs other programs, within a time limit.
package command

import (
	"context"
	"fmt"
	"io"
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
	return run(ctx, env, nil, argv)
}

// Feed is Run with text on the program's standard input.
func Feed(ctx context.Context, text string, argv ...string) (string, error) {
	return run(ctx, nil, strings.NewReader(text), argv)
}

func run(ctx context.Context, env []string, input io.Reader, argv []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	output, err := newCapture()
	if err != nil {
		return "", err
	}
	messages, err := newCapture()
	if err != nil {
		output.finish(time.Now())
		return "", err
	}
	program := exec.CommandContext(ctx, argv[0], argv[1:]...)
	program.Env = append(os.Environ(), env...)
	program.Stdin, program.Stdout, program.Stderr = input, output.writer, messages.writer
	err = program.Run()
	deadline := time.Now().Add(lingerLimit)
	stdout, stderr := output.finish(deadline), messages.finish(deadline)
	if err == nil {
		return stdout, nil
	}
	if missing := CheckProgram(argv[0]); missing != nil {
		return "", missing
	}
	lines := strings.FieldsFunc(stdout+stderr, func(r rune) bool { return r == '\n' })
	said := strings.Join(lines[max(0, len(lines)-12):], "\n\t")
	if said != "" {
		said = ": " + said
	}
	return stdout, fmt.Errorf("%s: %w%s", filepath.Base(argv[0]), err, said)
}
