package network_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/network"
)

func TestRender(t *testing.T) { servicetest.Golden(t, network.Definitions) }
