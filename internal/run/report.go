package run

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// ReportFile is the usual name of the page about a run or an experiment, in its folder.
const ReportFile = "report.html"

// unsealedReport matches the pages of builds that did not seal them.
var unsealedReport = regexp.MustCompile(`(?s)^<!DOCTYPE html>\n.{0,400}<title>[^<]* · knowtrace</title>\n.*<h2>How it was made</h2>.*</footer>\n</body>\n</html>\n$`)

// IsOwnReport reports whether the file at path is a page that this program wrote, and that nobody has edited.
func IsOwnReport(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := atomicfile.ReadSmall(path) // what cannot be read is not known to be ours
	sealed, intact := atomicfile.CheckSeal(text)
	return intact || !sealed && unsealedReport.Match(text)
}

// RemoveReport removes the page in dir before the results that it shows are replaced. A page of the user's stays.
func RemoveReport(dir string) error {
	if path := filepath.Join(dir, ReportFile); IsOwnReport(path) {
		return os.Remove(path)
	}
	return nil
}
