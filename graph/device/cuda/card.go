//go:build gpu

package cuda

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"gorgonia.org/cu"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cuda/internal/driver"
)

// Built says whether this build has CUDA support.
const Built = true

// What the PTX is made for.
const (
	oldestDriver = 12000
	driverRemedy = "install NVIDIA driver 525 or newer"
)

var cards = sync.OnceValues(func() ([]Card, error) {
	err := driver.Load()
	version := cu.Version()
	switch {
	case errors.Is(err, driver.ErrNotInstalled):
		return nil, fmt.Errorf("%w: %w; %s", ErrAbsent, err, driverRemedy)
	case errors.Is(err, cu.NoDevice):
		return nil, fmt.Errorf("%w: the driver shows no card; check nvidia-smi and CUDA_VISIBLE_DEVICES", ErrAbsent)
	case version > 0 && version < oldestDriver:
		return nil, fmt.Errorf("the driver is for CUDA %s; %s", versionText(version), driverRemedy)
	case err != nil:
		return nil, fmt.Errorf("the NVIDIA driver does not start: %w; check nvidia-smi", err)
	}
	count, err := cu.NumDevices()
	var found []Card
	for index := 0; index < count && err == nil; index++ {
		c := &card{info: Info{Index: index, Driver: versionText(version)}, modules: map[module]cu.Module{}, functions: map[string]cu.Function{}}
		c.start = sync.OnceValue(c.load)
		found, err = append(found, c), c.describe()
	}
	if err != nil {
		return nil, fmt.Errorf("the NVIDIA driver cannot list its cards: %w; check nvidia-smi", err)
	}
	return found, nil
})

func versionText(version int) string { return fmt.Sprintf("%d.%d", version/1000, version%1000/10) }

// card holds what its devices share. The context and the modules last as long as the process.
type card struct {
	info         Info
	handle       cu.Device
	capability   int
	sharedMemory int // the most bytes for one block
	hasPools     bool

	start   func() error
	context cu.CUContext
	free    int64 // bytes, at the start

	mutex      sync.Mutex
	modules    map[module]cu.Module
	functions  map[string]cu.Function
	idle       []*queue // of closed devices: freeing pinned memory would wait for the whole card
	trays      []*tray  // for fetches
	held, peak int64
	kept       int64 // the part of held that a device could do without
}

func (c *card) describe() (err error) {
	if c.handle, err = cu.GetDevice(c.info.Index); err != nil {
		return err
	}
	attribute := func(which cu.DeviceAttribute) (value int) {
		if err == nil {
			value, err = c.handle.Attribute(which)
		}
		return value
	}
	major, minor := attribute(cu.ComputeCapabilityMajor), attribute(cu.ComputeCapabilityMinor)
	c.capability, c.info.Capability = 10*major+minor, fmt.Sprintf("%d.%d", major, minor)
	c.info.Processors, c.sharedMemory = attribute(cu.MultiprocessorCount), attribute(driver.MostSharedMemory)
	c.hasPools = attribute(driver.HasMemoryPools) != 0
	if err == nil {
		c.info.Model, err = c.handle.Name()
	}
	if err == nil {
		c.info.Memory, err = c.handle.TotalMem()
	}
	return err
}

func (c *card) Info() Info   { return c.info }
func (c *card) Name() string { return fmt.Sprintf("cuda:%d (%s)", c.info.Index, c.info.Model) }
func (c *card) Start() error { return c.start() }

func (c *card) load() (err error) {
	if !c.runs(everyCard) {
		return fmt.Errorf("%s has compute capability %s, and the kernels need 7.5 or more; use --device cpu", c.Name(), c.info.Capability)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if c.context, err = c.handle.RetainPrimaryCtx(); err != nil {
		return fmt.Errorf("%s does not start: %w; see in nvidia-smi whether another program holds it, or use --device cpu", c.Name(), err)
	}
	err = c.enter(func() error {
		_, err := c.function(everyCard, "scatter", false)
		return err
	})
	if err != nil {
		return fmt.Errorf("%s cannot load the kernels: %w; reinstall the driver with its PTX compiler (libnvidia-ptxjitcompiler), or use --device cpu", c.Name(), err)
	}
	// Without these two the card is only slower.
	if c.free, _, err = cu.MemInfo(); err != nil {
		c.free = c.info.Memory
	}
	if c.hasPools {
		_ = driver.KeepFreedMemory(c.handle)
	}
	return nil
}

// enter makes the driver calls of do in the card's context, which belongs to a thread and not to a goroutine.
func (c *card) enter(do func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.SetCurrentContext(c.context); err != nil {
		return err
	}
	return do()
}

// tensorCard is a card that may use TF32.
type tensorCard struct{ *card }

func (c *card) WithTF32() (Card, error) {
	if !c.runs(tensorCores) {
		return nil, fmt.Errorf("%s has compute capability %s, and TF32 needs 8.0 or more", c.Name(), c.info.Capability)
	}
	return tensorCard{c}, nil
}

func (c tensorCard) Name() string { return c.card.Name() + " with TF32" }

func (c tensorCard) Info() Info {
	info := c.info
	info.TF32 = true
	return info
}

func (c tensorCard) Open() (device.Device, error) { return c.open(true) }
func (c *card) Open() (device.Device, error)      { return c.open(false) }

func (c *card) open(tf32 bool) (device.Device, error) {
	if err := c.Start(); err != nil {
		return nil, err
	}
	d := &gpu{card: c, queue: c.takeQueue(), tf32: tf32, plain: strings.Split(os.Getenv(PlainVariable), ",")}
	if d.queue == nil {
		d.call("opening a stream", func() (err error) {
			d.queue, err = newQueue()
			return err
		})
	}
	if d.err != nil {
		return nil, d.err
	}
	d.scatter = d.newLaunch("scatter")
	return d, nil
}

func (c *card) takeQueue() (q *queue) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if last := len(c.idle) - 1; last >= 0 {
		q, c.idle = c.idle[last], c.idle[:last]
	}
	return q
}

func (c *card) returnQueue(q *queue) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.idle = append(c.idle, q)
}

func (c *card) hold(bytes int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.held += bytes
	c.peak = max(c.peak, c.held)
}

// spare sets bytes aside for data that could be streamed instead, if that leaves most of the card to what cannot.
func (c *card) spare(bytes int64) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if bytes > 0 && c.kept+bytes > c.free/4 {
		return false
	}
	c.kept += bytes
	return true
}

func (c *card) PeakMemory() (peak int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	peak, c.peak = c.peak, c.held
	return peak
}
