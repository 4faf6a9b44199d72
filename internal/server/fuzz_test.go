package server

import (
	"encoding/binary"
	"flag"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/engine"
)

var forgeries = flag.Int("forgeries", 300, "made-up states to try for each model")

// target is a model, and sound states of it: with and without an open bundle.
type target struct {
	*service
	codec   *codec
	states  [2][]byte
	request []byte // that uses every part of a state
}

func newTarget(t testing.TB, kind string) target {
	m, history := small(t, kind), classroom(7, 1, 17)
	server := newServer(m)
	g := target{service: server.service.Load(), codec: newCodec(noLimits)}
	for i, answers := range []int{11, 14} {
		g.states[i] = call(t, server, object{"answers": answersOf(history[:answers]...)}).State
	}
	history[16].Bundle = "another"
	g.request = slices.Clone(encode(g.codec, &object{
		"answers": answersOf(history[14:]...), "ask": []object{questionOf(history[16]), {"item": "item 7"}},
		"all_skills": true, "recommend": 2, "at": history[16].Time.Add(50 * time.Hour),
	}))
	return g
}

// try sends a state under a right checksum, as anyone can make one. It reports whether that was taken.
func (g target) try(t *testing.T, state []byte, policy string, observes bool) (taken bool) {
	const crcBytes, mostBytes = 4, 8 << 20
	if end := len(state) - crcBytes; end >= 0 {
		state = binary.LittleEndian.AppendUint32(state[:end:end], crc32.ChecksumIEEE(state[:end]))
	}
	var request Request
	if problem := decode(g.codec, g.request, &request); problem != nil {
		t.Fatal(problem)
	}
	if request.State, request.Rules = (State{saved: slices.Clone(state)}), (&Rules{Policy: policy}); !observes {
		request.Answers = nil
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	reply, problem := g.one(t.Context(), &request, &tally{})
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > mostBytes+100*uint64(len(state)) {
		t.Fatalf("%d bytes were allocated for %x", after.TotalAlloc-before.TotalAlloc, state)
	}
	if problem != nil {
		if problem.Code != badState.code && problem.Code != otherModel.code {
			t.Fatalf("%+v for %x", problem, state)
		}
		return false
	}
	text := string(encode(g.codec, &Reply{Predictions: reply.Predictions, Mastery: reply.Mastery, Next: reply.Next}))
	sound := !strings.Contains(text, "NaN") && !strings.Contains(text, "Inf")
	for _, p := range reply.Predictions {
		sound = sound && p.Probability > 0 && p.Probability < 1
	}
	for _, mastery := range reply.Mastery {
		sound = sound && mastery >= 0 && mastery <= 1+1e-9
	}
	if !sound {
		t.Fatalf("%s for %x", text, state)
	}
	return true
}

// edges are the values at which checks and arithmetic go wrong.
func edges() (values [][]byte) {
	for _, x := range []float64{0, 1, -1, 1e-40, 1e-320, 1e6, 1e12, 1e19, -1e19, 1e30, -1e30, math.MaxFloat32, -math.MaxFloat32, math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()} {
		values = append(values, binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)), binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(x))))
	}
	for _, n := range []int32{1, 2, 255, -1, 1 << 20, math.MaxInt32, math.MaxInt32 - 1, math.MaxInt32/2 - 1, math.MaxInt32 / 2, math.MinInt32} {
		values = append(values, binary.LittleEndian.AppendUint32(nil, uint32(n)))
	}
	return append(values, []byte{0}, []byte{1}, []byte{2}, []byte{0x82}, []byte{0xff})
}

func TestNoStateDoesHarm(t *testing.T) {
	values := edges()
	for _, kind := range engine.Names() {
		t.Run(kind, func(t *testing.T) {
			g, random, taken := newTarget(t, kind), rand.New(rand.NewPCG(1, 2)), 0
			for range *forgeries {
				state := slices.Clone(g.states[random.IntN(2)])
				value, at := values[random.IntN(len(values))], random.IntN(len(state))
				switch random.IntN(10) {
				case 0:
					state = state[:at]
				case 1:
					state = slices.Insert(state, at, value...)
				case 2, 3: // a whole vector
					copy(state[at:], slices.Repeat(value, 2+random.IntN(64)))
				default:
					copy(state[at:], value)
				}
				if g.try(t, state, []string{"tutor", "tutor", "gain"}[random.IntN(3)], random.IntN(4) > 0) {
					taken++
				}
			}
			if taken == 0 || taken == *forgeries {
				t.Errorf("%d of %d states were taken, so one path went untried", taken, *forgeries)
			}
		})
	}
}

func FuzzState(f *testing.F) {
	var targets []target
	for i, kind := range engine.Names() {
		targets = append(targets, newTarget(f, kind))
		for _, state := range targets[i].states {
			f.Add(uint8(i), state, true)
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, state []byte, observes bool) {
		targets[int(kind)%len(targets)].try(t, state, "tutor", observes)
	})
}

func FuzzRequest(f *testing.F) {
	g := newTarget(f, "das3h")
	f.Add(g.request)
	f.Add([]byte(`{"students": [{"student": 1, "recommend": 2, "rules": {"candidates": ["item 1", {"item": 2, "skills": "skill 1"}], "target": 0.5}}]}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		if reply := g.answerLine(t.Context(), g.codec, line); strings.Count(string(reply), "\n") != 1 {
			t.Errorf("the reply is not one line: %s", reply)
		}
	})
}
