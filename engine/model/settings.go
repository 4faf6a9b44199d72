package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// DefaultSeed is the seed of every random choice unless another is given.
const DefaultSeed = 1

// Settings is all that decides a fit, apart from the data. Start from
// engine.Defaults: it sets the parts that the model reads, and leaves the others nil.
// JSON names are the names of the flags, with _ for -.
type Settings struct {
	Model   string   `json:"model"`
	Seed    uint64   `json:"seed"`
	Network *Network `json:"network,omitempty"`
	Classical

	declared *[]Setting // collects what Declare is given, while Kind.Settings asks
}

// Declare gives the model these settings, at their defaults. A Kind's Defaults calls it, and may then change some.
func (s *Settings) Declare(declarations ...Declaration) {
	for _, declaration := range declarations {
		setting := declaration.Setting()
		_ = setting.Set(s, setting.Default) // which has the right type
		if s.declared != nil {
			*s.declared = append(*s.declared, setting)
		}
	}
}

// part returns a part of the settings, which it adds if need be.
func part[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}

// Clone returns settings that share nothing with s.
func (s Settings) Clone() Settings {
	s.Network = clonePart(s.Network)
	s.Classical = Classical{clonePart(s.BKT), clonePart(s.IRT), clonePart(s.MIRT), clonePart(s.Logistic), clonePart(s.Stop)}
	if s.Network != nil {
		s.Network.Own = maps.Clone(s.Network.Own)
	}
	return s
}

func clonePart[T any](part *T) *T {
	if part == nil {
		return nil
	}
	return new(*part)
}

// SameParts reports whether s and other hold the settings of the same family.
func (s Settings) SameParts(other Settings) bool { return s.parts() == other.parts() }

func (s Settings) parts() [6]bool {
	return [...]bool{s.Network != nil, s.BKT != nil, s.IRT != nil, s.MIRT != nil, s.Logistic != nil, s.Stop != nil}
}

// Settings returns what the model declares.
func (k Kind) Settings() (declared []Setting) {
	k.Defaults(&Settings{declared: &declared})
	return declared
}

// DefaultSettings returns the settings that the model has unless told otherwise.
func (k Kind) DefaultSettings() Settings {
	s := Settings{Model: k.Name, Seed: DefaultSeed}
	k.Defaults(&s)
	return s
}

// Check returns a *SettingError for the first value that the model cannot be fitted or loaded with.
// A value without effect may be anything, since stored models hold some.
func (k Kind) Check(s Settings) error {
	defaults := k.DefaultSettings()
	if !s.SameParts(defaults) {
		return &SettingError{"model", fmt.Sprintf("is %s, but the other settings are not those of that model", k.Name)}
	}
	if s.Network != nil {
		for _, key := range slices.Sorted(maps.Keys(s.Network.Own)) {
			if _, has := defaults.Network.Own[key]; !has {
				return &SettingError{strings.ReplaceAll(key, "_", "-"), NotASetting(k.Name)}
			}
		}
	}
	for _, setting := range k.Settings() {
		if err := setting.Check(s); err != nil && setting.Unused(s) == "" {
			return err
		}
	}
	return nil
}

// NotASetting is the Problem of a setting that none of these models has.
func NotASetting(models ...string) string {
	return "is not a setting of " + strings.Join(models, " or ")
}

// Effective returns a copy of s in which each value without effect is back at its default, and a *SettingError for each such change.
// Both give the same fit, but the copy tells the truth about it.
func (k Kind) Effective(s Settings) (effective Settings, unused []error) {
	effective, defaults := s.Clone(), k.DefaultSettings()
	for _, setting := range k.Settings() {
		if why := setting.Unused(s); why != "" && setting.Get(s) != setting.Get(defaults) {
			_ = setting.Set(&effective, setting.Get(defaults)) // which has the right type
			unused = append(unused, &SettingError{setting.Name, why})
		}
	}
	return effective, unused
}

// Sized returns a copy of s in which nothing is left to the data any more.
func (k Kind) Sized(s Settings, answers int) Settings {
	if s = s.Clone(); k.Size != nil {
		k.Size(&s, answers)
	}
	return s
}
