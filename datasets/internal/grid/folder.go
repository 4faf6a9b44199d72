package grid

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Entry is a file to read.
type Entry struct {
	Path string
	// RealPath is the same for every path of one file: absolute, and without links.
	RealPath string

	partition *partition
	isRegular bool
}

// partition is the columns that name=value folders give the files in them.
type partition struct{ names, values []string }

var noPartition = &partition{}

// within returns the partition inside a folder.
func (p *partition) within(folder string) *partition {
	name, value, isColumn := strings.Cut(folder, "=")
	if !isColumn || name == "" || slices.Contains(p.names, name) {
		return p
	}
	if plain, err := url.PathUnescape(value); err == nil {
		value = plain
	}
	if value == "__HIVE_DEFAULT_PARTITION__" { // how Hive, Spark and Arrow name a missing value
		value = ""
	}
	return &partition{append(slices.Clip(p.names), name), append(slices.Clip(p.values), trim(value))}
}

// Listing is the data files that a path stands for.
type Listing struct {
	Entries  []Entry
	IsFolder bool
	Others   []string // files in the folder that are neither data nor hidden
}

// List returns a file itself, or every data file under a folder in the order of their names.
func List(ctx context.Context, path string) (*Listing, error) {
	info, err := os.Stat(path)
	if path == Stdin || err != nil || !info.IsDir() { // opening it will say what is wrong
		isRegular := path != Stdin && err == nil && info.Mode().IsRegular()
		return &Listing{Entries: []Entry{{path, realPath(path), noPartition, isRegular}}}, nil
	}
	l := &Listing{IsFolder: true}
	return l, l.walk(ctx, path, []string{realPath(path)}, partitionOf(filepath.Clean(path)))
}

// partitionOf returns the columns of a folder that is itself named name=value.
func partitionOf(folder string) *partition {
	if name := filepath.Base(folder); strings.Contains(name, "=") {
		return partitionOf(filepath.Dir(folder)).within(name)
	}
	return noPartition
}

func realPath(path string) string {
	if path == Stdin {
		return path
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

// walk lists a folder. above holds its real path and those of the folders around it.
func (l *Listing) walk(ctx context.Context, folder string, above []string, p *partition) error {
	found, err := os.ReadDir(folder)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b fs.DirEntry) int { return compareNames(a.Name(), b.Name()) })
	for _, entry := range found {
		name, mode := entry.Name(), entry.Type()
		if name == "_delta_log" {
			return fmt.Errorf("%s is a Delta table, whose files may hold deleted rows: export it as plain Parquet", folder)
		} else if isHidden(name) {
			continue
		}
		path, resolved := filepath.Join(folder, name), filepath.Join(above[len(above)-1], name)
		if mode&fs.ModeSymlink != 0 {
			if info, err := os.Stat(path); err == nil { // else a broken link to data fails when it is read
				mode = info.Mode()
			}
			resolved = realPath(path)
		}
		switch {
		case mode.IsDir() && slices.Contains(above, resolved):
		case mode.IsDir():
			if err := l.walk(ctx, path, append(above, resolved), p.within(name)); err != nil {
				return err
			}
		case isDataName(name) && mode.Type()&^fs.ModeSymlink == 0:
			l.Entries = append(l.Entries, Entry{path, resolved, p, mode.IsRegular()})
		default:
			l.Others = append(l.Others, path)
		}
	}
	return nil
}

// isHidden knows what programs leave beside their data: .part-0.crc, _SUCCESS, _temporary, Excel's ~$book.xlsx.
func isHidden(name string) bool {
	return name[0] == '.' || strings.HasPrefix(name, "~$") || name[0] == '_' && !strings.Contains(name, "=") && stem(name) == name
}

// isDataName takes a name without an extension too, as Hadoop's part-00000 is.
func isDataName(name string) bool {
	own := stem(name)
	return (own != name || filepath.Ext(name) == "") && !slices.Contains(aboutData, strings.ToLower(own))
}

var (
	extensions = strings.Fields(".csv .tsv .tab .txt .dat .json .jsonl .jsonlines .ndjson .parquet .parq .pq .xlsx .xlsm .xls .gz .gzip .zst .zstd .snappy")
	aboutData  = strings.Fields("readme license licence copying notice citation changelog")
)

// stem returns a file's name without its folder and the extensions of data files, so that ann.lee.csv.gz is ann.lee.
func stem(path string) string {
	if path == Stdin {
		return ""
	}
	name := filepath.Base(path)
	for {
		extension := filepath.Ext(name)
		if extension == name || !slices.Contains(extensions, strings.ToLower(extension)) {
			return name
		}
		name = strings.TrimSuffix(name, extension)
	}
}

// compareNames orders runs of digits as numbers, so that week2 goes before week10.
func compareNames(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		m, n := leadingDigits(x), leadingDigits(y)
		if m == 0 || n == 0 {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			m, n = 1, 1
		} else if p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0"); p != q {
			return cmp.Or(len(p)-len(q), strings.Compare(p, q))
		}
		if x, y = x[m:], y[n:]; (x == "") != (y == "") {
			return len(x) - len(y)
		}
	}
	return strings.Compare(a, b)
}

func leadingDigits(text string) (count int) {
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return count
}
