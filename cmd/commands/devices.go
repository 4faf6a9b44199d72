package commands

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/device/cuda"
)

func devicesCommand() *cli.Command {
	return &cli.Command{
		Name:      "devices",
		Usage:     "list the hardware that knowtrace can use",
		UsageText: "knowtrace devices",
		Flags:     []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			found := findHardware()
			if c.Bool("json") {
				return printJSON(c, found)
			}
			return found.table().Print(c.App.Writer)
		},
	}
}

type inventory struct {
	CPU         processor   `json:"cpu"`
	CUDA        []foundCard `json:"cuda"`
	CUDAProblem string      `json:"cuda_problem,omitempty"`
}

type processor struct {
	Threads        int      `json:"threads"`
	InstructionSet string   `json:"instruction_set"`
	Supported      []string `json:"supported"`
}

type foundCard struct {
	cuda.Info
	Problem string `json:"problem,omitempty"`
}

func findHardware() inventory {
	found := inventory{CPU: processor{Threads: runtime.GOMAXPROCS(0), InstructionSet: cpu.Best().Name}, CUDA: []foundCard{}}
	for _, set := range cpu.Supported() {
		found.CPU.Supported = append(found.CPU.Supported, set.Name)
	}
	cards, err := cuda.Cards()
	if err != nil {
		found.CUDAProblem = err.Error()
	}
	for i, card := range cards {
		found.CUDA = append(found.CUDA, foundCard{Info: card.Info()})
		if err := card.Start(); err != nil {
			found.CUDA[i].Problem = err.Error()
		}
	}
	return found
}

func (h inventory) table() *terminal.Table {
	table := &terminal.Table{Header: []string{"Device", "Details"}}
	table.Add("cpu", fmt.Sprintf("%d threads, %s kernels (supported: %s)", h.CPU.Threads, h.CPU.InstructionSet, strings.Join(h.CPU.Supported, ", ")))
	for _, card := range h.CUDA {
		details := fmt.Sprintf("%s, %d MB, %d multiprocessors, compute capability %s, driver for CUDA %s",
			card.Model, card.Memory>>20, card.Processors, card.Capability, card.Driver)
		if card.Problem != "" {
			details = "unusable: " + card.Problem
		}
		table.Add(fmt.Sprintf("cuda:%d", card.Index), details)
	}
	if h.CUDAProblem != "" {
		table.Add("cuda", h.CUDAProblem)
	}
	return table
}
