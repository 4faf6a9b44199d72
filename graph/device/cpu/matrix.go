package cpu

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

// extent is a device.Extent as the host sees it.
type extent struct {
	most int
	cell []int32
}

func extentOf(e device.Extent) extent { return extent{e.Max, ints(e.Live)} }

func (e extent) live() int {
	if e.cell != nil {
		return int(e.cell[0])
	}
	return e.most
}

func ints(i device.Ints) []int32 {
	values, _ := i.Buffer.(intBuffer)
	return values
}

// matrix is a device.Matrix as the host sees it.
type matrix struct {
	extent
	data         []float32
	cols, stride int
	passing      *passingBuffer // in place of data, or nil
}

func (d *Device) view(m device.Matrix) *matrix {
	data, _ := m.Buffer.(floatBuffer)
	passing, _ := m.Buffer.(*passingBuffer)
	return &matrix{extentOf(m.Rows), data, m.Cols, d.pad(m.Cols), passing}
}

func (m *matrix) rows(first, end int) []float32 { return m.data[first*m.stride : end*m.stride] }
func (m *matrix) row(r int) []float32           { return m.rows(r, r+1) }

// clearPadding gives some rows of m their zeros, after a function that does not keep them or in a passing matrix.
func (m *matrix) clearPadding(rows []float32) {
	for ; m.cols < m.stride && len(rows) > 0; rows = rows[m.stride:] {
		clear(rows[m.cols:m.stride])
	}
}

// operand is a device.Rows. It always has an index, so kernels need only one form.
type operand struct {
	data  []float32
	index []int32
	step  int // from one row of data to the next; 0 if one row stands for all
	width int
	plain *matrix // the table, if the rows are its own in order
}

// operand resolves rows, of which a kernel will read up to most.
func (d *Device) operand(rows device.Rows, most int) *operand {
	table := d.view(rows.Table)
	o := &operand{data: table.data, index: ints(rows.Index), step: table.stride, width: table.stride}
	switch {
	case o.index != nil:
	case rows.Repeats() && table.passing == nil:
		o.index, o.step = d.count(most), 0
	default:
		o.index, o.plain = d.count(most), table
	}
	return o
}

func (o *operand) row(r int) []float32 { return o.data[int(o.index[r])*o.step:][:o.width] }

// count returns 0, 1, ..., n-1.
func (d *Device) count(n int) []int32 {
	for len(d.counting) < n {
		d.counting = append(d.counting, int32(len(d.counting)))
	}
	return d.counting[:n]
}

// windows is a device.Windows as the host sees it.
type windows struct {
	extent
	offsets, from, to []int32
}

func windowsOf(w device.Windows) *windows {
	return &windows{extentOf(w.Count), ints(w.Offsets), ints(w.From), ints(w.To)}
}

func (w *windows) span(window int) (first, end int) {
	return int(w.offsets[window]), int(w.offsets[window+1])
}

// share cuts the windows into runs with like numbers of answers, and returns the first window of one.
func (w *windows) share(run, runs int) int {
	count := w.live()
	if run == runs {
		return count
	}
	cut := int32(int(w.offsets[count]) * run / runs)
	first, _ := slices.BinarySearch(w.offsets[:count], cut)
	if first > 0 && cut-w.offsets[first-1] < w.offsets[first]-cut {
		first--
	}
	return first
}
