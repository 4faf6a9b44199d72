package irt

import (
	"errors"
	"math"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Traits implements model.Model.
func (b *bank) Traits() model.Traits { return model.Traits{Ability: true, Difficulty: true} }

// SkillChains implements model.Curves.
func (b *bank) SkillChains() []model.SkillChain { return nil }

// ItemCurves implements model.Curves.
func (b *bank) ItemCurves() []model.ItemCurve {
	curves := make([]model.ItemCurve, b.count())
	for i := range curves {
		curves[i] = b.item(b.values, i).curve()
	}
	return curves
}

func (b *bank) store(t *model.Tensors) {
	model.Put(t, "irt.items", b.values)
	model.Put(t, "irt.typical", b.typical, b.skills()+1, b.dims()+afterLoadings)
	if len(b.reversed) > 0 {
		model.Put(t, reversedTensor, b.reversed)
	}
}

// reversedTensor is there only if an item is reversed.
const reversedTensor = "irt.reversed"

func loadBank(loader *online.Loader, l *layout, skills int) (*bank, error) {
	b := &bank{layout: l, values: loader.Floats("irt.items", anyNumber, l.size()), typical: loader.Floats("irt.typical", anyNumber, skills+1, l.dims()+afterLoadings)}
	if loader.Err != nil {
		return nil, loader.Err
	}
	b.reversed, _ = model.Get[int32](loader.Tensors, reversedTensor, model.AnyLength) // only ever searched, so any ids are safe
	sound := true
	for i := range l.count() {
		sound = sound && l.item(b.values, i).sound()
	}
	for skill := range skills + 1 {
		sound = sound && b.typicalOf(skill).sound()
	}
	if !sound {
		return nil, errors.New("an item has a parameter out of range")
	}
	return b, nil
}

// sound reports whether predictions from the item are finite. It allows for rounding, and for sums and rotations of loadings.
func (x item) sound() bool {
	most := 1.001 * loadings.Most * float64(len(x.loadings()))
	return online.Within(x.loadings(), model.Range{Least: -most, Most: most}) && math.Abs(x.intercept()) <= 1.001*intercepts.Most &&
		x.guess() >= 0 && x.slip() >= 0 && x.guess()+x.slip() < 1
}
