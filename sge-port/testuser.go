package sge

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// TestUser owns the jobs with which muster tests a node, since the scheduler refuses root's.
const TestUser = "nobody"

// SubmitTest runs qsub as TestUser for a sh script whose output is dropped. It gives what qsub said, on one line.
func (c Cell) SubmitTest(ctx context.Context, script string, options ...string) (string, error) {
	account, err := user.Lookup(TestUser)
	if err != nil {
		return "", err
	}
	uid, errUID := strconv.ParseUint(account.Uid, 10, 32)
	gid, errGID := strconv.ParseUint(account.Gid, 10, 32)
	if err := errors.Join(errUID, errGID); err != nil {
		return "", err
	}
	qsub := exec.CommandContext(ctx, "qsub", slices.Concat(options, []string{"-r", "n", "-S", "/bin/sh", "-wd", "/", "-o", "/dev/null", "-j", "y"})...)
	qsub.Stdin, qsub.Dir, qsub.WaitDelay = strings.NewReader(script), "/", time.Second
	qsub.Env = append(c.environment(), "PATH="+os.Getenv("PATH"), "HOME=/")
	qsub.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	said, err := qsub.CombinedOutput()
	return strings.Join(strings.Fields(string(said)), " "), err
}
