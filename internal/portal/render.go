package portal

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"muster/internal/state/windows"
	"muster/internal/webbase"
	"muster/sge-port/units"
)

//go:embed templates
var templateFiles embed.FS

func (p *Portal) parseTemplates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"link":     p.link,
		"short":    p.short,
		"size":     webbase.BinarySize,
		"sentence": sentence,
		"when":     when,
		"percent":  func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
		"seconds":  func(count any) string { return units.Span(time.Duration(reflect.ValueOf(count).Int()) * time.Second) },
		"tone":     tone,
		"code":     webbase.Prose,
		"limit":    func() string { return webbase.BinarySize(p.UploadLimit) },
	}).ParseFS(templateFiles, "templates/*.html"))
}

// link gives a page's address. query holds names and values in turn; an empty value is left out.
func (p *Portal) link(route string, query ...any) string {
	values := url.Values{}
	for i := 0; i+1 < len(query); i += 2 {
		if value := fmt.Sprint(query[i+1]); value != "" {
			values.Set(fmt.Sprint(query[i]), value)
		}
	}
	return (&url.URL{Path: p.access.base() + "/" + route, RawQuery: values.Encode()}).String()
}

// short writes the home directory as ~.
func (p *Portal) short(path string) string {
	if rest, within := strings.CutPrefix(path+"/", p.Home+"/"); within {
		return strings.TrimSuffix("~/"+rest, "/")
	}
	return path
}

func when(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.Format("2006-01-02 15:04")
}

// sentence gives a message its capital and full stop. A first word that is not plain, such as a file's name, stays as it is.
func sentence(message string) string {
	word, _, _ := strings.Cut(message, " ")
	if first, length := utf8.DecodeRuneInString(word); word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
		message = string(unicode.ToUpper(first)) + message[length:]
	}
	return strings.TrimSuffix(message, ".") + "."
}

func (p *Portal) write(w http.ResponseWriter, status int, name string, data any) {
	var out bytes.Buffer
	if err := p.templates.ExecuteTemplate(&out, name, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = out.WriteTo(w)
}

// page is what every template but "login" gets.
type page struct {
	Title, Tab string
	User, Host string
	Data       any
	// Maintenance is shown above the content.
	Maintenance []windows.Notice
}

func (p *Portal) show(w http.ResponseWriter, status int, name string, content page) error {
	host, _ := os.Hostname()
	content.User, content.Maintenance = p.User, p.maintenance(content.Tab)
	content.Host, _, _ = strings.Cut(host, ".")
	p.write(w, status, name, content)
	return nil
}

var refuse = webbase.Refuse

// plainError leaves out the name of the system call.
func plainError(err error) string {
	if fault, isPath := errors.AsType[*fs.PathError](err); isPath {
		return fault.Path + ": " + fault.Err.Error()
	}
	return err.Error()
}

func (p *Portal) showError(w http.ResponseWriter, err error) {
	status := webbase.StatusOf(err)
	if errors.Is(err, fs.ErrNotExist) {
		status = http.StatusNotFound
	} else if errors.Is(err, fs.ErrPermission) {
		status = http.StatusForbidden
	}
	title := map[bool]string{true: "Not found", false: "That did not work"}[status == http.StatusNotFound]
	_ = p.show(w, status, "error", page{Title: title, Data: plainError(err)})
}
