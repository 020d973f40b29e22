package audit_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
)

const serverInTheLab = "127.0.0.1:8097"

// With the argument "serve" the test binary is the lab's VuXML server.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		fmt.Println(http.ListenAndServe(serverInTheLab, http.FileServer(http.Dir(os.Args[2]))))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func TestNagiosWatchesWhatNodesRun(t *testing.T) {
	lab := labtest.New(t, 1, "[audit]", "watch = true", `vuxml = "http://`+serverInTheLab+`/vuln.xml.xz"`)
	nagiosSays := func(state int, text string) {
		t.Helper()
		lab.Eventually(t, `awk -F= '/service_description=/ { ours = $2 == "audit" } ours && /\t(current_state|plugin_output)=/ { printf "%s ", $2 }' /var/lib/nagios4/status.dat`,
			fmt.Sprint(state, " ", text))
	}
	lab.Sh(t, `sed -i 's/^email = .*/check_seconds = 1/' /etc/muster/cluster.toml; muster apply
cd /var/lib/muster/images
for image in old:15.1-RELEASE new:15.1-RELEASE-p2; do
	mkdir -p ${image%:*}/root; echo '{"version": "'${image#*:}'", "digest": "0", "inputs": []}' >${image%:*}/record.json
done
muster image use --no-apply new @all`)
	runs := func(image string) {
		lab.On("r01n01").Sh(t, "echo "+image+" >/etc/muster-image; sh /etc/muster/execd restart")
	}
	runs("old")
	nagiosSays(1, "muster: there is no VuXML")

	lab.Sh(t, "mkdir /run/vuxml; echo "+shellescape.Quote(vuxmlOf(daysAgo(1), "FreeBSD", "15.1_2"))+" | xz >/run/vuxml/vuln.xml.xz")
	self, err := os.Open(os.Args[0])
	must(t, err)
	defer func() { _ = self.Close() }()
	server := lab.OnHead(t.Context(), "root", "sh", "-ec", "cat >/var/server; chmod +x /var/server; /var/server serve /run/vuxml >/dev/null 2>&1 &")
	server.Stdin = self
	must(t, server.Run())
	// Nagios would try again only after an hour.
	lab.Eventually(t, "rm -f /var/lib/muster/audit/failure; stat -c %U /var/lib/muster/audit/vuln.xml", "nagios")
	nagiosSays(1, "old has 1 known hole")
	lab.Fails(t, "muster image audit", "old has 1 known hole; runs on r01n01", "new has no known hole; is set to boot on r01n01")

	runs("new")
	lab.Sh(t, "muster image audit", "new has no known hole; runs on r01n01")
	nagiosSays(0, "new has no known hole")
}
