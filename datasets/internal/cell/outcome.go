package cell

import (
	"strings"
)

// Kind is what an outcome cell holds.
type Kind int

// The kinds of outcome.
const (
	Unreadable Kind = iota
	Right
	Wrong
	Score // a number: 1 and 0 too
	Blank
	Study
	Ungraded
)

// Outcome reads an outcome, in any letter case. The number means something only for a Score.
func Outcome(text string) (Kind, float64) {
	if score, ok := Number(text); ok {
		return Score, score
	}
	if points, maximum, ok := Fraction(text); ok {
		x, isMarked := Number(points)
		if most, _ := Number(maximum); isMarked && most > 0 {
			return Score, x / most
		}
		return Ungraded, 0
	}
	var lower [len("hint_level_change")]byte // the longest word
	if len(text) > len(lower) {
		return Unreadable, 0
	}
	for i := range len(text) {
		if lower[i] = text[i]; 'A' <= text[i] && text[i] <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	switch string(lower[:len(text)]) {
	// Spreadsheets write true and false in their user's language.
	case "true", "t", "correct", "right", "yes", "y", "ok", "pass", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar":
		return Right, 0
	case "false", "f", "incorrect", "wrong", "no", "n", "bug", "error", "fail", "falsch", "faux", "falso", "onwaar",
		"hint", "initial_hint", "hint_level_change":
		return Wrong, 0
	case "partial", "partially correct":
		return Score, 0.5
	case "study":
		return Study, 0
	case "ungraded", "unknown", "not yet graded", "requires grading":
		return Ungraded, 0
	}
	if Missing(text) {
		return Blank, 0
	}
	if percent, isPercent := strings.CutSuffix(text, "%"); isPercent {
		if score, ok := Number(strings.TrimSpace(percent)); ok {
			return Score, score / 100
		}
	}
	return Unreadable, 0
}

// Fraction cuts points out of a maximum, as in "1.00 / 2", or "-- / 2" before they are given. Without the spaces it may be a date.
func Fraction(text string) (points, maximum string, ok bool) {
	points, maximum, ok = strings.Cut(text, " / ")
	if !ok {
		return "", "", false
	}
	_, hasPoints := Number(points)
	_, hasMaximum := Number(maximum)
	if !hasMaximum || !hasPoints && points != "--" {
		return "", "", false
	}
	return points, maximum, true
}

// IsFraction reports whether text is points out of a maximum.
func IsFraction(text string) bool {
	_, _, ok := Fraction(text)
	return ok
}
