package commands

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/run"
)

// output is a file or folder that a command will write.
type output struct {
	source string // the flag that names it, or else what it is
	path   string
	format *format
	// isOwn is set where the command chose the name, not the user. It must know a file there for its own.
	isOwn func(path string) bool
}

func outputsOf(c *cli.Context) (outputs []output) {
	path := c.String("out")
	toFile := path != "" && path != "-"
	named := func(flag string, f *format) {
		if c.String(flag) != "" && (flag != "out" || toFile) {
			outputs = append(outputs, output{source: "--" + flag, path: c.String(flag), format: f})
		}
	}
	implied := func(what, path string, f *format, isOwn func(string) bool) {
		outputs = append(outputs, output{what, path, f, isOwn})
	}
	switch name := c.Command.Name; {
	case name == "report" && path == "":
		implied("the report", reportPath(c), htmlFormat, run.IsOwnReport)
	case name == "report":
		named("out", htmlFormat)
	case name == "equilibrium" && !c.IsSet("out"):
		implied("the figure", path, svgFormat, hasIntactSeal)
	case name == "equilibrium":
		named("out", svgFormat)
	case name == "recommend" && c.Bool("json"), name == "tune" && strings.HasSuffix(path, ".json"):
		named("out", jsonFormat)
	case name == "bench" && path != "":
		named("out", folderFormat)
		isOwn := func(string) bool { return benchStart.Match(startOf(filepath.Join(path, "bench.json"))) }
		implied("the timings", filepath.Join(path, "bench.json"), jsonFormat, isOwn)
		implied("the figure", filepath.Join(path, "bench.svg"), svgFormat, isOwn)
	case name == trainName && path == "":
		implied("the run", runsFolder, folderFormat, nil)
	case slices.Contains([]string{trainName, "compare", "reproduce", "tune"}, name):
		named("out", folderFormat)
	default:
		named("out", tableFormat)
	}
	named("loadings", tableFormat)
	named("sample", tableFormat)
	named("write-folds", folderFormat)
	if count := truthFiles[c.Command.Name]; toFile {
		for _, truth := range truthPaths(path)[:count] {
			implied("the truth", truth, tableFormat, isTruthFile)
		}
	}
	if atomicfile.IsFile(stdoutPath) && !slices.ContainsFunc(outputs, func(out output) bool { return atomicfile.IsStream(out.path) }) {
		outputs = append(outputs, output{source: "standard output", path: atomicfile.Target(stdoutPath), format: anyFormat})
	}
	return outputs
}

var benchStart = regexp.MustCompile(`^\{\n  "version": .*\n  "processor": .*\n  "cpu": `)

// startOf returns the first bytes of a regular file, or none.
func startOf(path string) []byte {
	if !atomicfile.IsFile(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // it was only read
	start, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	return start
}

func hasIntactSeal(path string) bool {
	text, _ := atomicfile.ReadSmall(path) // what cannot be read has none
	_, intact := atomicfile.CheckSeal(text)
	return intact
}

// format is what an output holds.
type format struct {
	name       string
	extensions []string // that fit it; the first is the usual one
}

var (
	tableFormat  = &format{"a table as CSV or Parquet", []string{".csv", ".parquet", ".txt"}}
	jsonFormat   = &format{"JSON", []string{".json", ".txt"}}
	htmlFormat   = &format{"HTML", []string{".html", ".htm"}}
	svgFormat    = &format{"SVG", []string{".svg", ".xml"}}
	folderFormat = &format{name: "a folder"}
	anyFormat    = &format{extensions: knownExtensions}
)

// knownExtensions promise a format. Any other ending, as in "run.2" or "out.tmp", promises none.
var knownExtensions = strings.Fields(`
	.csv .tsv .tab .psv .txt .parquet .pq .parq .feather .arrow .orc .avro .json .jsonl .ndjson .yaml .yml .toml .xml
	.xlsx .xlsm .xlsb .xls .ods .sav .dta .sas7bdat .rds .rda .rdata .mat .npy .npz .pkl .pickle .h5 .hdf5 .db .sqlite .sql
	.html .htm .md .markdown .rst .tex .latex .pdf .doc .docx .odt .rtf .ppt .pptx .ipynb .py .r .go .sh
	.svg .png .jpg .jpeg .gif .webp .tif .tiff .bmp .eps .ps .dot .gml .graphml .gexf
	.gz .tgz .bz2 .xz .zst .lz4 .zip .7z .tar .safetensors .pt .pth .onnx`)

func (f *format) isReadAsData() bool { return f != htmlFormat && f != svgFormat }

// checkName refuses a name that promises another format.
func (f *format) checkName(source, path string) error {
	extension := strings.ToLower(filepath.Ext(path))
	switch {
	case path == "-":
		return usagef("%s must name a file", source)
	case !slices.Contains(knownExtensions, extension) || slices.Contains(f.extensions, extension):
		return nil
	case f != folderFormat:
		return usagef("%s is %s, but what is written there is %s, not a %s file: end the name in %s", source, path, f.name, extension, f.extensions[0])
	case isFolder(path):
		return nil
	}
	return usagef("%s is %s, but what is written there is a folder, not a %s file: name it without that ending", source, path, extension)
}
