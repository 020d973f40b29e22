package mail_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/mail"
)

func TestRender(t *testing.T) { servicetest.Golden(t, mail.Definitions) }
