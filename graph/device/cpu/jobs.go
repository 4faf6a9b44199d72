package cpu

// jobs gathers the parts of several tasks, so that the threads wait for each other only once.
type jobs struct {
	pool *pool
	list []job
	do   task
}

type job struct {
	do   task
	part int
}

func (d *Device) newJobs() *jobs {
	j := &jobs{pool: d.pool}
	j.do = func(i int, w *worker) { j.list[i].do(j.list[i].part, w) }
	return j
}

func (j *jobs) add(parts int, do task) {
	for part := range parts {
		j.list = append(j.list, job{do, part})
	}
}

// run does all that have been added, and forgets them.
func (j *jobs) run() {
	if len(j.list) > 0 {
		j.pool.run(len(j.list), j.do)
		j.list = j.list[:0]
	}
}
