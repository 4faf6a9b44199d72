package commands

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. A package imports only from later lines.
var layers = [][]string{
	{"cmd/knowtrace"},
	{"cmd/commands"},
	{"cmd/internal/memory", "cmd/internal/terminal"},
	{"bench"},
	{"engine/report", "internal/tensorboard"},
	{"internal/experiment", "internal/server"},
	{"internal/run", "engine/tutor", "engine/enginetest"},
	{"engine"},
	{"engine/neural"},
	{"engine/internal/mastery", "engine/internal/bkt", "engine/internal/irt", "engine/internal/logistic", "internal/ising", "internal/equilibrium"},
	{"internal/chart", "internal/optim", "internal/fittest", "engine/internal/online", "engine/internal/side", "engine/internal/ledger"},
	{"internal/modelfile", "internal/hardware"},
	{"engine/model"},
	{"engine/metrics"},
	{"graph/internal/testnetwork"},
	{"graph"},
	{"graph/ops"},
	{"graph/device/cpu", "graph/device/cuda", "graph/device/devicetest"},
	{"graph/device", "graph/device/cuda/internal/driver"},
	{"features"},
	{"internal/catalog", "internal/simulate"},
	{"datasets"},
	{"datasets/internal/layout"},
	{"datasets/internal/grid"},
	{"internal/atomicfile", "internal/spelling", "datasets/tabular", "internal/parallel"},
	{"datasets/internal/cell"},
	{"internal/numeric", "internal/state", "internal/memo", "internal/pages", "internal/markup"},
}

func TestNoImportRunsUpward(t *testing.T) {
	const module = "github.com/knowtrace/knowtrace/"
	listing, err := exec.Command("go", "list", "-e", "-tags", "gpu", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatal("cannot list the packages:", err)
	}
	depth := func(path string) int {
		return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, strings.TrimPrefix(path, module)) })
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if depth(paths[0]) < 0 {
			t.Errorf("%s has no place in the layers", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && depth(imported) <= depth(paths[0]) {
				t.Errorf("%s imports %s, which does not stand below it", paths[0], imported)
			}
		}
	}
}
