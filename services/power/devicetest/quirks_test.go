package devicetest

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"muster/lab/labtest"
)

// The ways in which BMCs differ, and sushy-tools cannot be made to.
func TestRedfishQuirks(t *testing.T) {
	requireNamespace(t)
	t.Parallel()
	const (
		on, off   = `{"PowerState": "On"}`, `{"PowerState": "Off"}`
		reset     = "POST S/Actions/ComputerSystem.Reset "
		forceOff  = reset + `{"ResetType":"ForceOff"}`
		pxe       = `{"Boot":{"BootSourceOverrideEnabled":"Once","BootSourceOverrideTarget":"Pxe"}}`
		pxeByUEFI = `{"Boot":{"BootSourceOverrideEnabled":"Once","BootSourceOverrideTarget":"Pxe","BootSourceOverrideMode":"UEFI"}}`
		uefi      = `{"Boot": {"BootSourceOverrideMode": "UEFI"}}`
	)
	allows := func(state, types string) exchange {
		return gives("S", `{"PowerState": "`+state+`", "Actions": {"#ComputerSystem.Reset": {"target": "https://other.name/reset", "ResetType@Redfish.AllowableValues": [`+types+`]}}}`)
	}
	for _, c := range []struct {
		name, words string
		status      int
		says        string
		script      []exchange
	}{
		{"properties of the wrong type", "status --probe", 0, "n1: on", []exchange{
			gives("S", `{"Id": 1, "MemorySummary": "", "Links": {"Chassis": {}}, "PowerState": "On"}`)}},
		{"no power state", "status --probe", 1, `gives no state: its PowerState is ""`, []exchange{gives("S", `{"PowerState": null}`)}},
		{"a web page", "status --probe", 1, "its answer is not Redfish", []exchange{gives("S", "<html>")}},
		{"an endless answer", "status --probe", 1, "too large", []exchange{gives("S", strings.Repeat(" ", 5<<20))}},
		{"busy at first", "status --probe", 0, "n1: on", []exchange{refuses("GET S", 503), gives("S", on)}},
		{"an error that repeats the password", "status --probe", 1, "it answers 403 Forbidden: Change *** [2J now\n", []exchange{
			{"GET S", 403, `{"error": {"@Message.ExtendedInfo": [{"Message": ` + strings.TrimSuffix(strconv.Quote("Change "+password), `"`) + `\u001b[2J\nnow"}]}}`, ""}}},

		{"on already", "on", 0, "n1: on", []exchange{gives("S", on)}},
		{"only ForceOn", "on", 0, "n1: on", []exchange{allows("Off", `"PushPowerButton", "ForceOn"`), takes(`POST /reset {"ResetType":"ForceOn"}`), gives("S", on)}},
		{"a button, on its way down", "off", 0, "n1: off", []exchange{allows("PoweringOff", `"PushPowerButton"`), gives("S", off)}},
		{"no way off", "off", 1, "no order that powers off, only [On Nmi]", []exchange{allows("On", `"On", "Nmi"`)}},
		{"reset types in an ActionInfo", "off", 0, "n1: off", []exchange{
			gives("S", `{"PowerState": "On", "Actions": {"#ComputerSystem.Reset": {"@Redfish.ActionInfo": "/info"}}}`),
			gives("/info", `{"Parameters": [{"Name": "ResetType", "DataType": "String", "AllowableValues": ["On", "GracefulShutdown"]}]}`),
			takes(reset + `{"ResetType":"GracefulShutdown"}`), gives("S", `{"PowerState": "PoweringOff"}`), gives("S", off)}},
		{"an order refused", "off", 1, "did not take the order ForceOff: it answers 403 Forbidden: No.", []exchange{gives("S", on), refuses(forceOff, 403)}},
		{"an order carried out with no answer", "off", 0, "n1: off", []exchange{gives("S", on), refuses(forceOff, 0), gives("S", off)}},
		{"off by itself meanwhile", "off", 0, "n1: off", []exchange{gives("S", on), refuses(forceOff, 409), gives("S", off)}},

		{"a stale ETag", "pxe", 0, "n1: boots", []exchange{
			gives("S", uefi).withETag(`W/"1"`), refuses(`PATCH S W/"1" `+pxeByUEFI, 412), gives("S", uefi).withETag(`W/"2"`), takes(`PATCH S W/"2" ` + pxeByUEFI), gives("S", pxeByUEFI)}},
		{"an ETag that never matches", "pxe", 0, "n1: boots", []exchange{
			gives("S", `{"@odata.etag": "1"}`), refuses("PATCH S 1 "+pxe, 412), gives("S", `{"@odata.etag": "1"}`), takes("PATCH S * " + pxe), gives("S", pxe)}},
		{"a read-only mode", "pxe", 0, "n1: boots", []exchange{gives("S", uefi), refuses("PATCH S "+pxeByUEFI, 400), takes("PATCH S " + pxe), gives("S", pxeByUEFI)}},
		{"a read-only mode that is wrong", "cycle --pxe --firmware uefi", 1, "did not set the next boot: it answers 400", []exchange{
			gives("S", `{"PowerState": "On", "Boot": {"BootSourceOverrideMode": "Legacy"}}`), refuses("PATCH S "+pxeByUEFI, 400)}},
		{"a settings resource", "pxe", 0, "n1: boots", []exchange{
			gives("S", `{"@Redfish.Settings": {"SettingsObject": {"@odata.id": "/next"}}}`), refuses("PATCH S "+pxe, 405),
			gives("/next", "{}").withETag(`"7"`), takes(`PATCH /next "7" ` + pxe), gives("/next", pxe)}},
		{"an override that is ignored", "pxe", 1, "it took the order, but shows", []exchange{gives("S", uefi), takes("PATCH S " + pxeByUEFI), gives("S", uefi)}},

		{"the newer light", "identify", 0, "n1: light on", []exchange{
			gives("S", `{"LocationIndicatorActive": false, "IndicatorLED": "Off"}`), takes(`PATCH S {"LocationIndicatorActive":true}`), gives("S", `{"LocationIndicatorActive": true}`)}},
		{"a light on the chassis that cannot blink", "identify", 0, "n1: light on", []exchange{
			gives("S", `{"Links": {"Chassis": [{"@odata.id": "/box"}]}}`), gives("/box", `{"IndicatorLED": "Off"}`),
			refuses(`PATCH /box {"IndicatorLED":"Blinking"}`, 400), takes(`PATCH /box {"IndicatorLED":"Lit"}`), gives("/box", `{"IndicatorLED": "Lit"}`)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			bmc := scriptedBMC(t, c.script...)
			bmc.StartTLS()
			newSite(t, "", "bmc", bmc.URL+mockSystem).power(t, c.words+" n1", c.status, c.says)
		})
	}
}

func TestOldTLS(t *testing.T) {
	requireNamespace(t)
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{SerialNumber: big.NewInt(0x7abbccdd)}, &x509.Certificate{}, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	// It has expired, names no host, and now gets a negative serial number.
	certificate = bytes.Replace(certificate, []byte{0x7a, 0xbb, 0xcc, 0xdd}, []byte{0xaa, 0xbb, 0xcc, 0xdd}, 1)
	bmc := scriptedBMC(t, gives("S", `{"PowerState": "On"}`))
	bmc.TLS = &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		MinVersion:   tls.VersionTLS10, MaxVersion: tls.VersionTLS10, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA},
	}
	bmc.StartTLS()
	newSite(t, "", "bmc", bmc.URL+mockSystem).power(t, "status --probe", 0, "n1: on")
}

// serveAll answers with TLS on every address of the namespace, and gives the port.
func serveAll(t *testing.T, handler http.HandlerFunc) int {
	t.Helper()
	listener, err := net.Listen("tcp4", ":0")
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return listener.Addr().(*net.TCPAddr).Port
}

// blades gives the URLs of count systems on one BMC.
func blades(port, count int) (urls []string) {
	for n := range count {
		urls = append(urls, fmt.Sprintf("https://10.6.0.1:%d/redfish/v1/Systems/%d", port, n))
	}
	return urls
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	requireNamespace(t)
	var logins atomic.Int32
	port := serveAll(t, func(w http.ResponseWriter, _ *http.Request) { logins.Add(1); w.WriteHeader(http.StatusUnauthorized) })
	// The command reads all of the blades, and then switches them in four waves.
	newSite(t, "batch = 4", "bmc", blades(port, 16)...).power(t, "on --wait @all", 1, "n[1-16]: the Redfish BMC gives no state: it refuses power.user or the password")
	if logins.Load() != 1 {
		t.Errorf("the BMC counted %d failed logins", logins.Load())
	}
}

func TestThePasswordGoesOnlyToTheBMC(t *testing.T) {
	requireNamespace(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another server got %s %s", r.Method, r.URL) }))
	defer elsewhere.Close()
	port := serveAll(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere.URL, http.StatusFound) })
	s := newSite(t, "", "bmc", blades(port, 1)[0], fmt.Sprintf("https://127.0.0.1:%d", port))
	s.env = []string{"HTTPS_PROXY=" + elsewhere.URL}
	s.power(t, "status --probe", 1, "n[1-2]: the Redfish BMC gives no state: it redirects to another host or to plain HTTP")
}

func TestBMCsThatDoNotAnswer(t *testing.T) {
	requireNamespace(t)
	t.Parallel()
	silent, err := net.Listen("tcp4", "10.6.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = silent.Close() }()
	s := newSite(t, "bmc_timeout = '1s'", "bmc", blades(silent.Addr().(*net.TCPAddr).Port, 16)...)
	s.power(t, "status --probe", 1, "n[1-16]: the Redfish BMC gives no state: it does not answer within 1s (power.bmc_timeout)")
	// The kernel has kept each connection that was made.
	connections := 0
	for ; silent.(*net.TCPListener).SetDeadline(time.Now().Add(time.Second)) == nil; connections++ {
		connection, err := silent.Accept()
		if err != nil {
			break
		}
		_ = connection.Close()
	}
	if connections >= 16 {
		t.Errorf("each of the blades waited for the same silent BMC: %d connections", connections)
	}
	newSite(t, "", "bmc", "https://10.6.0.1:1", "https://10.6.0.2:1", "https://10.7.0.1").power(t, "status --probe", 1,
		"n[1-2]: the Redfish BMC gives no state: it does not answer: connection refused", "n3: the Redfish BMC gives no state: it does not answer: network is unreachable")
}

func TestAThousandBMCs(t *testing.T) {
	requireNamespace(t)
	// No BMC answers until half of them have been asked.
	var asked atomic.Int32
	half := make(chan struct{})
	port := serveAll(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 500 {
			close(half)
		}
		select {
		case <-half:
			_, _ = io.WriteString(w, `{"PowerState": "On"}`)
		case <-r.Context().Done():
		}
	})
	var urls []string
	for n := range 1000 {
		urls = append(urls, fmt.Sprintf("https://10.6.%d.%d:%d%s", n/250, 1+n%250, port, mockSystem))
	}
	out := newSite(t, fmt.Sprintf("bmc_timeout = '%s'", labtest.WaitLimit), "bmc", urls...).power(t, "status --probe", 0)
	if on := strings.Count(out, ": on\n"); on != 1000 || asked.Load() != 1000 {
		t.Errorf("%d nodes are on, after %d requests", on, asked.Load())
	}
}
