package markup

import (
	"strings"
	"testing"
)

func TestTextIsEscaped(t *testing.T) {
	for _, c := range []struct{ text, markdown, latex string }{
		{"dkt-lcirt 2.0", "dkt-lcirt 2.0", "dkt-lcirt 2.0"},
		{"a_b|c\nd", `a\_b\|c d`, `a\_b\textbar{}c d`},
		{`<b>&$x$ 5%\`, `\<b\>\&\$x\$ 5%\\`, `\textless{}b\textgreater{}\&\$x\$ 5\%\textbackslash{}`},
		{"[a](http://b) --c", `\[a\](http\://b) --c`, "{[}a{]}(http://b) -{}-c"},
		{"β-ω e\u0301 中", "β-ω e\u0301 中", `$\beta$-$\omega$ é \knowtracechar{中}{4E2D}`},
	} {
		if markdown, latex := Markdown(c.text), LaTeX(c.text); markdown != c.markdown || latex != c.latex {
			t.Errorf("%q is %q and %q", c.text, markdown, latex)
		}
		if defined := strings.Contains(WithMacros(c.latex), "DeclareRobustCommand"); defined != strings.Contains(c.text, "中") {
			t.Errorf("%q has the macros: %v", c.text, defined)
		}
	}
}
