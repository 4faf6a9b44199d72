package experiment

import (
	"math"
	"reflect"
	"strconv"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Knob is a setting that a search may change, with its range or its choices.
// A position runs from 0 to 1 over either.
type Knob struct {
	Name string `json:"name"` // that of its flag
	model.Search
	Choices []string `json:"choices,omitempty"`

	setting model.Setting
}

// KnobsOf returns the settings that the model declares a search for, and that have an effect beside the others.
func KnobsOf(s model.Settings) (knobs []Knob) {
	kind, err := engine.KindNamed(s.Model)
	if err != nil {
		return nil
	}
	for _, setting := range kind.Settings() {
		if setting.Search == nil || setting.Unused(s) != "" {
			continue
		}
		k := Knob{setting.Name, *setting.Search, setting.Choices, setting}
		if k.Given != nil {
			k.Search = k.Given(s)
		}
		if setting.Type == reflect.Int {
			k.Step = max(k.Step, 1)
		}
		knobs = append(knobs, k)
	}
	return knobs
}

// start returns the position from which a search sets out.
func (k Knob) start(s *model.Settings) float64 {
	if k.Choices != nil {
		return 0.5 // so that every choice gets tried
	}
	value, _ := strconv.ParseFloat(k.text(s), 64) // a number just printed
	return k.position(value)
}

func (k Knob) turn(s *model.Settings, position float64) {
	var text string
	if n := len(k.Choices); n > 0 {
		text = k.Choices[min(int(position*float64(n)), n-1)]
	} else {
		text = strconv.FormatFloat(k.value(position), 'f', -1, 64)
	}
	_ = k.setting.Set(s, text) // which has the right type
}

func (k Knob) text(s *model.Settings) string { return k.setting.Get(*s) }

// position returns where a value lies in the range, from 0 to 1.
func (k Knob) position(value float64) float64 {
	value = min(max(value, k.Low), k.High)
	if k.Log {
		return math.Log(value/k.Low) / math.Log(k.High/k.Low)
	}
	return (value - k.Low) / (k.High - k.Low)
}

// value is the inverse of position, rounded to what one would type.
func (k Knob) value(position float64) float64 {
	value := k.Low + position*(k.High-k.Low)
	if k.Log {
		value = k.Low * math.Pow(k.High/k.Low, position)
	}
	if k.Step > 0 {
		return k.Step * math.Round(value/k.Step)
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 2, 64), 64) // a number just printed
	return value
}
