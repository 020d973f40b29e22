package dhcptftp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// checkMountdExports stands in for the checker that mountd lacks. FreeBSD exports
// whole file systems, each once to a network, and mountd drops any line that
// breaks this rule with no more than a word to syslog.
func checkMountdExports(lines []byte) error {
	exported := map[uint64]string{}
	for line := range strings.Lines(string(lines)) {
		list, _, _ := strings.Cut(line, " -")
		folders := strings.Fields(list)
		device, err := deviceOf(folders[0])
		if err != nil {
			return err
		}
		if other, taken := exported[device]; taken {
			return fmt.Errorf("%s and %s are on one file system, and FreeBSD can export it only once: give one of them a partition or ZFS dataset of its own", other, folders[0])
		}
		exported[device] = folders[0]
		for _, folder := range folders[1:] {
			if its, err := deviceOf(folder); err != nil {
				return err
			} else if its != device {
				return fmt.Errorf("%s and %s must be on one file system, since they are exported together", folders[0], folder)
			}
		}
	}
	return nil
}

// deviceOf gives the file system that a folder is on, or would be made on.
func deviceOf(folder string) (uint64, error) {
	info, err := os.Stat(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return deviceOf(filepath.Dir(folder))
	}
	if err != nil {
		return 0, err
	}
	return info.Sys().(*syscall.Stat_t).Dev, nil
}
