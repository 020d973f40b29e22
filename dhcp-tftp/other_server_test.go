package dhcptftp_test

import (
	"os"
	"path/filepath"
	"testing"

	"muster/lab/labtest"
)

const (
	// otherServer is the machine of testdata/start-nfs-server.
	otherServer, otherAddress = "nfs", "10.5.0.2"
	otherDir                  = "/run/lab/machines/" + otherServer
)

// startOtherServer runs a script in the machine's directory, which makes `images` there, and then serves that.
func startOtherServer(t *testing.T, l *labtest.Lab, makeImages string) {
	script, err := os.ReadFile("testdata/start-nfs-server")
	if err == nil {
		err = os.WriteFile(filepath.Join(l.Dir, "bin/start-nfs-server"), script, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		l.Outer().Sh(t, "machine off "+otherServer+"; rm -r "+otherDir+" /run/lab/bin/start-nfs-server")
	})
	l.Outer().Sh(t, "mkdir "+otherDir+"; cd "+otherDir+"; echo nfs-server >kind; echo 02:1a:b0:ff:ff:03 >mac; echo "+
		l.HeadPlatform().StateDir+"/images >images-path\n"+makeImages+"\nmachine on "+otherServer)
	l.Outer().Eventually(t, "cat "+otherDir+"/console.log", "NFS SERVER INITIALIZED")
}
