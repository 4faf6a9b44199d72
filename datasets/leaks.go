package datasets

// SharedStudents returns the students of test who are in train too.
func SharedStudents(train, test *Log) (shared []string) {
	var trained IDs
	for _, student := range train.Students {
		trained.Add(student)
	}
	for _, student := range test.Students {
		if trained.Find(student) != None {
			shared = append(shared, student)
		}
	}
	return shared
}

// Warnings says what in a log, whose rows were read so, would inflate a model's scores, a line each.
func Warnings(log *Log, rows Rows) []string {
	if r := (Holdout{Log: log, AsIs: rows == AsIs}).Repeats(); r.Rows > 0 {
		return []string{r.Cause + ". Such rows inflate scores"}
	}
	return nil
}
