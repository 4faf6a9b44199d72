//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"slices"
	"strings"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

var taskNames = strings.Fields(C.TASK_NAMES)

func canShare(kernel string) bool { return slices.Contains(taskNames, kernel) }

// task is what a small kernel needs to share a launch with others; see args.h.
type task struct {
	args []byte
	// A row task has a tiling. It uses only the tile's rows of a buffer, unless that is among roams.
	tiling C.Tiling
	roams  []cu.DevicePtr
}

func (t *task) isTask() bool { return t.args != nil }
func (t *task) byRows() bool { return t.tiling.height > 0 }

// roam notes that a row task uses other rows of a buffer than those of its tile.
func (t *task) roam(b device.Buffer) { note(&t.roams, b) }

func (d *gpu) newTask(name string) *launch { return d.findKernel(everyCard, name, true) }

// tiles cuts a matrix into tiles with about so many elements for each thread.
func (l *launch) tiles(m device.Matrix, perThread int) C.Tiling {
	return l.tilesOfHeight(m, max(1, perThread*C.BLOCK/m.Cols))
}

func (l *launch) rowPerWarp(m device.Matrix) C.Tiling { return l.tilesOfHeight(m, C.BLOCK/C.WARP) }

func (l *launch) tilesOfHeight(m device.Matrix, height int) C.Tiling {
	return C.Tiling{rows: l.extent(m.Rows), cols: C.int(m.Cols), height: C.int(height)}
}

func (l *launch) blocksOver(t C.Tiling) int {
	return l.blocksFor(numeric.CeilDiv(int(t.rows.most), int(t.height)))
}

func gridTask[Args any](l *launch, args *Args, blocks int) *launch {
	l.args = bytesOf(unsafe.Slice(args, 1))
	return l.set(unsafe.Pointer(args), blocks, C.BLOCK)
}

func rowTask[Args any](l *launch, args *Args, tiling C.Tiling) *launch {
	l.tiling = tiling
	return gridTask(l, args, l.blocksOver(tiling))
}

// passesRowsTo reports whether a later task can follow l on each tile, without waiting for the other tiles.
func (l *launch) passesRowsTo(later *launch) bool {
	if !l.byRows() || !later.byRows() || l.tiling.rows != later.tiling.rows {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(l.roams, later.roams), func(b cu.DevicePtr) bool {
		return l.uses(b) && later.uses(b) && (slices.Contains(l.writes, b) || slices.Contains(later.writes, b))
	})
}

func (l *launch) uses(b cu.DevicePtr) bool {
	return slices.Contains(l.reads, b) || slices.Contains(l.writes, b)
}
