package engine

import (
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
)

var networks = []model.Kind{
	neural.Kind("dkt", "LSTM over (skill, answer) embeddings",
		func(s graph.Sizes, _ model.Network) graph.Network { return graph.NewDKT(s) }, lstmDefaults()),
	memory("dkvmn", "key/value memory network", graph.Switches{}),
	memory("dkt-irt", "dkvmn with an IRT head (Deep-IRT)", graph.Switches{IRT: true}),
	memory("dkt-lc", "memory network with capability groups, difficulty and a recurrent layer",
		graph.Switches{Group: true, Difficulty: true, Recurrent: true}),
	memory("dkt-lcirt", "dkt-lc with an IRT head", graph.Switches{Group: true, Difficulty: true, Recurrent: true, IRT: true}),
	plus(),
	neural.Kind("sakt", "self-attention from the skill asked to the earlier answers",
		func(s graph.Sizes, _ model.Network) graph.Network { return graph.NewSAKT(s) }, saktDefaults()),
	neural.Kind("simplekt", "attention over Rasch embeddings of the items",
		func(s graph.Sizes, _ model.Network) graph.Network { return graph.NewSimpleKT(s) }, simpleKTDefaults()),
	neural.Kind("akt", "Rasch embeddings, two encoders and a retriever, with attention that decays",
		func(s graph.Sizes, _ model.Network) graph.Network { return graph.NewAKT(s) }, aktDefaults()),
}

func memory(name, summary string, on graph.Switches) model.Kind {
	var ablations []model.Declaration
	if on.Group {
		ablations = append(ablations, model.NoGroup)
	}
	if on.Difficulty {
		ablations = append(ablations, model.NoDifficulty)
	}
	return neural.Kind(name, summary, func(sizes graph.Sizes, settings model.Network) graph.Network {
		left := on
		left.Group, left.Difficulty = on.Group && !settings.NoGroup, on.Difficulty && !settings.NoDifficulty
		return graph.NewMemory(sizes, left)
	}, memoryDefaults(), ablations...)
}

// The defaults were chosen on the validation files of the four benchmark sets.

func lstmDefaults() model.Network {
	s := model.DefaultNetwork()
	s.Hidden, s.WeightDecay, s.Dropout = 48, 0.1, 0.2
	return s
}

func memoryDefaults() model.Network {
	s := model.DefaultNetwork()
	s.Slots, s.KeyDim, s.ValueDim, s.Hidden = 20, 32, 32, 32
	return s
}

func simpleKTDefaults() model.Network {
	s := model.DefaultNetwork()
	s.Hidden, s.Heads, s.Layers, s.Batch = 64, 4, 1, 0
	s.Rate, s.Warmup, s.Dropout, s.WeightDecay, s.Patience = 0.002, 0.5, 0.1, 0.1, 2
	return s
}

func saktDefaults() model.Network {
	s := simpleKTDefaults()
	s.Rate, s.Dropout = 0.006, 0.2
	return s
}

func aktDefaults() model.Network {
	s := simpleKTDefaults()
	s.Heads = 2
	return s
}
