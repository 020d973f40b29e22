package console_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/console"
)

func TestRender(t *testing.T) { servicetest.Golden(t, console.Definitions) }
