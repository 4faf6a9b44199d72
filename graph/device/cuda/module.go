//go:build gpu

package cuda

import (
	"embed"
	"fmt"

	"gorgonia.org/cu"

	"github.com/knowtrace/knowtrace/graph/device/cuda/internal/driver"
)

//go:embed kernels/*.ptx
var sources embed.FS

// module is a file of kernels, known by the oldest compute capability that runs it. It is loaded when first needed.
type module int

const (
	everyCard   module = 75
	tensorCores module = 80
	clusters    module = 90
)

func (c *card) runs(m module) bool { return c.capability >= int(m) }

// function finds a kernel. All devices share it, so the limit on its dynamic shared memory is raised once, to the most.
func (c *card) function(in module, name string, dynamicShared bool) (f cu.Function, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if known, ok := c.functions[name]; ok {
		return known, nil
	}
	loaded, ok := c.modules[in]
	if !ok {
		ptx, _ := sources.ReadFile(fmt.Sprintf("kernels/sm%d.ptx", in)) // each module has one
		if loaded, err = driver.LoadModule(string(ptx)); err != nil {
			return f, err
		}
		c.modules[in] = loaded
	}
	if f, err = loaded.Function(name); err == nil && dynamicShared {
		err = driver.AllowSharedMemory(f, c.sharedMemory)
	}
	if err == nil {
		c.functions[name] = f
	}
	return f, err
}
