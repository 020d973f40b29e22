package health_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/health"
)

func TestRender(t *testing.T) { servicetest.Golden(t, health.Definitions) }
