package webbase

import (
	"errors"
	"fmt"
	"net/http"
)

// refusal is an error with its HTTP status.
type refusal struct {
	error
	status int
}

// Refuse makes an error that has a status.
func Refuse(status int, format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), status}
}

// StatusOf gives the status of an error from Refuse, 200 for none, and 500 for any other.
func StatusOf(err error) int {
	if err == nil {
		return http.StatusOK
	} else if known, is := errors.AsType[refusal](err); is {
		return known.status
	}
	return http.StatusInternalServerError
}
