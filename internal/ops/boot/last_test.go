package boot

import (
	"strings"
	"testing"
)

func TestConsoleNamesTheStallOfTheLastBoot(t *testing.T) {
	const (
		loader  = "Consoles: EFI console\r\nFreeBSD/amd64 EFI loader\r\n"
		kernel  = loader + "Loading kernel...\r\nNFS ROOT: 10.5.0.1:/images/a/root\r\n"
		rc      = kernel + "Loading /etc using auxiliary command /conf/base/etc/extract\r\n"
		expired = rc + "muster: boot failed: /etc/rc did not finish in 1800 seconds; rebooting in 10 seconds\r\n"
	)
	for _, test := range []struct {
		console string
		stage   Stage
		quoted  string
	}{
		{loader + "Loading kernel...\r\nmuster: boot failed: the kernel did not load\r\n", Loader, "the kernel did not load"},
		{kernel, Kernel, "NFS ROOT: 10.5.0.1"},
		{rc, Loader, ""},
		{expired, Kernel, "did not finish"},
		{expired + loader, Loader, ""},
		{rc + "panic: page fault\r\n", Kernel, "panic: page fault"},
	} {
		got := Reached{Stage: Loader}
		got.addConsole(test.console)
		if got.Stage != test.stage || !strings.Contains(got.Seen, test.quoted) || (got.Seen == "") != (test.quoted == "") {
			t.Errorf("%q: got %+v", test.console, got)
		}
	}
}
