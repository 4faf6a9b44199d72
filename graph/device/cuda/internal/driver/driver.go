//go:build gpu

// Package driver loads the CUDA driver for gorgonia.org/cu, and adds the calls that cu lacks.
// All but Load need a current context.
package driver

// #cgo LDFLAGS: -ldl
// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"gorgonia.org/cu"
)

// ErrNotInstalled is the error of Load on a machine without a driver.
var ErrNotInstalled = errors.New("the NVIDIA driver (libcuda.so.1) is not installed")

// Attributes of a card that cu has no name for.
const (
	MostSharedMemory cu.DeviceAttribute = C.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
	HasMemoryPools   cu.DeviceAttribute = C.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
)

// Load opens and starts the driver. Call it once, before anything of cu.
func Load() error {
	switch loading := C.loadDriver(); {
	case loading.found == 0:
		return ErrNotInstalled
	case loading.result != C.CUDA_SUCCESS:
		return check(loading.result)
	case loading.missing != nil:
		return fmt.Errorf("the driver lacks %s", C.GoString(loading.missing))
	}
	return nil
}

// Error is a result of the driver. It matches cu's constants under errors.Is.
type Error int

func (e Error) Error() string {
	var text *C.char
	if C.cuGetErrorString(C.CUresult(e), &text) != C.CUDA_SUCCESS {
		return fmt.Sprintf("CUDA error %d", int(e))
	}
	return fmt.Sprintf("%s (CUDA error %d)", C.GoString(text), int(e))
}

// Is compares the codes that callers tell apart.
func (e Error) Is(target error) bool {
	return target == error(cu.OutOfMemory) && e == C.CUDA_ERROR_OUT_OF_MEMORY ||
		target == error(cu.NoDevice) && (e == C.CUDA_ERROR_NO_DEVICE || e == C.CUDA_ERROR_STUB_LIBRARY)
}

func check(result C.CUresult) error {
	if result == C.CUDA_SUCCESS {
		return nil
	}
	return Error(result)
}

// Each of cu's handles is a struct of one unexported pointer.
func streamOf(s cu.Stream) C.CUstream       { return *(*C.CUstream)(unsafe.Pointer(&s)) }
func functionOf(f cu.Function) C.CUfunction { return *(*C.CUfunction)(unsafe.Pointer(&f)) }

// LoadModule compiles PTX, or finds it in the driver's cache. An error includes the compiler's log.
func LoadModule(ptx string) (cu.Module, error) {
	const logBytes = 2048
	source, log := C.CString(ptx), (*C.char)(C.calloc(logBytes+1, 1))
	defer C.free(unsafe.Pointer(source))
	defer C.free(unsafe.Pointer(log))
	var module C.CUmodule
	err := check(C.loadModule(&module, source, log, logBytes))
	if message := strings.TrimSpace(C.GoString(log)); err != nil && message != "" {
		err = fmt.Errorf("%w, and the compiler says %q", err, message)
	}
	return *(*cu.Module)(unsafe.Pointer(&module)), err
}

// KeepFreedMemory stops a card's pool from handing memory back at every wait, only to map it again for the next fit.
func KeepFreedMemory(card cu.Device) error {
	var pool C.CUmemoryPool
	if err := check(C.cuDeviceGetDefaultMemPool(&pool, C.CUdevice(card))); err != nil {
		return err
	}
	threshold := C.cuuint64_t(math.MaxUint64)
	return check(C.cuMemPoolSetAttribute(pool, C.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, unsafe.Pointer(&threshold)))
}

// Pinned returns host memory that the card can copy to and from while the host goes on.
func Pinned(bytes int) ([]byte, error) {
	var memory unsafe.Pointer
	if err := check(C.cuMemHostAlloc(&memory, C.size_t(bytes), 0)); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(memory), bytes), nil
}

// AllocAsync allocates in the order of a stream, without waiting for the others.
func AllocAsync(bytes int64, stream cu.Stream) (cu.DevicePtr, error) {
	var address C.CUdeviceptr
	err := check(C.cuMemAllocAsync(&address, C.size_t(bytes), streamOf(stream)))
	return cu.DevicePtr(address), err
}

// FreeAsync is the inverse of AllocAsync.
func FreeAsync(address cu.DevicePtr, stream cu.Stream) error {
	return check(C.cuMemFreeAsync(C.CUdeviceptr(address), streamOf(stream)))
}

// AllowSharedMemory lets a function take more than 48 KB of dynamic shared memory.
func AllowSharedMemory(f cu.Function, bytes int) error {
	return check(C.cuFuncSetAttribute(functionOf(f), C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(bytes)))
}
