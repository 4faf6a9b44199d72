package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	attempts     = 4
	longestPause = time.Minute
	maxFileSize  = 64 << 20 // the largest file has 2 MB
)

var errSilent = errors.New("the server fell silent")

// permanent is a failure that another try would meet again.
type permanent struct{ error }

// download is one file on its way.
type download struct {
	Fetcher
	file     File
	from     address
	progress func(share float64)

	data    bytes.Buffer
	failure error // of the last try
}

// run returns the file's bytes once they have the pinned checksum.
func (d *download) run(ctx context.Context) ([]byte, error) {
	d.Patience = cmp.Or(d.Patience, 30*time.Second)
	client := retryablehttp.NewClient()
	client.Logger = nil // it would print the address
	client.RetryMax, client.RetryWaitMin, client.RetryWaitMax = attempts-1, cmp.Or(d.Pause, time.Second), longestPause
	client.HTTPClient.Transport.(*http.Transport).ResponseHeaderTimeout = d.Patience
	client.CheckRetry, client.Backoff = d.mayRetry, d.announcePause
	defer client.HTTPClient.CloseIdleConnections()

	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, d.from.url, nil)
	if err != nil {
		return nil, fmt.Errorf("%s is no address", d.from)
	}
	request.SetResponseHandler(d.receive)
	if _, err := client.Do(request); err != nil { //nolint:bodyclose // receive closes it
		return nil, cmp.Or(ctx.Err(), d.failure) // the library's error holds the address
	}
	return d.data.Bytes(), nil
}

// mayRetry leaves every response to receive, and judges the errors.
func (d *download) mayRetry(ctx context.Context, _ *http.Response, err error) (bool, error) {
	if err == nil {
		return false, nil
	}
	d.failure = explain(err)
	if _, is := errors.AsType[permanent](d.failure); is {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, nil, err)
}

// explain gives the cause of a failed request without its address.
func explain(err error) error {
	request, is := errors.AsType[*url.Error](err)
	if !is {
		return err
	}
	if failed, is := errors.AsType[*net.OpError](err); is && (failed.Op == "dial" || failed.Op == "proxyconnect") {
		return permanent{fmt.Errorf("there is no connection: %w", failed)}
	} else if request.Timeout() {
		return errSilent
	}
	return errors.New(Redact(request.Err.Error())) // it may quote a redirect
}

func (d *download) announcePause(least, most time.Duration, attempt int, response *http.Response) time.Duration {
	pause := retryablehttp.DefaultBackoff(least, most, attempt, response)
	d.note("%s: %v; trying again in %v", d.file.Name(), d.failure, pause)
	return pause
}

func (d *download) receive(response *http.Response) error {
	hangUp := func() { _ = response.Body.Close() } // only read
	defer hangUp()
	if status := response.StatusCode; status != http.StatusOK {
		err := fmt.Errorf("%s answers %d %s", d.from, status, http.StatusText(status))
		busy := status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
		if !busy || retryablehttp.DefaultBackoff(0, longestPause, 0, response) > longestPause {
			return permanent{err}
		}
		return err
	}
	watchdog := time.AfterFunc(d.Patience, hangUp)
	defer watchdog.Stop()
	for d.data.Reset(); d.data.Len() <= maxFileSize; {
		d.progress(min(1, float64(d.data.Len())/float64(max(response.ContentLength, int64(d.data.Len())+1))))
		_, err := io.CopyN(&d.data, response.Body, 1<<13)
		switch inTime := watchdog.Reset(d.Patience); {
		case errors.Is(err, io.EOF) && d.file.matches(d.data.Bytes()):
			return nil
		case !inTime:
			return errSilent
		case errors.Is(err, io.EOF):
			return fmt.Errorf("the SHA-256 of what %s sent is not the pinned %s", d.from, d.file.SHA256)
		case err != nil:
			return fmt.Errorf("the connection broke after %d bytes: %w", d.data.Len(), err)
		}
	}
	return permanent{fmt.Errorf("%s sends over %d MiB, far more than the file has", d.from, maxFileSize>>20)}
}
