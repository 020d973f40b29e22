package ganglia_test

import (
	"testing"

	ganglia "muster/ganglia-freebsd"
	"muster/internal/service/servicetest"
)

func TestRender(t *testing.T) { servicetest.Golden(t, ganglia.Definitions) }
