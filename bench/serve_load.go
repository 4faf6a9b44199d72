package bench

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Load is how the server bore some calls. All were answered.
type Load struct {
	Calls     int     `json:"calls"`
	PerSecond float64 `json:"per_second"`
	// At a steady rate, a call's time counts from when it was due, so a stall shows in every call that it delays.
	MedianSeconds float64 `json:"median_seconds"`
	P99Seconds    float64 `json:"p99_seconds"`
	MostSeconds   float64 `json:"most_seconds"`
	// These are of the server's process, where the system tells.
	CPUSeconds    float64 `json:"cpu_seconds_per_call,omitempty"`
	ResidentBytes []int64 `json:"resident_bytes"` // after each tenth of the calls
}

// callers send requests that were written out beforehand, so that they take little from the server's cores.
type callers struct {
	server   *childServer
	requests [][]byte
}

const connections = 16

// load sends calls at a rate, or at 0 each as soon as its connection is free.
func (c callers) load(ctx context.Context, calls int, rate float64, progress func(share float64)) (Load, error) {
	const samples = 10
	cpuBefore, _, err := c.server.usage(ctx)
	if err != nil {
		return Load{}, err
	}
	load, times, start := Load{Calls: calls}, make([]time.Duration, calls), time.Now()
	var done atomic.Int64
	tenths := make(chan struct{}, samples)
	group, running := errgroup.WithContext(ctx)
	for first := range connections {
		group.Go(func() error {
			connection, err := new(net.Dialer).DialContext(running, "tcp", c.server.address)
			if err != nil {
				return err
			}
			context.AfterFunc(running, func() { _ = connection.Close() }) // at the latest when the group ends
			replies := bufio.NewReaderSize(connection, 1<<16)
			for i := first; i < calls && err == nil; i += connections {
				due := time.Now()
				if rate > 0 {
					due = start.Add(time.Duration(float64(i) / rate * float64(time.Second)))
					time.Sleep(time.Until(due))
				}
				err = exchange(connection, replies, c.requests[i%len(c.requests)])
				times[i] = time.Since(due)
				if n := done.Add(1); n*samples/int64(calls) > (n-1)*samples/int64(calls) {
					tenths <- struct{}{}
				}
			}
			return err
		})
	}
	var failure error
	go func() {
		failure = group.Wait()
		load.PerSecond = float64(calls) / time.Since(start).Seconds()
		close(tenths)
	}()
	for range tenths {
		cpu, resident, usageErr := c.server.usage(ctx)
		load.CPUSeconds, load.ResidentBytes, err = (cpu-cpuBefore)/float64(calls), append(load.ResidentBytes, resident), cmp.Or(err, usageErr)
		progress(float64(done.Load()) / float64(calls))
	}
	slices.Sort(times)
	load.MedianSeconds, load.P99Seconds, load.MostSeconds = times[calls/2].Seconds(), times[calls*99/100].Seconds(), times[calls-1].Seconds()
	return load, cmp.Or(ctx.Err(), failure, err)
}

func exchange(connection io.Writer, replies *bufio.Reader, request []byte) error {
	if _, err := connection.Write(request); err != nil {
		return err
	}
	response, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		refusal, _ := io.ReadAll(response.Body) // the status tells too
		return fmt.Errorf("the server refused a call: %s %s", response.Status, refusal)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
