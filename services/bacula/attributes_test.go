package bacula_test

import "testing"

const (
	// The user gone is removed before the restore, and no account has the group 7777.
	makeSpecialFiles = `useradd -u 6000 gone
for top in /home/demo/special /etc/muster/special; do
	mkdir -p $top/shared; cd $top
	echo data | tee acl xattr setuid linked shared/older >/dev/null
	chmod 600 acl; setfacl -m u:demo:rw,u:gone:r,g:7777:r acl
	setfacl -m u:demo:rwx -m d:u:demo:rwx shared; chmod g+s,+t shared; echo data >shared/newer
	setfattr -n user.origin -v telescope xattr shared; setfattr -n user.binary -v 0x00ff00 xattr; setfattr -n user.empty xattr
	: >empty; setfattr -n trusted.note -v none empty
	chown demo:7777 setuid; chmod 4750 setuid
	ln linked shared/linked; setfacl -m u:demo:r linked
	ln -s acl symlink; chown -h demo symlink; mkfifo -m 640 fifo
	truncate -s 32M sparse; echo middle >>sparse; truncate -s 64M sparse
	find . -exec touch -h -d '2020-02-02 02:02:02' {} +
done`

	// The top's own time is left out: Bacula sets it before it adds the files of an incremental backup.
	describeSpecialFiles = `for top in home/demo/special etc/muster/special; do
	find $top -mindepth 1 -printf '%p %y %m %U:%G %n links %T+ %l\n' | sort
	find $top ! -type l | sort | xargs getfacl -n
	find $top ! -type l | sort | xargs getfattr -d -m '^(user|trusted)' -e hex
	find $top -type f | sort | xargs cksum
	[ "$(du -k $top/sparse | cut -f1)" -lt 1000 ]
done`
)

func TestRestoreKeepsAttributes(t *testing.T) {
	t.Parallel()
	lab := newBackupLab(t)
	lab.Sh(t, makeSpecialFiles)
	lab.Sh(t, nextSecond+"muster backup run")
	// A change of nothing but an ACL or an attribute must reach an incremental backup.
	lab.Sh(t, nextSecond+`cd /home/demo/special; setfacl -m u:6001:r acl; setfattr -n user.origin -v camera xattr
rm /home/demo/.bashrc; muster backup run; userdel gone`, "incremental")
	want := lab.Sh(t, "cd /; "+describeSpecialFiles, "user:6000:r--", "default:user:5000:rwx", "user.binary=0x00ff00")
	sameAsBefore := func(t *testing.T, root string) {
		t.Helper()
		lab.Is(t, "cd "+root+"; "+describeSpecialFiles, want)
	}

	t.Run("restore", func(t *testing.T) {
		lab.Sh(t, "muster backup restore /home/demo/special /etc/muster/special --to /var/out")
		sameAsBefore(t, "/var/out")
	})
	t.Run("restore says when it cannot set them", func(t *testing.T) {
		lab.Sh(t, "mkdir /var/plain; mount -t ramfs ramfs /var/plain; muster backup restore /home/demo/special/acl --to /var/plain",
			"/var/plain has no extended attributes")
		// A trusted attribute needs this capability.
		lab.Fails(t, "setpriv --bounding-set -sys_admin systemctl restart bacula-fd; muster backup restore /home/demo/special/empty --to /var/weak",
			"not all of their ACLs and extended attributes", "/var/weak/home/demo/special/empty")
	})
	t.Run("rebuild", func(t *testing.T) {
		lab.Sh(t, "sha256sum /var/volumes/h* >/run/volumes; "+destroyHead)
		lab.Sh(t, "muster backup rebuild /var/volumes", "the head is rebuilt")
		sameAsBefore(t, "/")
		lab.Sh(t, "id demo; test ! -e /home/demo/.bashrc; muster backup run; sha256sum -c /run/volumes")
	})
}
