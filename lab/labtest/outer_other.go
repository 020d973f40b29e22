//go:build !linux

package labtest

import "errors"

func inNetwork(string, func() error) error { return errors.New("the lab needs Linux") }
