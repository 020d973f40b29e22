package accounts_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/accounts"
)

func TestRender(t *testing.T) { servicetest.Golden(t, accounts.Definitions) }
