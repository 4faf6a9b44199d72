//go:build latex

package commands

import "testing"

// TestLaTeX compiles the table and the methods of a comparison. It needs pdflatex and booktabs.
func TestLaTeX(t *testing.T) { runScripts(t, "testdata/latex") }
