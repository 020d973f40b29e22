package munge_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/munge"
)

func TestRender(t *testing.T) { servicetest.Golden(t, munge.Definitions) }
