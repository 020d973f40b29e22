package web_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os/exec"
	"testing"
	"time"

	"muster/internal/service"
	"muster/lab/labtest"
)

// firefox runs in the lab's outer namespace. It is driven by its own protocol, Marionette, whose messages are LENGTH:JSON.
type firefox struct {
	connection net.Conn
	replies    *bufio.Reader
}

func openFirefox(t *testing.T, lab *labtest.Lab) *firefox {
	t.Helper()
	if _, err := exec.LookPath("firefox-esr"); err != nil {
		t.Skip("firefox-esr is not installed")
	}
	t.Cleanup(func() { lab.Outer().Sh(t, "rm -rf /run/firefox") })
	lab.Background(t, "mkdir -p /run/firefox/profile; HOME=/run/firefox exec firefox-esr --headless --marionette --profile /run/firefox/profile")
	f := &firefox{}
	err := service.Await(t.Context(), labtest.WaitLimit, func(context.Context) (err error) {
		f.connection, err = lab.Dial("127.0.0.1:2828")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.connection.Close() })
	f.replies = bufio.NewReader(f.connection)
	f.read(t) // its greeting
	f.call(t, "NewSession", map[string]any{"timeouts": map[string]any{"script": labtest.WaitLimit.Milliseconds()}})
	return f
}

func (f *firefox) read(t *testing.T) []byte {
	t.Helper()
	_ = f.connection.SetDeadline(time.Now().Add(labtest.WaitLimit))
	var length int
	_, err := fmt.Fscanf(f.replies, "%d:", &length)
	message := make([]byte, length)
	if err == nil {
		_, err = io.ReadFull(f.replies, message)
	}
	if err != nil {
		t.Fatalf("Firefox: %v", err)
	}
	return message
}

func (f *firefox) call(t *testing.T, command string, parameters map[string]any) any {
	t.Helper()
	message, _ := json.Marshal([]any{0, 1, "WebDriver:" + command, parameters})
	_, _ = fmt.Fprintf(f.connection, "%d:%s", len(message), message)
	var failure any
	var result struct{ Value any }
	if reply := f.read(t); json.Unmarshal(reply, &[]any{new(int), new(int), &failure, &result}) != nil || failure != nil {
		t.Fatalf("Firefox answers %s with %s", message, reply)
	}
	return result.Value
}

func (f *firefox) Visit(t *testing.T, route string) {
	t.Helper()
	f.call(t, "Navigate", map[string]any{"url": origin + route})
}

func (f *firefox) Evaluate(t *testing.T, expression string) string {
	t.Helper()
	return fmt.Sprint(f.call(t, "ExecuteScript", map[string]any{"script": "return " + expression, "args": []any{}}))
}
