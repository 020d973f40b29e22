package dhcptftp_test

import (
	"testing"

	dhcptftp "muster/dhcp-tftp"
	"muster/internal/service/servicetest"
)

func TestRender(t *testing.T) { servicetest.Golden(t, dhcptftp.Definitions) }
