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

// checkMountdExports does the check for which mountd has no option. FreeBSD exports
// whole file systems, each once to a network, and mountd drops any line that
// breaks this rule and only logs that to syslog.
func checkMountdExports(lines []byte) error {
	exported := map[uint64]string{}
	for line := range strings.Lines(string(lines)) {
		list, _, _ := strings.Cut(line, " -")
		dirs := strings.Fields(list)
		device, err := deviceOf(dirs[0])
		if err != nil {
			return err
		}
		if other, taken := exported[device]; taken {
			return fmt.Errorf("%s and %s are on one file system, and FreeBSD can export it only once: give one of them a partition or ZFS dataset of its own", other, dirs[0])
		}
		exported[device] = dirs[0]
		for _, dir := range dirs[1:] {
			if its, err := deviceOf(dir); err != nil {
				return err
			} else if its != device {
				return fmt.Errorf("%s and %s must be on one file system, since they are exported together", dirs[0], dir)
			}
		}
	}
	return nil
}

// deviceOf gives the file system that a directory is on, or would be made on.
func deviceOf(dir string) (uint64, error) {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return deviceOf(filepath.Dir(dir))
	}
	if err != nil {
		return 0, err
	}
	return info.Sys().(*syscall.Stat_t).Dev, nil
}
