package ops

// Bags is an input with a list of ids in each row, for Lookup.
type Bags struct {
	dependence
	graph   *Graph
	rows    *Count
	forward *lists

	// For the gradient: the distinct ids, and for each the bags that hold it.
	touched  *Count
	ids      *Index
	backward *lists
	distinct Distinct
	keys     []int32
	owners   []int32
}

// Bags adds bags with up to entries ids in all, each below ids.
func (g *Graph) Bags(rows *Count, entries, ids int) *Bags {
	b := &Bags{graph: g, rows: rows, touched: g.Count(min(entries, ids))}
	b.forward = b.newLists(rows, entries)
	return b
}

func (b *Bags) newLists(rows *Count, entries int) *lists {
	l := newLists(b.graph.Device, rows.extent.Max, entries)
	l.shares = b.graph.Device.NewInts(entries)
	return l
}

func (b *Bags) inverse() *lists {
	if b.backward == nil {
		b.backward, b.ids = b.newLists(b.touched, b.forward.index.Len), b.graph.Index(b.touched, nil)
	}
	return b.backward
}

// Set sets the count of rows too. Bag i is ids[starts[i]:starts[i+1]].
func (b *Bags) Set(starts, ids []int32) {
	b.rows.Set(len(starts) - 1)
	f := b.forward
	shares, owners := resized(f.hostShares, len(ids)), resized(b.owners, len(ids))
	for bag := range len(starts) - 1 {
		first, end := starts[bag], starts[bag+1]
		for entry := first; entry < end; entry++ {
			shares[entry], owners[entry] = end-first, int32(bag)
		}
	}
	f.hostStarts, f.hostIndex, f.hostShares, b.owners = starts, ids, shares, owners
	f.write(b.graph.inputs)

	if back := b.backward; back != nil {
		b.keys = b.distinct.Number(b.keys, ids)
		b.touched.Set(len(b.distinct.Keys))
		b.ids.Set(b.distinct.Keys)
		back.group(b.keys, len(b.distinct.Keys))
		index, backShares := back.hostIndex, resized(back.hostShares, len(ids))
		for j, entry := range index {
			index[j], backShares[j] = owners[entry], shares[entry]
		}
		back.hostShares = backShares
		back.write(b.graph.inputs)
	}
}

// Distinct finds the distinct keys of a batch, in time that does not depend on how many keys exist.
type Distinct struct {
	Keys []int32 // in order of first appearance
	row  []int32 // by key: its place in Keys plus 1, or 0
}

// Number replaces Keys by those of keys, and returns the place of each in Keys. It reuses the memory of rows.
func (d *Distinct) Number(rows, keys []int32) []int32 {
	for _, key := range d.Keys {
		d.row[key] = 0
	}
	d.Keys, rows = d.Keys[:0], resized(rows, len(keys))
	for i := 0; ; {
		if i += lookUp(rows[i:], keys[i:], d.row); i == len(keys) {
			return rows
		}
		key := keys[i]
		if int(key) >= len(d.row) {
			d.row = append(d.row, make([]int32, int(key)+1-len(d.row))...)
		}
		d.Keys = append(d.Keys, key)
		d.row[key] = int32(len(d.Keys))
	}
}

// lookUp fills rows up to the first key that has none yet, and returns its place.
func lookUp(rows, keys, known []int32) int {
	rows = rows[:len(keys)]
	for i, key := range keys {
		if uint(key) >= uint(len(known)) || known[key] == 0 {
			return i
		}
		rows[i] = known[key] - 1
	}
	return len(keys)
}
