package sge

import (
	"bytes"
	_ "embed"

	"muster/internal/service"
	"muster/racks"
)

//go:embed login-notice.sh
var loginNotice []byte

// Jobs run in login shells too, so only an interactive one shows the notice.
const (
	noticeScript = "/etc/muster-maintenance"
	noticeForSh  = service.Banner + "case $- in *i*) /bin/sh " + noticeScript + " ;; esac\n"
	noticeForCsh = "if ($?prompt) /bin/sh " + noticeScript + "\n"
)

// noticeFiles tell of maintenance windows at login. They are the same whatever the windows, so a login node needs no push for one.
func noticeFiles(list string) []service.File {
	return []service.File{
		{Path: noticeScript, Data: bytes.Replace(loginNotice, []byte("@NOTICES@"), []byte("'"+list+"'"), 1)},
		{Path: "/etc/profile.d/muster-maintenance.sh", Data: []byte(noticeForSh)},
	}
}

func headNoticeFiles(site *racks.Site) []service.File {
	csh := service.File{Path: "/etc/csh/login.d/muster-maintenance", Data: []byte(service.Banner + noticeForCsh)}
	if site.Platform.Name == "freebsd" {
		csh = service.File{Path: "/etc/csh.login", Data: []byte(noticeForCsh), Share: service.LastBlock}
	}
	return append(noticeFiles(site.State.WindowNotices()), csh)
}

func nodeNoticeFiles() []service.File {
	// This keeps what else the image or an overlay has in the file.
	const addToCshLogin = "grep -qs " + noticeScript + " /etc/csh.login || printf '\\n%s' '" + noticeForCsh + "' >>/etc/csh.login\n"
	return append(noticeFiles(""), service.File{Path: "/etc/muster/configure.d/maintenance.sh", Data: []byte(addToCshLogin)})
}
