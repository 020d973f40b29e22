package devicetest

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"muster/internal/service"
	"muster/lab/labtest"
)

func systemPath(n int) string {
	return fmt.Sprintf("/redfish/v1/Systems/00000000-0000-4000-8000-%012d", n)
}

// startSushy starts sushy-tools' emulator with TLS and a login, and gives its URL.
// It has a system for each of modes, switched off, which carries out an order after 1 to 11 seconds.
func (h head) startSushy(t *testing.T, host string, modes ...string) string {
	t.Helper()
	dir := t.TempDir()
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	write(t, filepath.Join(dir, "tls.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))+
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	hash, _ := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	write(t, filepath.Join(dir, "users"), "admin:"+string(hash)+"\n")
	systems := ""
	for i, mode := range modes {
		systems += fmt.Sprintf(`{"uuid": %q, "name": "blade%d", "power_state": "Off", "boot_mode": %q, "nics": []},`, filepath.Base(systemPath(i+1)), i+1, mode)
	}
	write(t, filepath.Join(dir, "config"), fmt.Sprintf("SUSHY_EMULATOR_AUTH_FILE = 'users'\nSUSHY_EMULATOR_STATE_DIR = %q\nSUSHY_EMULATOR_FAKE_SYSTEMS = [%s]\n", dir, systems))

	sushy := h.device(filepath.Join(os.Getenv("MUSTER_TEST_SUSHY"), "sushy-emulator"),
		"--fake", "--config", "config", "--interface", host, "--port", "8000", "--ssl-certificate", "tls.pem", "--ssl-key", "tls.pem")
	var log strings.Builder
	sushy.Dir, sushy.Stderr = dir, &log
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("sushy-emulator:\n%s", log.String())
		}
	})
	start(t, sushy)
	server := "https://" + host + ":8000"
	if err := service.Await(t.Context(), labtest.WaitLimit, func(context.Context) error { _, err := h.look(server + systemPath(1)); return err }); err != nil {
		t.Fatal(err)
	}
	return server
}

// look gives a system's power, boot device, boot mode and light, without muster.
func (h head) look(system string) (string, error) {
	request, _ := http.NewRequest(http.MethodGet, system, nil)
	request.Close = true
	request.SetBasicAuth("admin", password)
	response, err := h.transport().RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var s struct {
		PowerState, IndicatorLED string
		Boot                     struct{ BootSourceOverrideTarget, BootSourceOverrideMode string }
	}
	err = json.NewDecoder(response.Body).Decode(&s)
	return strings.Join([]string{s.PowerState, s.Boot.BootSourceOverrideTarget, s.Boot.BootSourceOverrideMode, s.IndicatorLED}, " "), err
}

func (h head) systemsAre(t *testing.T, server string, wants ...string) {
	t.Helper()
	for i, want := range wants {
		if got, err := h.look(server + systemPath(i+1)); got != want || err != nil {
			t.Fatalf("system %d is %q, %v; want %q", i+1, got, err, want)
		}
	}
}

func TestSushyWithSeveralSystems(t *testing.T) {
	requireNamespace(t)
	t.Parallel()
	testSeveralSystems(t, head{})
}

func testSeveralSystems(t *testing.T, h head) {
	server := h.startSushy(t, "10.6.200.1", "UEFI", "Legacy", "UEFI")
	// sushy redirects a system's name to its UUID.
	s := h.newSite(t, "", "bmc", server+systemPath(1), server+"/redfish/v1/Systems/blade2")
	s.power(t, "status --probe", 0, "n1: off\nn2: off\n")
	s.power(t, "identify --off @all", 0, "n[1-2]: light off")
	s.power(t, "identify n2", 0, "n2: light on")
	h.systemsAre(t, server, "Off Hdd UEFI Off", "Off Hdd Legacy Blinking", "Off Hdd UEFI Lit")

	s.power(t, "on --pxe @all", 0, "n[1-2]: on")
	h.systemsAre(t, server, "On Pxe UEFI Off", "On Pxe Legacy Blinking", "Off Hdd UEFI Lit")
	s.power(t, "pxe --firmware uefi n2", 0, "n2: boots from the network next")
	h.newSite(t, "firmware = 'bios'", "bmc", server+systemPath(3)).power(t, "pxe n1", 0)
	s.power(t, "off n1", 0, "n1: off")
	h.systemsAre(t, server, "Off Pxe UEFI Off", "On Pxe UEFI Blinking", "Off Pxe Legacy Lit")

	h.newSite(t, "", "bmc", server).power(t, "on n1", 1, "n1: the Redfish BMC gives no state: it has 3 systems", systemPath(3))
	h.newSite(t, "", "bmc", server+"/redfish/v1/Systems/1").power(t, "on n1", 1, "it has no /redfish/v1/Systems/1, only "+systemPath(1))
	s.setPassword(t, "wrong")
	s.power(t, "status --probe --json n1", 1, `"power": "unknown"`, `"error": "the Redfish BMC gives no state: it refuses power.user or the password"`)
}

func TestSushyAsASlowBMC(t *testing.T) {
	requireNamespace(t)
	t.Parallel()
	testSlowBMC(t, head{})
}

func testSlowBMC(t *testing.T, h head) {
	server := h.startSushy(t, "10.6.200.2", "UEFI")
	h.newSite(t, "", "bmc", server).power(t, "status --probe", 0, "n1: off") // finds the one system

	target, _ := url.Parse(server)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var orders atomic.Int32
	proxy.Transport, proxy.ModifyResponse = h.transport(), func(response *http.Response) error {
		if response.Request.Method == http.MethodPost {
			orders.Add(1)
		}
		time.Sleep(8 * time.Second)
		return nil
	}
	slow := &httptest.Server{Listener: h.listener(t), Config: &http.Server{Handler: proxy}}
	slow.StartTLS()
	defer slow.Close()
	h.newSite(t, "", "bmc", slow.URL+systemPath(1)).power(t, "on n1", 0, "n1: on")
	h.systemsAre(t, server, "On Hdd UEFI Lit")
	if orders.Load() != 1 {
		t.Errorf("the BMC got %d orders", orders.Load())
	}
}
