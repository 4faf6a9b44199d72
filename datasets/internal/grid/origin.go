package grid

// Origin returns the path of the file that a row came from, and whether that is one of a folder's.
func (f *File) Origin(row Row) (path string, inFolder bool) {
	if j, isJoined := f.rows.(*joined); isJoined {
		return j.pathAt(row.Line), true
	}
	return f.Path, false
}
