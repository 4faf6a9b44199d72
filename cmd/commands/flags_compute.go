package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device/cuda"
	"github.com/knowtrace/knowtrace/internal/hardware"
)

func computeFlags() []cli.Flag {
	const category = "Hardware"
	return []cli.Flag{
		&cli.StringFlag{Name: "device", Value: "auto", Usage: "where networks run: auto, cpu, cuda or cuda:N", Category: category},
		&cli.BoolFlag{Name: "tf32", Usage: "let a GPU's tensor cores round the factors of large products", Category: category, DisableDefaultText: true},
		threadsFlag(category),
	}
}

const mostThreads = 4096

func threadsFlag(category string) cli.Flag {
	return &cli.IntFlag{Name: "threads", Usage: "CPU threads; results do not depend on it", DefaultText: "all cores", Category: category}
}

// computeFrom returns the hardware that the flags ask for, and says which it is.
// Given the models to run, it takes a card only if one of them is a network.
func computeFrom(c *cli.Context, models ...model.Settings) (model.Compute, error) {
	computes, err := chooseHardware(c, models, false)
	if err != nil {
		return model.Compute{}, err
	}
	return computes[0], nil
}

// computeToPredict is computeFrom for one pass over some answers. Unasked, it takes no card for so few that the CPU is done before one has started.
func computeToPredict(c *cli.Context, settings model.Settings, answers int) (model.Compute, error) {
	const fewest = 250_000
	if answers < fewest && c.String("device") == "auto" && !c.Bool("tf32") {
		settings = model.Settings{} // as for a classical model
	}
	return computeFrom(c, settings)
}

// computesFrom is computeFrom for many jobs: one entry for each card that the flags allow, or else one for the CPU.
func computesFrom(c *cli.Context, models ...model.Settings) ([]model.Compute, error) {
	cuda.ExpectManyJobs()
	return chooseHardware(c, models, true)
}

func chooseHardware(c *cli.Context, models []model.Settings, everyCard bool) ([]model.Compute, error) {
	if err := checkRange(c, "threads", 0, mostThreads); err != nil {
		return nil, err
	}
	processor := model.Compute{Threads: c.Int("threads")}
	name := c.String("device")
	networks := len(models) == 0 || slices.ContainsFunc(models, func(s model.Settings) bool { return s.Network != nil })
	var cards []cuda.Card
	var err error
	if name != "cpu" && (networks || name != "auto") {
		slow := time.AfterFunc(time.Second, func() { notef(c, "starting the GPU; the first time, its driver compiles the kernels") })
		cards, err = startCards(name, everyCard)
		slow.Stop()
	}
	if err != nil && name != "auto" {
		return nil, err
	}
	if c.Bool("tf32") {
		if cards, err = withTF32(cards); err != nil {
			return nil, err
		}
	}
	if len(cards) == 0 || !networks {
		notef(c, "device: %s", hardware.Name(processor))
	}
	if err != nil && !errors.Is(err, cuda.ErrAbsent) {
		notef(c, "note: the GPU is not used: %v", err)
	}
	if len(cards) > 0 && slices.ContainsFunc(models, func(s model.Settings) bool { return s.Network == nil }) {
		notef(c, "note: only networks run on a GPU; classical models run on the CPU")
	}
	if len(cards) == 0 || !networks {
		return []model.Compute{processor}, nil
	}
	var computes []model.Compute
	for _, card := range cards {
		computes = append(computes, model.Compute{Threads: processor.Threads, Card: card})
		notef(c, "device: %s", card.Name())
	}
	return computes, nil
}

func withTF32(cards []cuda.Card) (_ []cuda.Card, err error) {
	if len(cards) == 0 {
		return nil, usagef("--tf32 has no effect without a GPU")
	}
	for i := range cards {
		if cards[i], err = cards[i].WithTF32(); err != nil {
			return nil, usagef("--tf32: %v", err)
		}
	}
	return cards, nil
}

// startCards returns the first working card that a value of --device allows, or every one.
func startCards(name string, every bool) (started []cuda.Card, err error) {
	cards, err := cardsNamed(name)
	for _, card := range cards {
		if failure := card.Start(); failure != nil {
			err = cmp.Or(err, failure)
		} else if started = append(started, card); !every {
			break
		}
	}
	if len(started) == 0 {
		return nil, err
	}
	return started, nil
}

func cardsNamed(name string) ([]cuda.Card, error) {
	number, numbered := strings.CutPrefix(name, "cuda:")
	index, err := strconv.ParseUint(number, 10, 16)
	if name != "auto" && name != "cuda" && (!numbered || err != nil) {
		return nil, usagef("--device is %q: it must be auto, cpu, cuda or cuda:N", name)
	}
	cards, err := cuda.Cards()
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w, or use --device cpu", err)
	case !numbered:
		return cards, nil
	case int(index) >= len(cards):
		return nil, fmt.Errorf("there is no %s: the last card is cuda:%d; see 'knowtrace devices'", name, len(cards)-1)
	}
	return cards[index : index+1], nil
}
