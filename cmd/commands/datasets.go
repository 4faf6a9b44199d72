package commands

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/internal/catalog"
)

func datasetsCommand() *cli.Command {
	return &cli.Command{
		Name:      "datasets",
		Usage:     "list and download the benchmark sets",
		UsageText: "knowtrace datasets list\nknowtrace datasets fetch --dataset assist2009",
		Subcommands: []*cli.Command{
			{
				Name:      "list",
				Usage:     "show the benchmark sets, and which are on this computer",
				UsageText: "knowtrace datasets list",
				Flags:     []cli.Flag{dataDirFlag(), jsonFlag()},
				Action:    listDatasets,
			},
			{
				Name:      "fetch",
				Usage:     "download benchmark sets, and print their terms and citation",
				UsageText: "knowtrace datasets fetch --dataset assist2009 --dataset statics2011",
				Flags: []cli.Flag{
					datasetFlag(), dataDirFlag(),
					&cli.StringFlag{Name: "mirror", Usage: "download from `URL`/NAME/FILE instead of the pinned addresses"},
				},
				Action: fetchDatasets,
			},
		},
	}
}

type listedSet struct {
	catalog.Set
	Present bool `json:"present"`
}

func listDatasets(c *cli.Context) error {
	dir, err := dataDirFrom(c)
	if err != nil {
		return err
	}
	list := struct {
		Folder string      `json:"folder"`
		Sets   []listedSet `json:"datasets"`
	}{Folder: dir}
	table := terminal.Table{Title: "In " + dir, Header: []string{"name", "what", "students", "rows", "files"}}
	for _, set := range catalog.Sets() {
		state := "present"
		_, missing := set.Locate(dir)
		if missing != nil {
			state = "not fetched"
		}
		list.Sets = append(list.Sets, listedSet{set, missing == nil})
		table.Add(set.Name, set.About, strconv.Itoa(set.Students), strconv.Itoa(set.Rows), state)
	}
	if c.Bool("json") {
		return printJSON(c, list)
	}
	return table.Print(c.App.Writer)
}

func fetchDatasets(c *cli.Context) error {
	if err := require(c, "dataset"); err != nil {
		return err
	}
	if err := catalog.CheckMirror(c.String("mirror")); c.IsSet("mirror") && err != nil {
		return usagef("--mirror: %v", err)
	}
	var sets []catalog.Set
	for _, name := range c.StringSlice("dataset") {
		set, err := catalog.Find(name)
		if err != nil {
			return usageError{err}
		}
		sets = append(sets, set)
	}
	dir, err := dataDirFrom(c)
	for i := 0; i < len(sets) && err == nil; i++ {
		err = fetchDataset(c, sets[i], dir)
	}
	return err
}

func fetchDataset(c *cli.Context, set catalog.Set, dir string) error {
	progress := terminal.StartProgress(c.App.ErrWriter, set.Name)
	err := catalog.Fetcher{Mirror: c.String("mirror"), Progress: progress.Set, Note: progress.Println}.Fetch(c.Context, set, dir)
	progress.Stop()
	if err == nil {
		_, err = fmt.Fprintf(c.App.Writer, "%s is in %s\n  Terms: %s\n  Cite: %s\n", set.Name, filepath.Join(dir, set.Name), set.Terms, set.Citation)
	}
	return err
}
