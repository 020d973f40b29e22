package bacula_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/bacula"
)

func TestRender(t *testing.T) { servicetest.Golden(t, bacula.Definitions) }
