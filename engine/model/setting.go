package model

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Value is the types that a setting may have.
type Value interface {
	int | float64 | bool | ~string
}

// Option declares a setting. Its flag, help, completion and checks, and what tune and bench do with it, follow from this alone.
type Option[T Value] struct {
	Name, Help  string // the name is that of the flag, without the dashes
	Default     T
	Least, Most T   // of a number, ends included
	Choices     []T // of a text; nil allows any
	// Search is where tune looks, or nil if it leaves the setting alone.
	Search *Search
	// Architecture marks a setting that a network cannot change when it is continued.
	Architecture bool

	// Field finds the value. Without one it is kept in Network.Own, where Of finds it.
	Field func(*Settings) *T
	// Check, if set, finds what else is wrong with the value.
	Check func(Settings) error
	// Unused, if set, says why the value has no effect beside the other settings, or returns "".
	// The reason follows the name, as in "has no effect without a memory".
	Unused func(Settings) string
}

// Search is the range in which tune tries a number. Of a switch or a text it tries every choice, and needs no range.
type Search struct {
	Low  float64 `json:"low,omitempty"`
	High float64 `json:"high,omitempty"`
	Log  bool    `json:"log,omitempty"`  // on a log scale
	Step float64 `json:"step,omitempty"` // of a whole number; 0 is 1
	// Given, if set, returns the range in place of this one, where it depends on other settings.
	Given func(Settings) Search `json:"-"`
}

// Declaration is an Option of any type.
type Declaration interface{ Setting() Setting }

// Setting is an Option for code that treats all types alike. Values are text, as a flag takes them.
type Setting struct {
	Name, Help, Default string
	Type                reflect.Kind // Int, Float64, Bool or String
	Choices             []string     // of a text or a switch
	Search              *Search
	Architecture        bool

	Get    func(Settings) string
	Set    func(*Settings, string) error // fails on text of another type
	Check  func(Settings) error
	Unused func(Settings) string
}

// Setting implements Declaration, so that a changed copy can be declared.
func (s Setting) Setting() Setting { return s }

// Setting implements Declaration.
func (o Option[T]) Setting() Setting {
	s := Setting{
		Name: o.Name, Help: o.Help, Default: fmt.Sprint(o.Default), Type: reflect.TypeFor[T]().Kind(),
		Search: o.Search, Architecture: o.Architecture, Set: o.set, Check: o.check, Unused: o.Unused,
		Get: func(s Settings) string {
			value, _ := o.get(s) // Check tells of an error
			return fmt.Sprint(value)
		},
	}
	for _, choice := range o.Choices {
		s.Choices = append(s.Choices, fmt.Sprint(choice))
	}
	if s.Type == reflect.Bool {
		s.Choices = []string{"false", "true"}
	}
	if s.Unused == nil {
		s.Unused = func(Settings) string { return "" }
	}
	return s
}

// Of returns the value of a network's setting. A model that was stored before the setting was declared has the default.
func (o Option[T]) Of(n Network) T {
	value, _ := o.get(Settings{Network: &n}) // a network is built from checked settings
	return value
}

// Put changes the value of a network's setting.
func (o Option[T]) Put(n *Network, value T) error {
	return o.set(&Settings{Network: n}, fmt.Sprint(value))
}

func (o Option[T]) get(s Settings) (T, error) {
	if o.Field != nil {
		return *o.Field(&s), nil
	}
	if stored, has := part(&s.Network).Own[o.key()]; has {
		return o.decode(stored)
	}
	return o.Default, nil
}

func (o Option[T]) set(s *Settings, text string) error {
	encoded := json.RawMessage(text)
	if reflect.TypeFor[T]().Kind() == reflect.String {
		encoded, _ = json.Marshal(text) // any text encodes
	}
	value, err := o.decode(encoded)
	switch {
	case err != nil:
		return err
	case o.Field != nil:
		*o.Field(s) = value
	case part(&s.Network).Own == nil:
		s.Network.Own = map[string]json.RawMessage{o.key(): encoded}
	default:
		s.Network.Own[o.key()] = encoded
	}
	return nil
}

func (o Option[T]) key() string { return strings.ReplaceAll(o.Name, "-", "_") }

func (o Option[T]) decode(encoded json.RawMessage) (value T, err error) {
	if json.Unmarshal(encoded, &value) != nil {
		want := map[reflect.Kind]string{reflect.Int: "a whole number", reflect.Float64: "a number", reflect.Bool: "true or false", reflect.String: "text"}
		err = &SettingError{o.Name, fmt.Sprintf("is %s: it must be %s", encoded, want[reflect.TypeFor[T]().Kind()])}
	}
	return value, err
}

func (o Option[T]) check(s Settings) error {
	value, err := o.get(s)
	if err != nil {
		return err
	}
	switch number := any(value).(type) {
	case int:
		err = Within(o.Name, number, any(o.Least).(int), any(o.Most).(int))
	case float64:
		err = Within(o.Name, number, any(o.Least).(float64), any(o.Most).(float64))
	}
	if o.Choices != nil && !slices.Contains(o.Choices, value) {
		err = &SettingError{o.Name, fmt.Sprintf("is %q: it must be one of %s", fmt.Sprint(value), strings.Join(o.Setting().Choices, ", "))}
	}
	if err == nil && o.Check != nil {
		return o.Check(s)
	}
	return err
}

// SettingError is a setting that is wrong. The command line shows its name as a flag.
type SettingError struct {
	Name    string // as a flag, without the dashes
	Problem string
}

func (e *SettingError) Error() string { return e.Name + " " + e.Problem }

// Within returns a *SettingError unless a value is in range. It refuses NaN.
func Within[T int | float64](name string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return &SettingError{name, fmt.Sprintf("is %v: it must be from %v to %v", value, least, most)}
}
