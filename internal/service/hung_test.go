package service

import (
	"errors"
	"path/filepath"
	"testing"
	"time"
)

func TestPingTakesLastingResetsForAHang(t *testing.T) {
	const reset = "echo \"can't connect to service: Connection reset by peer\" >&2; exit 1"
	ping := func(limit time.Duration, script string) error {
		return Ping(t.Context(), "qmaster", limit, []string{"mark=" + filepath.Join(t.TempDir(), "mark")}, "sh", "-c", script)
	}
	if err := ping(time.Second, reset); !errors.Is(err, ErrHung) {
		t.Errorf("always reset: %v", err)
	}
	if err := ping(time.Minute, `[ ! -e "$mark" ] || exit 0; : >"$mark"; `+reset); err != nil {
		t.Errorf("reset once: %v", err)
	}
	if err := ping(time.Minute, "echo Connection refused >&2; exit 1"); err == nil || errors.Is(err, ErrHung) {
		t.Errorf("refused: %v", err)
	}
}
