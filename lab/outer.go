package lab

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	adminscripts "muster/admin-scripts"
	"muster/internal/service"
	"muster/services"
)

// marker identifies a lab's directory, so that Down deletes no other.
const marker = "muster-lab"

//go:embed scripts
var scripts embed.FS

// processStart gives a live process's start time, which distinguishes it from a later one of the same number.
func processStart(pid int) string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 19 && fields[0] != "Z" {
		boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
		return fields[19] + "/" + strings.TrimSpace(string(boot))
	}
	return ""
}

// outerProcess finds process 1 of the outer namespace, which holds the switch and all the machines.
func (l Lab) outerProcess() (pid int, up bool) {
	record, err := os.ReadFile(l.path("outer.pid"))
	if err != nil { // muster 0.1 may have brought the lab up
		record, _ = os.ReadFile(l.path("room.pid"))
	}
	var start string
	_, err = fmt.Sscan(string(record), &pid, &start)
	return pid, err == nil && processStart(pid) == start
}

func (l Lab) install(binary string) error {
	if err := os.MkdirAll(l.path("bin"), 0o755); err != nil {
		return err
	}
	own, _ := fs.Sub(scripts, "scripts")
	program, err := os.ReadFile(binary)
	err = errors.Join(err, os.WriteFile(l.path(marker), nil, 0o644), os.WriteFile(l.path("bin", "muster"), program, 0o755),
		os.CopyFS(l.path("bin"), own), os.CopyFS(l.path("bin"), adminscripts.Files))
	for _, definition := range services.All {
		if definition.LabUnits != nil {
			err = errors.Join(err, os.CopyFS(l.path("bin"), definition.LabUnits))
		}
	}
	if err != nil {
		return err
	}
	_, err = output(exec.Command("chmod", "-R", "a+rx", l.Dir))
	return err
}

// startOuter makes the outer namespace. If owner is not nil, it ends when that pipe is closed.
func (l Lab) startOuter(ctx context.Context, owner *os.File) error {
	log, err := os.Create(l.path("outer.log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	outer := exec.Command("sh", l.path("bin", "init-outer"), l.Dir)
	if owner != nil {
		outer.Args, outer.Stdin = append(outer.Args, "owned"), owner
	}
	outer.Env, outer.Dir, outer.Stdout, outer.Stderr, outer.SysProcAttr = []string{"PATH=" + searchPath}, "/", log, log, outerAttributes()
	if err := outer.Start(); err != nil {
		return fmt.Errorf("the lab needs root on Linux, with the right to make namespaces: %w", err)
	}
	go func() { _ = outer.Wait() }()
	pid := outer.Process.Pid
	if err := os.WriteFile(l.path("outer.pid"), fmt.Appendln(nil, pid, processStart(pid)), 0o644); err != nil {
		return errors.Join(err, outer.Process.Kill())
	}
	return l.awaitFile(ctx, "outer.ready", "outer.log")
}

// awaitFile waits for a script to mark its work done, and else shows the script's log.
func (l Lab) awaitFile(ctx context.Context, name, log string) error {
	return service.Await(ctx, time.Minute, func(context.Context) error {
		if l.has(name) {
			return nil
		}
		said, _ := os.ReadFile(l.path(log))
		return fmt.Errorf("the lab did not start; %s says:\n%s", log, said)
	})
}

// Down ends the lab and deletes its files. It also clears away what a crash left.
func (l Lab) Down(ctx context.Context) error {
	if entries, _ := os.ReadDir(l.Dir); len(entries) > 0 && !l.has(marker) {
		return fmt.Errorf("%s holds something that is not a lab; set MUSTER_LAB to another directory", l.Dir)
	}
	if pid, up := l.outerProcess(); up {
		if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
			return err
		}
	}
	// Process 1 of a namespace ends only after all its other processes.
	err := service.Await(ctx, time.Minute, func(context.Context) error {
		if pid, up := l.outerProcess(); up {
			return fmt.Errorf("the lab's process %d does not end", pid)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// The marker goes last, so that a Down that is cut short can be run again.
	entries, _ := os.ReadDir(l.Dir)
	for _, entry := range entries {
		if entry.Name() != marker {
			if err := os.RemoveAll(l.path(entry.Name())); err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(l.Dir)
}

// OuterNetwork is the file of the network namespace that holds the lab's switch.
func (l Lab) OuterNetwork() string {
	pid, _ := l.outerProcess()
	return fmt.Sprintf("/proc/%d/ns/net", pid)
}
