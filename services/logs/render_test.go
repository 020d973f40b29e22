package logs_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/logs"
)

func TestRender(t *testing.T) { servicetest.Golden(t, logs.Definitions) }
