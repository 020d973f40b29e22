package power_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/power"
)

func TestRender(t *testing.T) { servicetest.Golden(t, power.Definitions) }
