package diskprep_test

import (
	"testing"

	"muster/diskprep"
	"muster/internal/service/servicetest"
)

func TestRender(t *testing.T) { servicetest.Golden(t, diskprep.Definitions) }
