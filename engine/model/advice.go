package model

import (
	"regexp"
	"strings"
)

// AdviceError is a failure that other settings would avoid. The command line shows their names as flags.
type AdviceError struct {
	Cause  error
	Advice string // with the name of each setting in braces, as in "lower {batch} or {window}"
}

// Advise adds advice to an error.
func Advise(cause error, advice string) error { return &AdviceError{cause, advice} }

func (e *AdviceError) Error() string { return e.Spelled("") }
func (e *AdviceError) Unwrap() error { return e.Cause }

// Spelled returns the message with a prefix before the name of each setting.
func (e *AdviceError) Spelled(prefix string) string {
	return e.Cause.Error() + "; " + strings.NewReplacer("{", prefix, "}", "").Replace(e.Advice)
}

var namedSetting = regexp.MustCompile(`\bthe setting ([a-z][a-z0-9-]*)`)

// SpellNote is Spelled for a note of a Report, which names a setting as in "raise the setting iterations".
func SpellNote(note, prefix string) string { return namedSetting.ReplaceAllString(note, prefix+"$1") }
