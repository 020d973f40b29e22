package power

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/stmcginnis/gofish/schemas"
)

const (
	// connectLimit is short, since even a slow BMC's kernel accepts at once.
	connectLimit = 5 * time.Second
	maxAnswer    = 4 << 20
)

var errElsewhere = errors.New("it redirects to another host or to plain HTTP, where muster does not send the password")

// redfishTransport talks to one BMC and nothing else, through no proxy.
type redfishTransport struct {
	*http.Transport
	server *url.URL
}

func newRedfishTransport(server string) redfishTransport {
	parsed, _ := url.Parse(server) // checked when the site was loaded
	return redfishTransport{&http.Transport{DialContext: (&net.Dialer{Timeout: connectLimit}).DialContext, TLSClientConfig: bmcTLS()}, parsed}
}

// bmcTLS accepts what BMCs have: certificates of their own making, and a TLS as old as their firmware.
// go.mod also admits their negative serial numbers.
func bmcTLS() *tls.Config {
	config := &tls.Config{
		InsecureSkipVerify: true, MinVersion: tls.VersionTLS10,
		// Post-quantum key shares make a hello of two packets, which some embedded servers drop.
		CurvePreferences: []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384, tls.CurveP521},
	}
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		if !strings.Contains(suite.Name, "RC4") && !strings.Contains(suite.Name, "3DES") {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
		}
	}
	return config
}

func (t redfishTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !strings.EqualFold(request.URL.Hostname(), t.server.Hostname()) || t.server.Scheme == "https" && request.URL.Scheme != "https" {
		return nil, errElsewhere
	}
	// gofish connects by reading the service root with no login. muster needs nothing from it,
	// a slow BMC takes seconds to give it, and some refuse.
	if request.URL.Path == schemas.DefaultServiceRoot && request.Header.Get("Authorization") == "" {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}")), Request: request}, nil
	}
	response, err := t.Transport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

// pathOf gives the path of a link, which some BMCs write as a whole URL.
func pathOf(link string) string {
	if parsed, err := url.Parse(link); err == nil {
		link = parsed.EscapedPath()
	}
	return "/" + strings.TrimLeft(link, "/")
}
