package software_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/software"
)

func TestRender(t *testing.T) { servicetest.Golden(t, software.Definitions, "../../docs/examples") }
