package accounts

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"muster/racks"
)

// AddUser writes a user into a site that is being edited. A zero UID is chosen.
func AddUser(site *racks.Site, reserved ReservedIDs, name string, user racks.User, admin bool) (err error) {
	if site.NIS.Domain != "" {
		return fmt.Errorf("accounts come from the NIS domain %s: add %s there", site.NIS.Domain, name)
	}
	if err := racks.CheckUserName(name); err != nil {
		return err
	}
	if user.UID == 0 {
		if user.UID, err = reserved.UID(site, name); err != nil {
			return err
		}
	}
	if err := cmp.Or(site.CheckUser(name, user), reserved.Check(name, user.UID)); err != nil {
		return err
	}
	table := []string{"users", name}
	if err = site.SetSetting(table, "uid", user.UID); err == nil && user.FullName != "" {
		err = site.SetSetting(table, "full_name", user.FullName)
	}
	if err == nil && admin {
		err = site.SetSetting([]string{"access"}, "admins", append(site.Access.Admins, name))
	}
	return err
}

// RemoveUser takes a user out of a site that is being edited.
func RemoveUser(site *racks.Site, name string) error {
	if _, exists := site.Users[name]; !exists {
		return fmt.Errorf("the site has no user %q", name)
	}
	if slices.Contains(site.Access.Admins, name) {
		others := slices.DeleteFunc(site.Access.Admins, func(admin string) bool { return admin == name })
		if err := site.SetSetting([]string{"access"}, "admins", others); err != nil {
			return err
		}
	}
	return site.RemoveTable("users", name)
}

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

// InstallKeys lets the keys log in as the user. It works with the user's own rights:
// links in the home then lead nowhere that the user cannot go, and an NFS home takes the write.
func InstallKeys(ctx context.Context, name string, uid int, keys []string) error {
	const script = `umask 077 && mkdir -p "$0/.ssh" && printf '\n%s\n' "$1" >>"$0/.ssh/authorized_keys"`
	command := exec.CommandContext(ctx, "sh", "-c", script, Home(name), strings.Join(keys, "\n"))
	command.Dir, command.Env = "/", []string{"PATH=/bin:/usr/bin"}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}}
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s has an account, but not the key: %w: %s", name, err, strings.TrimSpace(string(out)))
	}
	return nil
}
