package portaltest

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"muster/lab/labtest"
)

// Client is a browser without JavaScript that has shown the token.
type Client struct {
	*http.Client
	// Base is the address of the first page, to which routes are appended.
	Base string
}

// Login opens the address with the token.
func Login(t *testing.T, transport http.RoundTripper, address string) *Client {
	t.Helper()
	jar, _ := cookiejar.New(nil)
	c := &Client{Client: &http.Client{Transport: transport, Jar: jar, Timeout: labtest.WaitLimit}}
	c.Base = c.Get(t, address).URL.String()
	return c
}

// Page is the answer at the end of any redirects.
type Page struct {
	Status int
	URL    *url.URL
	Header http.Header
	Body   string
}

// Send makes a request.
func (c *Client) Send(t *testing.T, request *http.Request) Page {
	t.Helper()
	response, err := c.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return Page{response.StatusCode, response.Request.URL, response.Header, string(body)}
}

// Get fetches a route such as "jobs/7".
func (c *Client) Get(t *testing.T, route string) Page {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.Base+route, nil)
	if err != nil {
		t.Fatal(err)
	}
	return c.Send(t, request)
}

// Upload is a file for one of a form's inputs.
type Upload struct{ Input, Name, Content string }

// Post sends a form, with the uploads before the values.
func (c *Client) Post(t *testing.T, route string, values url.Values, uploads ...Upload) Page {
	t.Helper()
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for _, upload := range uploads {
		part, _ := parts.CreateFormFile(upload.Input, upload.Name)
		_, _ = io.WriteString(part, upload.Content)
	}
	for name, list := range values {
		for _, value := range list {
			_ = parts.WriteField(name, strings.ReplaceAll(value, "\n", "\r\n"))
		}
	}
	_ = parts.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.Base+route, &body)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", parts.FormDataContentType())
	return c.Send(t, request)
}

// Fill sends the form on a page with these changes. A field of the form's file goes by its own name, as "program" does.
func (c *Client) Fill(t *testing.T, page Page, changes map[string]string, uploads ...Upload) Page {
	t.Helper()
	action, values := page.Form()
	for name, value := range changes {
		if strings.Contains(page.Body, `name="field-`+name+`"`) {
			name = "field-" + name
		}
		values.Set(name, value)
	}
	_, route, _ := strings.Cut(strings.TrimPrefix(action, "/"), "/")
	return c.Post(t, route, values, uploads...)
}

// Submit fills in a new form, such as "mpi" or "script", and gives the job's number.
func (c *Client) Submit(t *testing.T, form string, changes map[string]string, uploads ...Upload) string {
	t.Helper()
	return c.Fill(t, c.Get(t, "submit?form="+url.QueryEscape(form)).Has(t, http.StatusOK), changes, uploads...).Job(t)
}

// Job gives the number of the job whose page this is.
func (p Page) Job(t *testing.T) string {
	t.Helper()
	id := path.Base(p.URL.Path)
	if _, err := strconv.Atoi(id); err != nil {
		t.Fatalf("no job was submitted:\n%s", p.Text())
	}
	return id
}

// Has fails unless the page has the status and shows each of wants.
func (p Page) Has(t *testing.T, status int, wants ...string) Page {
	t.Helper()
	if missing := labtest.Missing(p.Text(), wants...); p.Status != status || len(missing) > 0 {
		t.Fatalf("%s has status %d, want %d, and lacks %q:\n%.3000s", p.URL, p.Status, status, missing, p.Text())
	}
	return p
}

// Text is the page's words, with a space between them.
func (p Page) Text() string {
	var text strings.Builder
	document, _ := html.Parse(strings.NewReader(p.Body))
	for node := range document.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		} else if node.Data != "a" {
			text.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// Form gives the address of the page's form, and the values that a browser would send for it.
func (p Page) Form() (action string, values url.Values) {
	values = url.Values{}
	document, _ := html.Parse(strings.NewReader(p.Body))
	for node := range document.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		has := attributes(node)
		_, checked := has["checked"]
		_, selected := has["selected"]
		switch {
		case node.Data == "form":
			action = has["action"]
		case node.Data == "textarea" && node.FirstChild != nil:
			values.Add(has["name"], node.FirstChild.Data)
		case node.Data == "option" && selected:
			values.Add(attributes(node.Parent)["name"], has["value"])
		case node.Data == "textarea", node.Data == "input" && has["type"] != "file" && (has["type"] != "checkbox" || checked):
			values.Add(has["name"], has["value"])
		}
	}
	return action, values
}

func attributes(node *html.Node) map[string]string {
	byName := map[string]string{}
	for _, attribute := range node.Attr {
		byName[attribute.Key] = attribute.Val
	}
	return byName
}
