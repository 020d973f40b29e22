package accounts

import (
	"context"
	"encoding/base64"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"muster/racks"
)

// ReadKeys reads a file of ssh public keys.
func ReadKeys(path string) (keys []string, err error) {
	text, err := racks.ReadText(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if err := racks.CheckPublicKey(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		keys = append(keys, line)
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s holds no key", path)
	}
	return keys, nil
}

// Key is what identifies a line of authorized_keys.
type Key struct {
	Fingerprint string `json:"fingerprint"` // as ssh-keygen -l prints it
	Comment     string `json:"comment"`
	encoded     string
}

// ParseKey gives the zero Key for a line that holds none.
func ParseKey(line string) Key {
	key, comment, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return Key{}
	}
	return Key{ssh.FingerprintSHA256(key), comment, base64.StdEncoding.EncodeToString(key.Marshal())}
}

// replaceKeysScript drops the lines that hold one of $1's, and appends $2. The file may be a link into the user's dotfiles.
const replaceKeysScript = `set -e; umask 077; mkdir -p "$0/.ssh"
file=$0/.ssh/authorized_keys
[ -e "$file" ] || : >"$file"
file=$(realpath "$file")
trap 'rm -f "$file.muster"' EXIT
grep -avF -e "$1" "$file" >"$file.muster" || [ $? = 1 ]
[ -z "$2" ] || printf '%s\n' "$2" >>"$file.muster"
mv -f "$file.muster" "$file"`

// ReplaceKeys takes the old keys out of the user's authorized_keys, whatever their options and comments, and puts the wanted ones in.
// The user's own stay. It works with the user's rights: links in the home then lead nowhere that the user cannot go, and an NFS home takes the write.
func ReplaceKeys(ctx context.Context, name string, uid int, old, wanted []string) error {
	var patterns []string
	for _, line := range slices.Concat(old, wanted) {
		if key := ParseKey(line); key.encoded != "" {
			patterns = append(patterns, key.encoded)
		}
	}
	if patterns == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second) // the user may have made the file a pipe
	defer cancel()
	command := exec.CommandContext(ctx, "sh", "-c", replaceKeysScript, Home(name), strings.Join(patterns, "\n"), strings.Join(wanted, "\n"))
	command.Dir, command.Env, command.WaitDelay = "/", []string{"PATH=/bin:/usr/bin"}, time.Second
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot change the keys in %s/.ssh/authorized_keys: %w: %s", Home(name), err, strings.TrimSpace(string(out)))
	}
	return nil
}
