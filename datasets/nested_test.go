package datasets

import (
	"strings"
	"testing"
)

func TestNestedJSON(t *testing.T) {
	const want, untagged = "a: p[1|2]+ q[3]-; b: p[1|2]-", "a: p+ q-; b: p-"
	const logA, logB = `[{"item":"p","skills":[1,2],"correct":1},{"item":"q","skills":[3],"correct":0}]`, `[{"item":"p","skills":[1,2],"correct":0}]`
	lines := func(records ...string) string { return strings.Join(records, "\n") }
	checkReads(t, []readCase{
		{name: "lists in step", want: want, text: lines(
			`{"student":"a","item":["p","q"],"skill":[[1,2],[3]],"correct":[1,0],"badges":["x"]}`, `{"correct":[0],"skill":[[1,2]],"student":"b","item":["p"],"badges":[]}`)},
		{name: "lists in the plural", want: untagged, text: lines(
			`{"user_id":"a","score":0.5,"question_ids":["p","q"],"responses":[1,0]}`, `{"user_id":"b","score":0,"question_ids":["p"],"responses":[0]}`)},
		{name: "lists with times", want: "a: q- p+", text: `{"student":"a","history":{"items":["p","q"],"scores":[1,0],"timestamps":[1700000009,1700000001]}}`},
		{name: "pyKT's lists", want: "a: p[1|2]+", text: `{"uid":"a","questions":["p","-1"],"concepts":["1_2","-1"],"responses":[1,-1]}`, leftOut: map[Reason]int{"padding": 1}},
		{name: "records", want: want, text: `[{"student":"a","log":` + logA + `},{"log":` + logB + `,"student":"b"},{"student":"c","log":[]}]`},
		{name: "records and a total", want: want, text: lines(`{"id":"a","correct":1,"log":`+logA+`}`, `{"id":"b","correct":0,"log":`+logB+`}`)},
		{name: "an indented wrapper", want: want, text: "{\n  \"version\": 2,\n  \"students\": [{\"id\":\"a\",\"log\":" + logA + "},\n{\"id\":\"b\",\"log\":" + logB + "}]\n}\n"},
		{name: "sessions", want: untagged, text: lines(
			`{"student":"a","sessions":[{"answers":[{"item":"p","score":1}]},{"answers":[{"item":"q","score":0}]}]}`, `{"student":"b","sessions":[{"answers":[{"item":"p","score":0}]}]}`)},
		{name: "records for each item", want: "a: p+ q-; b: p-", text: lines(
			`{"item":"p","answers":[{"student":"a","correct":1},{"student":"b","correct":0}]}`, `{"item":"q","answers":[{"student":"a","correct":0}]}`)},
		{name: "keyed by student", want: want, text: `{"a":` + logA + `,"b":` + logB + `}`},
		{name: "keyed by item", want: untagged, text: lines(`{"student":"a","answers":{"p":1,"q":0}}`, `{"student":"b","answers":{"p":0}}`)},
		{name: "records keyed by item", want: untagged, text: lines(`{"student":"a","work":{"p":{"correct":1},"q":{"correct":0}}}`, `{"student":"b","work":{"p":{"correct":0}}}`)},
		{name: "keyed by both", want: untagged, text: `{"a":{"p":1,"q":0},"b":{"p":0}}`},
		{name: "pandas' columns", want: untagged, text: `{"student":{"0":"a","1":"a","2":"b"},"item":{"0":"p","1":"q","2":"p"},"correct":{"0":1,"1":0,"2":0}}`},
		{name: "whole columns", want: untagged, text: `{"student":["a","a","b"],"item":["p","q","p"],"correct":[1,0,0]}`},
		{name: "objects", want: "a: p[1|2]+", text: `{"user":{"id":"a","name":"Ann"},"item":{"$oid":"p"},"result":{"correct":true},"skills":[{"weight":0.5,"id":1,"name":"x"},{"id":2}]}`},
		{name: "weights of skills", want: "a: p[x|z]+", text: `{"student":"a","item":"p","correct":1,"skills":{"x":0.5,"y":0,"z":1}}`},
		{name: "a member by choice", want: "a: p[1]+", options: columns("skill", "skills.k"), text: `{"student":"a","item":"p","correct":1,"skills":[{"k":1,"w":2}]}`},
		{name: "options are no answers", want: "a: p-", text: `{"student":"a","item":"p","correct":false,"options":[{"correct":true},{"correct":false}]}`},
		{name: "chosen names", want: "a: p+ q-", options: columns("student", "who", "item", "log.what", "correct", "ok"),
			text: `{"who":"a","log":[{"what":"p","ok":1},{"what":"q","ok":0}]}`},
	})
	for text, want := range map[string]string{
		lines(`{"student":"a","item":["p"],"correct":[1]}`, `{"student":"b","item":["p"],"correct":[1,0]}`): `line 2: "item" has 1 entries, but "correct" has 2`,
		`{"student":"a","item":"p","correct":1,"skills":[{"k":1,"w":2}]}`:                                   `as in --skill "skills.k"`,
		`{"student":"a","item":"p","result":{"good":true,"late":false}}`:                                    "--correct",
		`[{"student":"a","log":` + logA + `}`:                                                               "record 2: the file does not end with the end of its JSON list",
		`[{"student":"a","log":` + logA + `},{"student":"b"`:                                                "record 2: it is not a whole JSON object",
		`[{"student":"a","log":` + logA + `}][{"student":"b"}]`:                                             "record 2: it is not a whole JSON object",
		"{\n\"student\":\"a\",\"log\":" + logA[:len(logA)-1] + "\n":                                         "record 1: it is not a whole JSON object",
	} {
		if _, _, err := Read(t.Context(), []string{writeFile(t, "data.json", text)}, ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q", text, err, want)
		}
	}
}

func TestNestedParquet(t *testing.T) {
	type skill struct {
		Weight float64 `parquet:"weight"`
		ID     int     `parquet:"id"`
	}
	type answer struct {
		Item    string  `parquet:"item"`
		Skills  []skill `parquet:"skills,list"`
		Correct *bool   `parquet:"correct"`
	}
	type records struct {
		Student string   `parquet:"student"`
		Log     []answer `parquet:"log,list"`
	}
	type lists struct {
		Student string    `parquet:"student"`
		Items   []string  `parquet:"items,list"`
		Skills  [][]int32 `parquet:"skills,list"`
		Correct []int32   `parquet:"correct"`
	}
	type keyed struct {
		Student string           `parquet:"student"`
		Answers map[string]int32 `parquet:"answers"`
	}
	type clocked struct {
		Student string `parquet:"student"`
		Item    string `parquet:"item"`
		Correct bool   `parquet:"correct"`
		Date    int32  `parquet:"date,date"`
		Time    int32  `parquet:"time,time(millisecond)"`
	}
	checkReads(t, []readCase{
		{name: "records", want: `a: "p"[1|2]+ q-; c: q[3]+`, leftOut: map[Reason]int{"blank outcome": 1}, text: parquetOf(t,
			records{"a", []answer{{`"p"`, []skill{{0.5, 1}, {0.5, 2}}, new(true)}, {"q", nil, new(false)}, {"r", nil, nil}}},
			records{"b", nil}, records{"c", []answer{{"q", []skill{{1, 3}}, new(true)}}})},
		{name: "lists", want: "a: p[1|2]+ q-", text: parquetOf(t, lists{"a", []string{"p", "q"}, [][]int32{{1, 2}, {}}, []int32{1, 0}})},
		{name: "a map", want: "a: p+; b: q-", text: parquetOf(t, keyed{"a", map[string]int32{"p": 1}}, keyed{"b", map[string]int32{"q": 0}})},
	})
	log := readText(t, parquetOf(t, clocked{"a", "p", true, 19753, 13 * 3600_000}, clocked{"a", "q", false, 19753, 12 * 3600_000}))
	if describe(log) != "a: q- p+" || log.Time[0] != Seconds(noon) {
		t.Errorf("a date and a time of day gave %s at %v", describe(log), log.Time)
	}
}
