// Package markup writes users' text so that it stays text in Markdown and LaTeX.
package markup

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// oneLine turns line breaks and control codes into spaces.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, text)
}

// Markdown escapes text for a cell of a table, or for the middle of a paragraph.
func Markdown(text string) string {
	var out strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|&$~^{}#@", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return strings.NewReplacer("://", `\://`, "www.", `www\.`).Replace(out.String()) // or they would become links
}

// spelled has the characters that mean something to TeX, or that its default font shows as others.
// [ and * would be taken for arguments of the \\ that ends the row before.
var spelled = map[rune]string{
	'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`, '|': `\textbar{}`, '<': `\textless{}`, '>': `\textgreater{}`,
	'`': `\textasciigrave{}`, '"': `\texttt{\char34}`, '[': "{[}", ']': "{]}", '*': "{*}",
	'_': `\_`, '&': `\&`, '%': `\%`, '$': `\$`, '#': `\#`, '{': `\{`, '}': `\}`,
}

// greek names the small letters from alpha on, which models are often called after.
var greek = strings.Fields("alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho varsigma sigma tau upsilon varphi chi psi omega")

const charMacro = `\knowtracechar`

// LaTeX escapes text. A file with the result must go through WithMacros.
func LaTeX(text string) string {
	var out strings.Builder
	var last rune
	for _, r := range norm.NFC.String(oneLine(text)) {
		switch {
		case spelled[r] != "":
			out.WriteString(spelled[r])
		case r == last && strings.ContainsRune("-',", r): // two would become a dash or a quotation mark
			out.WriteString("{}" + string(r))
		case r <= unicode.MaxASCII, r >= 'À' && r <= 'ÿ' && !strings.ContainsRune("ÐðÞþ", r):
			out.WriteRune(r)
		case r >= 'α' && r <= 'ω':
			out.WriteString(`$\` + greek[r-'α'] + "$")
		default:
			fmt.Fprintf(&out, "%s{%c}{%04X}", charMacro, r, r)
		}
		last = r
	}
	return out.String()
}

// macros lets pdfLaTeX, which stops at a character that no package has set up, show its number instead.
const macros = `% A character that pdfLaTeX does not know is shown by its number. XeLaTeX and LuaLaTeX take it from the font.
\DeclareRobustCommand{` + charMacro + `}[2]{\ifdefined\Umathcode#1\else
  \ifcsname u8:\detokenize{#1}\endcsname
    {\expandafter\ifx\csname cf@encoding\expandafter\endcsname\csname knowtrace@old\endcsname\fontencoding{T1}\selectfont\fi#1}%
  \else[U+#2]\fi\fi}
\expandafter\def\csname knowtrace@old\endcsname{OT1}
`

// WithMacros puts before a piece of LaTeX the definitions that its escaped text needs, if any.
func WithMacros(latex string) string {
	if strings.Contains(latex, charMacro+"{") {
		return macros + latex
	}
	return latex
}
