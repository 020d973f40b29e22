package storage_test

import (
	"testing"

	"muster/internal/service/servicetest"
	"muster/services/storage"
)

func TestRender(t *testing.T) { servicetest.Golden(t, storage.Definitions) }
