// Package hardware turns a model.Compute into a device.
package hardware

import (
	"fmt"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
)

// Open returns a new device, which the caller must close.
func Open(on model.Compute) (device.Device, error) {
	if on.Card != nil {
		return on.Card.Open()
	}
	return cpu.New(on.Workers()), nil
}

// Name names the device that Open returns.
func Name(on model.Compute) string {
	if on.Card != nil {
		return on.Card.Name()
	}
	return fmt.Sprintf("cpu (%s, threads: %d)", cpu.Best().Name, on.Workers())
}
