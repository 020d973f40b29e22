//go:build !linux

package lab

import "syscall"

// roomAttributes is never reached: Up refuses any system but Linux.
func roomAttributes() *syscall.SysProcAttr { return nil }
