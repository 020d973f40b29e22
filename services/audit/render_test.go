package audit_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/audit"
)

func TestRender(t *testing.T) { servicetest.Golden(t, audit.Definitions) }
