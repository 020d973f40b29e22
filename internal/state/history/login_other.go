//go:build !freebsd

package history

import (
	"os"
	"strconv"
)

// loginName gives who logged in to this session, which su does not change.
func loginName() string {
	text, _ := os.ReadFile("/proc/self/loginuid")
	uid, err := strconv.ParseInt(string(text), 10, 32) // with no login it is 2^32 - 1
	if err != nil {
		return ""
	}
	return nameOf(int(uid))
}
