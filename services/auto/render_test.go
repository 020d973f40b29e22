package auto_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/auto"
)

func TestRender(t *testing.T) { servicetest.Golden(t, auto.Definitions) }
