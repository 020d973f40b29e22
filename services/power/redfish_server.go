package power

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/stmcginnis/gofish"
	"github.com/stmcginnis/gofish/schemas"
)

const (
	// busyPause is the wait before a BMC that said it was busy is asked again.
	busyPause = 2 * time.Second
	// refusalMemory outlasts the window in which BMCs commonly count failed logins.
	refusalMemory = 10 * time.Minute
)

// login is an account on one BMC.
type login struct{ server, user, password string }

// refusals holds the time at which each wrong login was refused. Trying one again, for the
// next blade or the next poll, would soon lock the account.
var refusals sync.Map

// redfishServer is one BMC, which may serve several systems. It gets one request at a time.
// Each request carries the login, so that there is no session that a killed muster could leave open.
type redfishServer struct {
	url   string
	limit time.Duration
	http  *http.Client

	mutex    sync.Mutex
	silences int // requests in a row that got no answer
	silentAt time.Time
	silence  error
}

func newRedfishServer(url string, limit time.Duration) *redfishServer {
	return &redfishServer{url: url, limit: limit, http: &http.Client{Transport: newRedfishTransport(url), Timeout: limit}}
}

// ask makes a request when its turn comes. Its errors leave out the BMC's address, so that like faults fold together.
func (s *redfishServer) ask(ctx context.Context, as login, request func(schemas.Client) error) error {
	queued := time.Now()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if at, refused := refusals.Load(as); refused && time.Since(at.(time.Time)) < refusalMemory {
		return errLoginRefused
	}
	// One silence may be one blade's. After two, the rest of the queue need not wait for their own.
	if s.silences >= 2 && s.silentAt.After(queued) {
		return s.silence
	}
	client, err := gofish.ConnectContext(ctx, gofish.ClientConfig{
		Endpoint: s.url, Username: as.user, Password: as.password, BasicAuth: true, HTTPClient: s.http, ReuseConnections: true,
	})
	if err != nil {
		return err
	}
	err = s.whileBusy(ctx, func() error { return s.explain(request(client), as.password) })
	if errors.Is(err, errLoginRefused) {
		refusals.Store(as, time.Now())
	}
	if errors.Is(err, errSilent) {
		s.silences, s.silentAt, s.silence = s.silences+1, time.Now(), err
	} else {
		s.silences = 0
	}
	return err
}

func (s *redfishServer) whileBusy(ctx context.Context, try func() error) error {
	deadline := time.Now().Add(s.limit)
	for {
		err := try()
		if !hasStatus(err, http.StatusServiceUnavailable, http.StatusTooManyRequests) || time.Until(deadline) < busyPause {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(busyPause):
		}
	}
}

// get reads a resource into a T.
func get[T any, P schemas.GenericSchemaObjectPointer[T]](ctx context.Context, r *redfish, path string) (resource *T, err error) {
	err = r.ask(ctx, func(client schemas.Client) (err error) {
		resource, err = schemas.GetObject[T, P](client, pathOf(path))
		return err
	})
	return resource, err
}

// patch changes a resource that has been read with the given ETag, which may be empty.
func (r *redfish) patch(ctx context.Context, path, etag string, change any) error {
	try := func(etag string) error {
		return r.ask(ctx, func(client schemas.Client) error {
			entity := schemas.Entity{ODataEtag: etag}
			entity.SetClient(client)
			return entity.Patch(pathOf(path), change)
		})
	}
	isStale := func(err error) bool {
		return hasStatus(err, http.StatusPreconditionFailed, http.StatusPreconditionRequired)
	}
	err := try(etag)
	if !isStale(err) {
		return err
	}
	current, err := get[schemas.Entity](ctx, r, path)
	if err != nil {
		return fmt.Errorf("reading its ETag: %w", err)
	}
	if current.GetETag() != etag {
		if err := try(current.GetETag()); !isStale(err) {
			return err
		}
	}
	// Some BMCs match none of their own ETags. muster's changes do not depend on what was there.
	return try("*")
}
