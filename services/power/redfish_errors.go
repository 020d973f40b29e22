package power

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/stmcginnis/gofish/schemas"
)

// maxQuote is the most characters that a message repeats from a BMC.
const maxQuote = 200

var (
	errLoginRefused = errors.New("it refuses power.user or the password")
	errSilent       = errors.New("it does not answer")
)

// statusError is an HTTP status other than success, with the BMC's words for it.
type statusError struct {
	code int
	said string
}

func (e statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("it answers %d %s: %s", e.code, http.StatusText(e.code), e.said), ": ")
}

func hasStatus(err error, codes ...int) bool {
	status, is := errors.AsType[statusError](err)
	return is && slices.Contains(codes, status.code)
}

// isUnsupported says that the BMC will not take a change in this form, though it may in another.
func isUnsupported(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

// explain puts an error of gofish's into an admin's words.
func (s *redfishServer) explain(err error, password string) error {
	if err == nil {
		return nil
	}
	if answer, is := errors.AsType[*schemas.Error](err); is && answer.HTTPReturnedStatusCode != 0 {
		return explainStatus(answer, password)
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	timeout, isTimed := errors.AsType[net.Error](err)
	request, isRequest := errors.AsType[*url.Error](err)
	errno, hasErrno := errors.AsType[syscall.Errno](err)
	_, isLookup := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted")
	case isLookup:
		return errors.New("its name does not resolve")
	case hasErrno:
		return fmt.Errorf("%w: %w", errSilent, errno)
	case isNetwork && network.Op == "dial":
		return fmt.Errorf("%w: no connection within %s", errSilent, connectLimit)
	case isTimed && timeout.Timeout():
		return fmt.Errorf("%w within %s (power.bmc_timeout)", errSilent, s.limit)
	case isRequest:
		return errors.New(quote(request.Err.Error(), password))
	}
	return fmt.Errorf("its answer is not Redfish: %s", quote(err.Error(), password))
}

func explainStatus(answer *schemas.Error, password string) error {
	if answer.HTTPReturnedStatusCode == http.StatusUnauthorized {
		return errLoginRefused
	}
	said := answer.Message
	if strings.ContainsAny(said, "<{") { // a web page, or JSON of another kind
		said = ""
	}
	if len(answer.ExtendedInfos) > 0 {
		said = cmp.Or(answer.ExtendedInfos[0].Message, answer.ExtendedInfos[0].MessageID, said)
	}
	return statusError{answer.HTTPReturnedStatusCode, quote(said, password)}
}

// quote makes a BMC's text into one short line that is safe to print.
func quote(text, password string) string {
	text = strings.ReplaceAll(text, password, "***")
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	return fmt.Sprintf("%.*s", maxQuote, text)
}
