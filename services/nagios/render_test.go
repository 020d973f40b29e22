package nagios_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/nagios"
)

func TestRender(t *testing.T) { servicetest.Golden(t, nagios.Definitions) }
