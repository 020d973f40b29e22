//go:build !linux

package lab

import "syscall"

// outerAttributes is never reached: Up refuses any system but Linux.
func outerAttributes() *syscall.SysProcAttr { return nil }
