//go:build unix

package commands

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// shell runs a command line as a user would type it, and returns its status and all that it printed.
func shell(line string) (status int, output string) {
	c := exec.Command("sh", "-c", line)
	text, _ := c.CombinedOutput() // the status tells
	return c.ProcessState.ExitCode(), string(text)
}

func mustRun(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if status, output := shell(line); status != 0 {
			t.Fatalf("%s: status %d\n%s", line, status, output)
		}
	}
}

// isRefused checks that a command fails with one line that holds the cause, and leaves every file and folder as it was.
func isRefused(t *testing.T, line, cause string) {
	t.Helper()
	_, names := shell("find . | sort")
	before := contents(t)
	status, output := shell(line)
	if _, message, _ := strings.Cut(output, "knowtrace: "); status == 0 || !strings.Contains(message, cause) || strings.Count(message, "\n") != 1 {
		t.Errorf("%s: status %d, want %q:\n%s", line, status, cause, output)
	}
	if _, after := shell("find . | sort"); after != names || !maps.Equal(before, contents(t)) {
		t.Fatalf("%s changed the files", line)
	}
}

func TestNoOutputReplacesAnInput(t *testing.T) {
	inQuickFolder(t)
	mustRun(t, "cp a.csv b.csv && cp a.csv folder/part.csv && cp a.csv far.csv && ln -s ../far.csv folder/near.csv",
		"ln -s a.csv link.html && ln b.csv hard.csv && ln -s new.csv dangling.csv && mkdir elsewhere",
		"mkdir -p sets/synthetic && echo x > sets/synthetic/naive_c5_q50_s4000_v4_train.csv && echo x > sets/synthetic/naive_c5_q50_s4000_v4_test.csv",
		`echo '{"model": "pfa"}' > best.json`)
	for line, cause := range map[string]string{
		"report --from run --out a.csv":                                     "run/run.json names",
		"report --from run --out link.html":                                 "run/run.json names",
		"params --from run/model.safetensors --out a.csv":                   "run/run.json names",
		"predict --from run --data b.csv --out a.csv":                       "run/run.json names",
		"recommend --from run --data b.csv --json --out run/run.json":       "would replace the input run/run.json",
		"trace --from run --data - --out b.csv < b.csv":                     "standard input",
		"trace --from run --data /dev/stdin --out b.csv < b.csv":            "would replace the input",
		"convert --data b.csv --out hard.csv":                               "would replace the input b.csv",
		"convert --data b.csv >> b.csv":                                     "standard output would replace",
		"convert --data a.csv --skills-file b.csv --out elsewhere/../b.csv": "would replace the input b.csv",
		"recommend --from run --data a.csv --candidates b.csv --out b.csv":  "would replace the input b.csv",
		"tune --data a.csv --config best.json --out best.json":              "would replace the input best.json",
		"convert --data folder --out folder/part.csv":                       "a file of the input folder",
		"convert --data folder --out far.csv":                               "a file of the input folder",
		"convert --data folder --out folder/all.csv":                        "would then be read as answers",
		"train --data folder --out folder/new/run":                          "would then be read as answers",
		"train --data .": "would then be read as answers",
		"compare --data folder --out folder --overwrite":                   "would then be read as answers",
		"convert --data a.csv --key b.csv --out b.csv":                     "would replace the input b.csv",
		"network --data b.csv --sample b.csv":                              "--sample would replace the input",
		"network --data a.csv --out x.csv --loadings x.csv --sample x.csv": "--out and --loadings are one file",
		"network --data a.csv --loadings new.csv --sample dangling.csv":    "--loadings and --sample are one file",
		"network --data a.csv --loadings b.csv >> b.csv":                   "--loadings and standard output are one file",
		"network --data a.csv --loadings -":                                "--loadings must name a file",

		"convert --dataset synthetic --data-dir sets --out sets/synthetic/naive_c5_q50_s4000_v4_test.csv": "would replace the input",
	} {
		isRefused(t, "knowtrace "+line, cause)
	}
	isRefused(t, "cd elsewhere && knowtrace params --from ../run --out ../a.csv", "run.json names")
	mustRun(t, "knowtrace predict --from run --data a.csv --out run/p.csv", "knowtrace predict --from run --data a.csv --out run/p.csv",
		"knowtrace network --data a.csv --out /dev/null --loadings /dev/null",
		"echo kept > log && knowtrace params --from run --out /dev/stdout >> log && grep kept log && grep difficulty log")
}

func TestANameThatPromisesAnotherFormatIsRefused(t *testing.T) {
	inQuickFolder(t)
	for _, line := range writingLines {
		words := strings.Fields(strings.ReplaceAll(line, "out/", ""))
		for i, word := range words {
			if slices.Contains([]string{"--out", "--loadings", "--sample"}, word) {
				changed := slices.Clone(words)
				changed[i+1] = "table.TEX"
				isRefused(t, "knowtrace "+strings.Join(changed, " "), "not a .tex file")
			}
		}
	}
	for _, line := range []string{
		"convert --data a.csv --out b.csv.gz", "convert --data a.csv --out b.xlsx", "convert --data a.csv --out b.tsv",
		"recommend --from run --data a.csv --json --out b.csv", "recommend --from run --data a.csv --out b.json",
		"train --data a.csv --out model.safetensors", "simulate equilibrium --out figure.png",
	} {
		isRefused(t, "knowtrace "+line, "what is written there")
	}
	mustRun(t, "knowtrace convert --data a.csv --out plain", "knowtrace train --data a.csv --model pfa --out rate0.01")
}

func TestNamesThatACommandChoosesSpareTheUsersFiles(t *testing.T) {
	inQuickFolder(t)
	for file, line := range map[string]string{
		"run/report.html":      "report --from run",
		"equilibrium.svg":      "simulate equilibrium --people 3 --items 3 --replications 3",
		"s.truth.csv":          "simulate bkt --students 5 --out s.csv",
		"t.truth-students.csv": "simulate irt --students 5 --dims 2 --out t.csv",
		"u.truth.csv":          "simulate synthetic --students 5 --out u.csv",
		"folder/bench.json":    "bench --data a.csv --case dkt:4 --repeats 1 --out folder",
	} {
		mustRun(t, "knowtrace "+line, "knowtrace "+line, "echo mine > "+file)
		isRefused(t, "knowtrace "+line, file+" would be replaced")
	}
}

func TestTrainSparesTheUsersFiles(t *testing.T) {
	inQuickFolder(t)
	const train = "knowtrace train --data a.csv --model pfa --out folder "
	for _, flag := range []string{"--resume", "--overwrite"} {
		for _, file := range []string{"model.safetensors", "run.json", "checkpoint.safetensors"} {
			mustRun(t, `echo '{"model": "mine"}' > folder/`+file)
			isRefused(t, train+flag, file+" would be replaced")
			mustRun(t, "rm folder/"+file)
		}
		mustRun(t, "cp run/model.safetensors folder")
		isRefused(t, train+flag, "model.safetensors would be replaced")
		mustRun(t, "rm folder/model.safetensors")
	}
	isRefused(t, "knowtrace train --data empty --out new/deep/run", "empty")

	mine := []string{"report.html", "thesis.20240101.partial", ".lock"}
	for _, name := range mine {
		mustRun(t, "echo mine > folder/"+name)
	}
	const leftover = "folder/checkpoint.safetensors.knowtrace-ABCDEFGH.partial"
	mustRun(t, "touch "+leftover)
	isRefused(t, train, "is not empty")
	isRefused(t, train+"--resume --correct nowhere", "nowhere")
	mustRun(t, train+"--resume", "! test -e "+leftover, train+"--overwrite")
	for _, name := range mine {
		mustRun(t, "grep -x mine folder/"+name)
	}

	mustRun(t, "rm folder/report.html", "knowtrace report --from folder", "echo my remark >> folder/report.html", train+"--overwrite", "grep 'my remark' folder/report.html")
	// Earlier builds wrote neither a seal nor a checksum.
	mustRun(t, "knowtrace report --from folder --out - | grep -v 'written by knowtrace' > folder/report.html",
		"grep -v model_sha256 folder/run.json > old && mv old folder/run.json", "knowtrace params --from folder", train+"--resume",
		train+"--overwrite", "! test -e folder/report.html")
}

func TestARecordIsNeverPairedWithAnotherModel(t *testing.T) {
	inQuickFolder(t)
	const train = "knowtrace train --data a.csv --model pfa --out "
	mustRun(t, train+"other")
	// This is what a kill between the two renames leaves.
	if err := errors.Join(os.Rename("other/model.safetensors", "run/model.safetensors"),
		os.Rename("other/run.json", filepath.Join("run", "run.json.knowtrace-ABCDEFGH.partial"))); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"report --from run", "evaluate --data a.csv --from run", "params --from run"} {
		isRefused(t, "knowtrace "+line, "is not the model that run/run.json describes")
	}
	mustRun(t, "cp run/model.safetensors alone && knowtrace params --from alone", train+"run --resume", "knowtrace report --from run", "! ls run/*.partial")
}

func TestARunOnAFolderIsReadAgainAndGuarded(t *testing.T) {
	inQuickFolder(t)
	mustRun(t, "cp a.csv folder/part.csv", "knowtrace train --data folder --model pfa --folds 3 --out parts",
		"knowtrace report --from parts --out - | grep 'held-out test answers'")
	isRefused(t, "knowtrace params --from parts --out folder/part.csv", "parts/run.json names")
	mustRun(t, "cp parts/model.safetensors run")
	isRefused(t, "knowtrace evaluate --from run/model.safetensors --data a.csv", "is not the model that")
}
