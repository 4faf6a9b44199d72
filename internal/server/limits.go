package server

import (
	"math"
	"time"
)

// Limits bound what one call, and all calls together, may cost. Those of a call hold for a batch as a whole.
type Limits struct {
	BodyBytes  int64         `json:"body_bytes"`
	ReplyBytes int           `json:"reply_bytes" doc:"Of the reply to a batch."`
	Answers    int           `json:"answers" doc:"In a call. As many questions may be asked, and as many candidates named."`
	Advice     int           `json:"advice" doc:"Items recommended to a student."`
	Students   int           `json:"students" doc:"In a batch."`
	Calls      int           `json:"calls" doc:"In progress at a time."`
	Time       time.Duration `json:"-"`
}

// DefaultLimits leave room for a long history or a whole school in one call.
func DefaultLimits() Limits {
	return Limits{BodyBytes: 16 << 20, ReplyBytes: 64 << 20, Answers: 20_000, Advice: 1000, Students: 1000, Calls: 256, Time: 10 * time.Second}
}

// noLimits are for a caller who owns the process.
var noLimits = Limits{ReplyBytes: math.MaxInt, Answers: math.MaxInt, Advice: math.MaxInt, Students: math.MaxInt}
