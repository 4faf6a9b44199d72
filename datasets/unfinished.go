package datasets

// hideUnfinished blanks what is known after an answer whose step went on past the student's next answer.
// Its hints, errors and duration would tell that next prediction of things that had not yet happened.
func (d *draft) hideUnfinished() (hidden int) {
	if d.lasting == nil || d.Time == nil {
		return 0
	}
	for s := range d.Students {
		for a := d.Starts[s]; a+1 < d.Starts[s+1]; a++ {
			if d.Time[a]+float64(d.lasting[a]) > d.Time[a+1] {
				hidden++
				for i := range d.Side {
					if d.Side[i].Known == After {
						d.Side[i].clear(a)
					}
				}
			}
		}
	}
	return hidden
}

func (c *SideColumn) clear(row int) {
	if c.Numbers != nil {
		c.Numbers[row] = blank
	}
	if c.Codes != nil {
		c.Codes[row] = None
	}
}
