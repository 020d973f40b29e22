package image_test

import (
	"testing"

	"muster/internal/service/servicetest"
	image "muster/netboot-image"
)

func TestRender(t *testing.T) { servicetest.Golden(t, image.Definitions) }
