package sge_test

import (
	"testing"

	"muster/internal/service/servicetest"
	sge "muster/sge-port"
)

func TestRender(t *testing.T) { servicetest.Golden(t, sge.Definitions) }
