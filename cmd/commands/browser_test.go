//go:build browser

package commands

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// inspectPage returns what is wrong with the report in a browser's window.
//
//go:embed testdata/inspect_report.js
var inspectPage string

const markup = `</text></svg><img src=x onerror=alert(1)>`

func TestBrowserShowsReports(t *testing.T) {
	screenshots := os.Getenv("SCREENSHOTS")
	t.Chdir(t.TempDir())
	runLines(t,
		"simulate bkt --students 600 --answers 80 --skills 8 --out class.csv",
		"simulate irt --students 100000 --items 10 --out crowd.csv")
	writeMarkupIDs(t, "markup.csv")
	browser := openChromium(t)
	for name, c := range map[string]struct{ command, sections, text string }{
		"network":   {"train --data class.csv --split student --model dkt-lcirt", "training roc calibration class help mastery ability difficulty groups skills", "held-out"},
		"bkt":       {"train --data class.csv --split student --model bkt", "roc calibration class help mastery difficulty skills", "start with mastery"},
		"crowd":     {"train --data crowd.csv --model 2pl", "roc calibration class help mastery ability difficulty items", "100,000 students"},
		"markup":    {"train --data markup.csv --model 2pl", "roc calibration class help mastery ability difficulty items skills", markup},
		"compare":   {"compare --data class.csv --folds 2 --epochs 4 --model dkt --model bkt --model pfa", "ranking roc calibration slices by-1 training", "highest AUC"},
		"reproduce": {"reproduce --data class.csv --folds 2 --epochs 2 --leak-study", "auc accuracy training", "deliberate leak"},
	} {
		t.Run(name, func(t *testing.T) {
			runLines(t, c.command+" --out "+name, "report --from "+name)
			path, _ := filepath.Abs(filepath.Join(name, "report.html"))
			if info, err := os.Stat(path); err != nil || info.Size() > 5e6 {
				t.Fatalf("the report is %v, %v", info, err)
			}
			seen := visit(t, browser, path)
			if got := strings.Join(seen.sections, " "); got != c.sections || !strings.Contains(seen.text, c.text) {
				t.Errorf("the page has the sections %q, want %q and the words %q", got, c.sections, c.text)
			}
			for _, problem := range seen.problems {
				t.Error(problem)
			}
			if screenshots != "" {
				if err := os.WriteFile(filepath.Join(screenshots, name+".png"), seen.picture, 0o666); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func runLines(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if output, err := exec.CommandContext(t.Context(), "knowtrace", strings.Fields(line)...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
	}
}

func writeMarkupIDs(t *testing.T, path string) {
	rows := []string{"student,item,skill,correct"}
	for n := range 600 {
		rows = append(rows, fmt.Sprintf("%[1]s%[2]d,%[1]s%[3]d,%[1]s%[4]s,%[5]d", markup, n/30, n%12, strings.Repeat(" long", 20*(n%3)), n*n/7%2))
	}
	if err := os.WriteFile(path, []byte(strings.Join(rows, "\n")), 0o666); err != nil {
		t.Fatal(err)
	}
}

func openChromium(t *testing.T) context.Context {
	// The defaults turn background networking off, and the sandbox only for root.
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2 * time.Minute),
	})
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	browser, stopBrowser := chromedp.NewContext(allocator)
	t.Cleanup(func() { stopBrowser(); stopAllocator() })
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// sight is what the browser made of a page.
type sight struct {
	sections, problems []string
	text               string
	picture            []byte
}

func visit(t *testing.T, browser context.Context, path string) (seen sight) {
	tab, closeTab := chromedp.NewContext(browser)
	defer closeTab()
	// Without the page's own policy, the escaping alone is tested.
	if _, err := chromedp.Call(tab, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true}); err != nil {
		t.Fatal(err)
	}
	tab, stop := context.WithTimeout(tab, 2*time.Minute)
	defer stop()
	act(t, tab, chromedp.Steps(chromedp.EmulateViewport(1040, 800), chromedp.Navigate("file://"+path)))
	t.Logf("loaded in %.0f ms", act(t, tab, chromedp.Evaluate[float64](`performance.getEntriesByType("navigation")[0].loadEventStart`)))
	seen.sections = act(t, tab, chromedp.Evaluate[[]string](`[...document.querySelectorAll("section")].map(s => s.id)`))
	seen.text = act(t, tab, chromedp.Evaluate[string](`document.body.innerText`))
	seen.problems = act(t, tab, chromedp.Evaluate[[]string](inspectPage))
	seen.picture = act(t, tab, chromedp.FullScreenshot(100))
	act(t, tab, chromedp.EmulateViewport(380, 800))
	seen.problems = append(seen.problems, act(t, tab, chromedp.Evaluate[[]string](inspectPage))...)
	return seen
}

func act[T any](t *testing.T, tab context.Context, action chromedp.Action[T]) T {
	t.Helper()
	result, err := chromedp.Run(tab, action)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
