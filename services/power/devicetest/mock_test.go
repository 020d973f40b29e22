package devicetest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

const mockSystem = "/redfish/v1/Systems/1"

// exchange is a request that a BMC expects, as "METHOD PATH [If-Match] [BODY]" with S for mockSystem, and its answer.
type exchange struct {
	request string
	status  int // 0 drops the connection
	answer  string
	etag    string
}

func gives(path, answer string) exchange { return exchange{"GET " + path, http.StatusOK, answer, ""} }
func takes(request string) exchange      { return exchange{request, http.StatusNoContent, "", ""} }
func refuses(request string, status int) exchange {
	return exchange{request, status, `{"error": {"message": "No."}}`, ""}
}

func (e exchange) withETag(etag string) exchange {
	e.etag = etag
	return e
}

// scriptedBMC is a BMC that must get just these requests, in this order. A last GET may be repeated.
func scriptedBMC(t *testing.T, script ...exchange) *httptest.Server {
	var mutex sync.Mutex
	var got, want []string
	for _, e := range script {
		want = append(want, e.request)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		body, _ := io.ReadAll(r.Body)
		request := strings.Join(strings.Fields(fmt.Sprintln(r.Method, strings.Replace(r.URL.Path, mockSystem, "S", 1), r.Header.Get("If-Match"), string(body))), " ")
		if user, word, _ := r.BasicAuth(); user != "admin" || word != password {
			request += " with no login"
		}
		e := script[min(len(got), len(script)-1)]
		if len(got) < len(script) || request != e.request || r.Method != http.MethodGet || e.status != http.StatusOK {
			got = append(got, request)
		}
		if e.status == 0 {
			panic(http.ErrAbortHandler)
		}
		if e.etag != "" {
			w.Header().Set("ETag", e.etag)
		}
		w.WriteHeader(e.status)
		_, _ = io.WriteString(w, e.answer)
	}))
	t.Cleanup(func() {
		server.Close()
		if !slices.Equal(got, want) {
			t.Errorf("the BMC got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	})
	return server
}
