package model

import "encoding/json"

// Optimizer names the rule that updates a network's weights.
type Optimizer string

// The optimisers.
const (
	Adam Optimizer = "adam"
	SGD  Optimizer = "sgd"
	Muon Optimizer = "muon" // for the hidden matrices, and Adam for the rest
)

// Network holds the settings of a neural network. A size that it has no use for is 0.
// The options below say what each means.
type Network struct {
	Slots    int `json:"slots,omitempty"`
	KeyDim   int `json:"key_dim,omitempty"`
	ValueDim int `json:"value_dim,omitempty"`
	Hidden   int `json:"hidden"`
	Heads    int `json:"heads,omitempty"`
	Layers   int `json:"layers,omitempty"`
	Ensemble int `json:"ensemble,omitempty"` // 0 is 1

	NoGroup      bool `json:"no_group,omitempty"`
	NoDifficulty bool `json:"no_difficulty,omitempty"`

	Optimizer   Optimizer `json:"optimizer"`
	Rate        float64   `json:"rate"`
	Warmup      float64   `json:"warmup,omitempty"`
	Anneal      float64   `json:"anneal,omitempty"`
	Momentum    float64   `json:"momentum"`
	WeightDecay float64   `json:"weight_decay"`
	Clip        float64   `json:"clip"`
	Dropout     float64   `json:"dropout"`
	Average     float64   `json:"average"`

	Epochs    int     `json:"epochs"`
	Patience  int     `json:"patience"`
	LeastGain float64 `json:"least_gain,omitempty"`
	Batch     int     `json:"batch"`
	Window    int     `json:"window"`

	// Own holds the settings that this network alone declares. Option.Of and Option.Put read and write them.
	Own map[string]json.RawMessage `json:"own,omitempty"`
}

// TrainingOptions is the settings that every network has. The defaults were chosen on the validation files of the four benchmark sets.
var TrainingOptions = []Declaration{
	Option[Optimizer]{
		Name: "optimizer", Help: "the rule that updates the weights", Default: Adam, Choices: []Optimizer{Adam, SGD, Muon},
		Field: func(s *Settings) *Optimizer { return &part(&s.Network).Optimizer },
	},
	Option[float64]{
		Name: "rate", Help: "learning rate", Default: 0.01, Least: 1e-12, Most: 1e30, Search: &Search{Given: usualRates},
		Field: func(s *Settings) *float64 { return &part(&s.Network).Rate },
	},
	Option[float64]{
		Name: "warmup", Help: "epochs over which the rate rises from 0", Most: 1_000_000,
		Field: func(s *Settings) *float64 { return &part(&s.Network).Warmup },
	},
	Option[float64]{
		Name: "anneal", Help: "epochs after the warm-up over which the rate falls to a tenth; 0 keeps it", Most: 1_000_000,
		Field: func(s *Settings) *float64 { return &part(&s.Network).Anneal },
	},
	Option[float64]{
		Name: "momentum", Help: "momentum of SGD and Muon, or Adam's first decay rate", Default: 0.9, Most: 0.9999,
		Field: func(s *Settings) *float64 { return &part(&s.Network).Momentum },
	},
	Option[float64]{
		Name: "dropout", Help: "share of hidden units dropped in training", Default: 0.1, Most: 0.95, Search: &Search{High: 0.6},
		Field: func(s *Settings) *float64 { return &part(&s.Network).Dropout },
	},
	Option[float64]{
		Name: "weight-decay", Help: "decoupled weight decay", Default: 0.02, Most: 1000, Search: &Search{Low: 1e-3, High: 1, Log: true},
		Field: func(s *Settings) *float64 { return &part(&s.Network).WeightDecay },
	},
	Option[float64]{
		Name: "clip", Help: "largest gradient norm; 0 never clips", Default: 5, Most: 1e30,
		Field: func(s *Settings) *float64 { return &part(&s.Network).Clip },
	},
	Option[float64]{
		Name: "average", Help: "epochs that the running mean of the weights spans; 0 keeps none", Default: 2, Most: 1000,
		Field: func(s *Settings) *float64 { return &part(&s.Network).Average },
	},
	Option[int]{
		Name: "epochs", Help: "most passes over the data", Default: 100, Least: 1, Most: 1_000_000,
		Field: func(s *Settings) *int { return &part(&s.Network).Epochs },
	},
	Option[int]{
		Name: "patience", Help: "epochs without a better validation AUC (on small data, loss) before stopping; 0 never stops early", Default: 4, Most: 1_000_000,
		Field: func(s *Settings) *int { return &part(&s.Network).Patience },
	},
	Option[float64]{
		Name: "least-gain", Help: "the rise in validation AUC that restarts the patience", Most: 1,
		Field: func(s *Settings) *float64 { return &part(&s.Network).LeastGain },
	},
	Option[int]{
		Name: "batch", Help: "windows per optimiser step; 0 fills each step with a number of answers that follows the data", Default: 32, Most: 1_000_000, Search: &Search{Low: 8, High: 128, Log: true, Step: 8},
		Field: func(s *Settings) *int { return &part(&s.Network).Batch },
	},
	Option[int]{
		Name: "window", Help: "answers per training window, and how far back attention sees", Default: 200, Least: 1, Most: 100_000_000, Check: checkSpan,
		Field: func(s *Settings) *int { return &part(&s.Network).Window },
	},
	Option[int]{
		Name: "ensemble", Help: "average `N` networks from different seeds", Most: 64, Architecture: true,
		Field: func(s *Settings) *int { return &part(&s.Network).Ensemble },
	},
}

// checkSpan bounds the window of a network with attention, whose state has a key and a value for each answer of it.
func checkSpan(s Settings) error {
	const longestSpan = 10_000
	if s.Network.Heads == 0 {
		return nil
	}
	return Within("window", s.Network.Window, 1, longestSpan)
}

func usualRates(s Settings) Search {
	if s.Network.Optimizer == SGD {
		return Search{Low: 3e-3, High: 3, Log: true}
	}
	return Search{Low: 3e-4, High: 0.05, Log: true}
}

// The settings that only some networks have. Each network has its own default sizes.
var (
	Hidden = Option[int]{
		Name: "hidden", Help: "width of the LSTM, summary layer, recurrent layer or attention", Least: 1, Most: 4096, Architecture: true,
		Search: &Search{Low: 16, High: 256, Log: true, Step: 16}, Field: func(s *Settings) *int { return &part(&s.Network).Hidden },
	}
	Slots = Option[int]{
		Name: "slots", Help: "rows of the memory", Least: 1, Most: 1024, Architecture: true,
		Search: &Search{Low: 4, High: 64, Log: true, Step: 2}, Field: func(s *Settings) *int { return &part(&s.Network).Slots },
	}
	KeyDim = Option[int]{
		Name: "key-dim", Help: "width of a key", Least: 1, Most: 4096, Architecture: true,
		Search: &Search{Low: 16, High: 128, Log: true, Step: 16}, Field: func(s *Settings) *int { return &part(&s.Network).KeyDim },
	}
	ValueDim = Option[int]{
		Name: "value-dim", Help: "width of the memory", Least: 1, Most: 4096, Architecture: true,
		Search: &Search{Low: 16, High: 256, Log: true, Step: 16}, Field: func(s *Settings) *int { return &part(&s.Network).ValueDim },
	}
	Heads = Option[int]{
		Name: "heads", Help: "heads of an attention", Least: 1, Most: 64, Architecture: true,
		Search: &Search{Low: 2, High: 8, Step: 2}, Field: func(s *Settings) *int { return &part(&s.Network).Heads },
	}
	Layers = Option[int]{
		Name: "layers", Help: "attention layers in a stack", Least: 1, Most: 16, Architecture: true,
		Search: &Search{Low: 1, High: 3}, Field: func(s *Settings) *int { return &part(&s.Network).Layers },
	}
	NoGroup = Option[bool]{
		Name: "no-group", Help: "leave out the capability group", Architecture: true,
		Field: func(s *Settings) *bool { return &part(&s.Network).NoGroup },
	}
	NoDifficulty = Option[bool]{
		Name: "no-difficulty", Help: "leave out the difficulty level", Architecture: true,
		Field: func(s *Settings) *bool { return &part(&s.Network).NoDifficulty },
	}

	// ShapeOptions lists them.
	ShapeOptions = []Declaration{Hidden, Slots, KeyDim, ValueDim, Heads, Layers, NoGroup, NoDifficulty}
)

// DefaultNetwork returns the usual settings of training, and no sizes.
func DefaultNetwork() Network {
	var s Settings
	s.Declare(TrainingOptions...)
	return *s.Network
}

// UsePaperOptimizer trains a network as the DKT-LCIRT paper does: SGD at a rate of 0.01, in batches of 32.
func (s *Settings) UsePaperOptimizer() {
	if n := s.Network; n != nil {
		n.Optimizer, n.Rate, n.Batch, n.WeightDecay, n.Average = SGD, 0.01, 32, 0, 0
		n.Momentum = DefaultNetwork().Momentum
	}
}
