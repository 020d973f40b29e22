// Package webbase is what `muster web` and `muster portal` have in common.
package webbase

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// contentPolicy lets a page use this server's own style sheet and script, and nothing else.
const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Guard refuses a request for a name that is not ours. Another site could otherwise point
// its own name at 127.0.0.1 and read the pages through a visitor's browser (DNS rebinding).
// An address in the URL cannot be rebound, so any is accepted. refusal is a format for the name.
func Guard(names []string, refusal string, next http.Handler) http.Handler {
	names = append([]string{"localhost"}, names...)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-cache")
		host := bareHost(request.Host)
		_, err := netip.ParseAddr(host)
		if err != nil && !slices.ContainsFunc(names, func(name string) bool { return bareHost(name) == host }) {
			http.Error(w, fmt.Sprintf(refusal, host), http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, request)
	})
}

func bareHost(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}
