// Package download gets files by HTTP and HTTPS, within a limit on their size.
package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"time"
)

// maxSilence is how long a server may send nothing.
const maxSilence = 2 * time.Minute

// To copies a file of up to limit bytes. If the server has none, the error is an fs.ErrNotExist.
func To(ctx context.Context, url string, to io.Writer, limit int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(maxSilence, func() { cancel(fmt.Errorf("the server sent nothing for %v", maxSilence)) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	switch {
	case response.StatusCode != http.StatusOK:
		err = statusError{response.StatusCode, response.Status}
	case response.ContentLength > limit:
		err = ErrTooLarge
	default:
		_, err = io.Copy(io.MultiWriter(to, resetter{silence}), http.MaxBytesReader(nil, response.Body, limit))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || errors.Is(err, ErrTooLarge) {
		return fmt.Errorf("%s %w of %d bytes", request.URL.Redacted(), ErrTooLarge, limit)
	} else if err != nil {
		return fmt.Errorf("%s: %w", request.URL.Redacted(), err)
	}
	return nil
}

// ErrTooLarge is in the error for a file that is over the limit.
var ErrTooLarge = errors.New("is over the limit")

type statusError struct {
	code int
	text string
}

func (e statusError) Error() string { return e.text }

func (e statusError) Is(target error) bool {
	return target == fs.ErrNotExist && e.code == http.StatusNotFound
}

// resetter restarts a timer at each write.
type resetter struct{ timer *time.Timer }

func (r resetter) Write(data []byte) (int, error) {
	r.timer.Reset(maxSilence)
	return len(data), nil
}
