package nodeconf_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/netboot-image/nodeconf"
)

func TestRender(t *testing.T) { servicetest.Golden(t, nodeconf.Definitions) }
