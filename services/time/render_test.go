package ntp_test

import (
	"testing"

	"muster/internal/service/servicetest"
	ntp "muster/services/time"
)

func TestRender(t *testing.T) { servicetest.Golden(t, ntp.Definitions) }
