package datasets

import "slices"

// stagedSide is a side column whose values are still text. Each distinct text is read only once, when all are known.
type stagedSide struct {
	SideColumn // with Categories, but no Codes yet
	codes      chunked[int32]
	// isCategory says that the values are categories, even if they look like numbers.
	isCategory bool
}

// sideNamed returns a side column, and adds it if it is new.
func (s *staging) sideNamed(name string, known Known) *stagedSide {
	at := slices.IndexFunc(s.side, func(c *stagedSide) bool { return c.Name == name && c.Known == known })
	if at < 0 {
		at, s.side = len(s.side), append(s.side, &stagedSide{SideColumn: SideColumn{Name: name, Known: known, Categories: &IDs{}}})
		s.side[at].codes.add(None)
	}
	return s.side[at]
}

func (c *stagedSide) set(row int, text string) {
	if text != "" {
		c.codes.set(row, c.Categories.Add(text), None)
	}
}

// inOrder returns the column with its rows as they came.
func (c *stagedSide) inOrder(rows int) SideColumn {
	c.codes.fill(rows, None)
	side := c.SideColumn
	if side.Codes = slices.Concat(c.codes.chunks...); !c.isCategory {
		side.settle()
	}
	return side
}

// settle makes numbers of a column of text, if that is what it holds.
func (c *SideColumn) settle() {
	numbers := make([]float32, c.Categories.Len())
	for code, text := range c.Categories.Names() {
		var isNumber bool
		if numbers[code], isNumber = parseSide(text); !isNumber {
			return
		}
	}
	c.Numbers = make([]float32, len(c.Codes))
	for row, code := range c.Codes {
		if c.Numbers[row] = blank; code != None {
			c.Numbers[row] = numbers[code]
		}
	}
	c.Codes, c.Categories = nil, nil
}

type stagedKept struct {
	name string
	text chunked[string]
}

// keptNamed returns a kept column, and adds it if it is new.
func (s *staging) keptNamed(name string) *stagedKept {
	at := slices.IndexFunc(s.kept, func(c *stagedKept) bool { return c.name == name })
	if at < 0 {
		at, s.kept = len(s.kept), append(s.kept, &stagedKept{name: name})
		s.kept[at].text.add("")
	}
	return s.kept[at]
}
