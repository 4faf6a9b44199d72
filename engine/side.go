package engine

import (
	"fmt"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/side"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Usable returns a log without the side columns and item facts that a model would refuse, so that one log can serve several models.
func Usable(settings model.Settings, log *datasets.Log) *datasets.Log {
	if kind, _ := KindNamed(settings.Model); kind.UsesSide() || log == nil { // Fit tells of an unknown model
		return log
	}
	plain := *log
	plain.Side, plain.ItemFacts = nil, nil
	return &plain
}

// SideColumns returns the names of the side columns that the model reads, of those known before or those known after.
func (m *Model) SideColumns(known datasets.Known) []string { return m.side.Columns(known) }

// fitSide gives the model its encoder, or that of the model that it goes on from. It returns notes for the user.
func (m *Model) fitSide(kind model.Kind, train *datasets.Log, old *Model) (notes []string, err error) {
	switch {
	case !kind.UsesSide():
		m.side = &side.Encoder{}
		return nil, m.refuseSide(train, cannotUseSide(kind.Name))
	case old != nil:
		m.side = old.side.Extended(train)
		return m.side.Notes(train), m.refuseSide(train, "the model that is continued was trained without that; train afresh to use it")
	}
	m.side, notes, err = side.Fit(train)
	return notes, err
}

// refuseSide returns a *model.SettingError if the user named a side column, or gave item facts, that the model does not read.
func (m *Model) refuseSide(train *datasets.Log, why string) error {
	if strangers := m.side.Strangers(train); strangers != nil {
		return &model.SettingError{Name: "known-" + string(strangers[0].Known), Problem: fmt.Sprintf("names %q, but %s", strangers[0].Name, why)}
	}
	if train.ItemFacts != nil && !train.ItemFacts[0].Default && !m.side.HasFacts() {
		return &model.SettingError{Name: "items-file", Problem: "gives item facts, but " + why}
	}
	return nil
}

func cannotUseSide(name string) string {
	var able []string
	for _, kind := range kinds {
		if kind.UsesSide() {
			able = append(able, kind.Name)
		}
	}
	return fmt.Sprintf("%s cannot use side columns or item facts; %s can", name, strings.Join(able, " and "))
}
