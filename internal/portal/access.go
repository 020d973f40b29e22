package portal

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"
)

const cookieName = "muster-portal"

// access keeps out all but the browsers that have shown the token. They get a cookie, and pages under a secret path.
//
// Browsers send a cookie to every port of a host, and so to other users' servers on localhost. But they send it
// only with requests for its path, which those users do not know. The path, in turn, shows in screenshots and
// in the origin of a downloaded file, and opens nothing without the cookie.
type access struct{ token, path, cookie string }

func newAccess() access {
	return access{token: rand.Text(), path: strings.ToLower(rand.Text()[:16]), cookie: rand.Text()}
}

func (a access) base() string { return "/" + a.path }

func same(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// guard passes a browser that is let in to private, without the secret path, and any other to refused.
func (a access) guard(private http.Handler, refused http.HandlerFunc) http.Handler {
	private = http.StripPrefix(a.base(), private)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		first, _, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, "/"), "/")
		// Another port's server can set more cookies of this name.
		hasCookie := slices.ContainsFunc(request.CookiesNamed(cookieName), func(c *http.Cookie) bool { return same(c.Value, a.cookie) })
		switch {
		case same(first, a.path) && hasCookie:
			private.ServeHTTP(w, request)
		case request.URL.Path == "/" && same(strings.ToUpper(strings.TrimSpace(request.URL.Query().Get("token"))), a.token):
			// Strict would withhold the cookie after a click in a terminal that is itself a web page.
			http.SetCookie(w, &http.Cookie{Name: cookieName, Value: a.cookie, Path: a.base() + "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			http.Redirect(w, request, a.base()+"/", http.StatusSeeOther)
		default:
			refused(w, request)
		}
	})
}

// showLogin must tell nothing, not even whose portal it is.
func (p *Portal) showLogin(w http.ResponseWriter, request *http.Request) {
	p.write(w, http.StatusForbidden, "login", request.URL.Query().Has("token"))
}
