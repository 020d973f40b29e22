package portal_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

// ask sends a request with these headers and no others.
func (d *desk) ask(method, address string, headers ...string) *httptest.ResponseRecorder {
	request, recorder := httptest.NewRequest(method, address, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	d.handler.ServeHTTP(recorder, request)
	return recorder
}

func (d *desk) cookies(address string) []*http.Cookie {
	parsed, _ := url.Parse(address)
	return d.Jar.Cookies(parsed)
}

var privateRoutes = []string{
	"GET ", "GET jobs/1", "POST jobs/1/cancel", "GET jobs/1/again", "GET new", "GET submit", "POST submit",
	"GET files", "POST files", "GET tail?path=.profile", "GET download?path=.profile", "GET archive", "GET usage",
}

func TestEveryPageNeedsThePathAndTheCookie(t *testing.T) {
	d := newDesk(t)
	cookie, oldBase := d.cookies(d.Base)[0].String(), d.Base
	secretPath := strings.Trim(strings.TrimPrefix(d.Base, origin), "/")
	equal(t, d.ask("GET", d.Base+"files", "Cookie", "muster-portal=planted; "+cookie).Code, http.StatusOK)
	refused := func(method, address string, headers ...string) {
		t.Helper()
		answer := d.ask(method, address, headers...)
		if all := answer.Body.String() + answer.Header().Get("Location"); answer.Code != http.StatusForbidden ||
			strings.Contains(all, secretPath) || strings.Contains(all, "ada") || answer.Header().Get("Set-Cookie") != "" {
			t.Errorf("%s %s with %q gave %d:\n%s", method, address, headers, answer.Code, all)
		}
	}
	for _, route := range privateRoutes {
		method, route, _ := strings.Cut(route, " ")
		refused(method, d.Base+route)
		refused(method, d.Base+route, "Cookie", "muster-portal=")
		refused(method, d.Base+route, "Cookie", "muster-portal="+secretPath)
		refused(method, origin+"/"+route, "Cookie", cookie)
		refused(method, origin+"/aaaaaaaaaaaaaaaa/"+route, "Cookie", cookie)
	}
	refused("GET", origin+"/?token=")
	refused("GET", origin+"/?token="+d.portal.Token()[1:])

	// Whoever takes the port after a portal has ended gets all that its open pages send.
	oldToken := d.portal.Token()
	d.start(t)
	refused("GET", oldBase, "Cookie", cookie)
	refused("GET", d.Base, "Cookie", cookie)
	refused("GET", origin+"/?token="+oldToken)
}

func TestOtherPortsGetNoSecret(t *testing.T) {
	d := newDesk(t)
	equal(t, len(d.cookies("http://127.0.0.1:8888/")), 0)
	answer := d.ask("GET", origin+"/?token="+d.portal.Token())
	cookie := answer.Result().Cookies()[0]
	equal(t, cookie.HttpOnly && cookie.SameSite == http.SameSiteLaxMode, true)
	page := d.Get(t, "new").Has(t, http.StatusOK)
	for _, text := range []string{cookie.String(), page.URL.String(), page.Body} {
		equal(t, strings.Contains(strings.ToUpper(text), d.portal.Token()), false)
	}
	equal(t, page.Header.Get("Referrer-Policy"), "no-referrer")
	equal(t, page.Header.Get("Cache-Control"), "no-store")
	equal(t, strings.Contains(page.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'"), true)
}

func TestOtherSitesAreRefused(t *testing.T) {
	d := newDesk(t)
	cookie := d.cookies(d.Base)[0].String()
	for _, route := range []string{"submit", "files", "jobs/1/cancel"} {
		// Another port of localhost is "same-site".
		for _, header := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://127.0.0.1:8888"}, {"Origin", "null"}} {
			equal(t, d.ask("POST", d.Base+route, "Cookie", cookie, header[0], header[1]).Code, http.StatusForbidden)
		}
	}
	equal(t, d.ask("POST", d.Base+"submit", "Cookie", cookie, "Sec-Fetch-Site", "same-origin").Code, http.StatusBadRequest)
	equal(t, d.ask("GET", "http://rebound.example:8642/?token="+d.portal.Token()).Code, http.StatusMisdirectedRequest)
	// The tunnel's own end may have any port.
	equal(t, d.ask("GET", "http://localhost:9000/?token="+d.portal.Token()).Code, http.StatusSeeOther)
}
