package commands

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/bench"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

func TestARegisteredNetworkHasItsOwnSettings(t *testing.T) {
	// A process of its own, because a model cannot be taken out of the table again.
	if os.Getenv("REGISTER_A_NETWORK") == "" {
		child := exec.Command(orPanic(os.Executable()), "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "REGISTER_A_NETWORK=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	factor := model.Option[int]{Name: "width-factor", Help: "times wider", Default: 2, Least: 1, Most: 8, Architecture: true, Search: &model.Search{Low: 1, High: 4}}
	cell := model.Option[string]{Name: "cell", Help: "the layer", Default: "lstm", Choices: []string{"lstm", "memory"}}
	var built int
	wide := func(s graph.Sizes, settings model.Network) graph.Network {
		s.Hidden *= factor.Of(settings)
		built = s.Hidden
		return graph.NewDKT(s)
	}
	defaults := model.DefaultNetwork()
	defaults.Hidden, defaults.Epochs = 4, 1
	if err := engine.Register(neural.Kind("wide", "", wide, defaults, factor, cell)); err != nil {
		t.Fatal(err)
	}
	for _, clash := range []model.Declaration{model.Option[bool]{Name: "ridge"}, model.Option[int]{Name: "batch"}, model.Option[int]{Name: "Two words"}} {
		if engine.Register(neural.Kind("clash", "", wide, defaults, clash)) == nil {
			t.Errorf("a setting named %s is accepted", clash.Setting().Name)
		}
	}

	inQuickFolder(t)
	for name, text := range map[string]string{"good.json": `{"width_factor": 5}`, "typo.json": `{"with_factor": 5}`, "type.json": `{"width_factor": 2.5}`} {
		if err := os.WriteFile(name, []byte(`{"model": "wide", "network": {"own": `+text+`}}`), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ flags, problem string }{
		{"--model wide --width-factor 3 --out wide", ""},
		{"--config good.json --cell memory --out configured", ""},
		{"--init wide --out more", ""},
		{"--init wide --width-factor 2", "its width-factor is 3, not 2"},
		{"--model wide --width-factor 9", "width-factor is 9: it must be from 1 to 8"},
		{"--model wide --cell gru", `cell is "gru": it must be one of lstm, memory`},
		{"--model wide --slots 3", "slots is not a setting of wide"},
		{"--model dkt --width-factor 3", "width-factor is not a setting of dkt"},
		{"--config typo.json", "with-factor is not a setting of wide"},
		{"--config type.json", "width-factor is 2.5: it must be a whole number"},
	} {
		err := runHere(t.Context(), strings.Fields("train --data a.csv "+c.flags)...)
		if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s: got %v, want %q", c.flags, err, c.problem)
		}
	}
	for run, want := range map[string]int{"wide": 12, "more": 12, "configured": 20} {
		if _, err := engine.Load(run); err != nil || built != want {
			t.Errorf("%s loads %d wide, want %d (%v)", run, built, want, err)
		}
	}
	if !slices.ContainsFunc(experiment.KnobsOf(orPanic(engine.Defaults("wide"))), func(k experiment.Knob) bool { return k.Name == factor.Name }) {
		t.Error("tune does not search the setting")
	}
	if n := orPanic(bench.ParseCase("wide:3x7")).Settings.Network; factor.Of(*n) != 3 || n.Hidden != 7 {
		t.Errorf("the case has %+v", n)
	}
	for line, want := range map[string]string{"--cell ": "lstm memory", "--model wide --wid": "--width-factor", "--model dkt --wid": ""} {
		if got := strings.Join(complete(newApp(), "knowtrace train "+line), " "); got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
