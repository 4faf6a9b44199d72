package datasets

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

// sheetOf makes a workbook of one sheet with a header and the given rows. Its parts are not compressed.
func sheetOf(t testing.TB, rows, shared string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for _, part := range [][2]string{
		{"xl/workbook.xml", `<workbook xmlns:r="r"><sheets><sheet name="Log" r:id="a"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Target="/xl/worksheets/sheet1.xml"/></Relationships>`},
		{"xl/sharedStrings.xml", `<sst><si><t>student</t></si><si><t>item</t></si><si><t>skill</t></si><si><t>correct</t></si>` + shared + `</sst>`},
		{"xl/worksheets/sheet1.xml", `<worksheet><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c><c t="s"><v>3</v></c></row>` + rows + `</sheetData></worksheet>`},
	} {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: part[0]})
		check(t, err)
		_, err = io.WriteString(w, part[1])
		check(t, err)
	}
	check(t, archive.Close())
	return out.String()
}

const sheetRow = `<row><c><v>7</v></c><c><v>12345</v></c><c/><c><v>1</v></c></row>`

func TestCellsOfAWorkbook(t *testing.T) {
	checkReads(t, []readCase{
		{name: "numbers and errors", want: "7: 1.1+ 0.00001[1.10]-", text: sheetOf(t,
			`<row r="2"><c r="A2"><v>7</v></c><c r="B2"><v>1.1000000000000001</v></c><c r="C2" t="e"><f>X()</f><v>#GETTING_DATA</v></c><c r="D2"><v>0.99999999999999989</v></c></row>`+
				`<row r="5"><c r="A5"><v>7</v></c><c r="B5"><v>1.0000000000000001E-5</v></c><c r="C5" t="inlineStr"><is><t>1.10</t></is></c><c r="D5" t="b"><v>0</v></c></row>`, "")},
		{name: "rich text", want: "Ann Lee: 1+", text: sheetOf(t, `<row><c t="s"><v>4</v></c><c><v>1</v></c><c r="D2"><v>1</v></c></row>`,
			`<si><r><rPr><b/></rPr><t>Ann</t></r><r><t> Lee_x000D_</t></r><rPh><t>an</t></rPh></si>`)},
		{name: "a formula without its value", want: "7: 1+", note: "without their values",
			text: sheetOf(t, `<row><c><v>7</v></c><c><v>1</v></c><c><f>X()</f><v/></c><c><v>1</v></c></row>`, "")},
	})
}

func TestABrokenWorkbookIsRefused(t *testing.T) {
	for want, text := range map[string]string{
		"row 3: the xlsx workbook is damaged or cut short: XML syntax": sheetOf(t, sheetRow+strings.Replace(sheetRow, "7", "7\v", 1)+sheetRow, ""),
		"row 3: the xlsx workbook is damaged":                          sheetOf(t, sheetRow+`<row><c><v>7`, ""),
		"the text of cell A3 is missing":                               sheetOf(t, sheetRow+`<row><c r="A3" t="s"><v>9</v></c></row>`, ""),
		"sharedstrings.xml: XML syntax":                                sheetOf(t, sheetRow, "<si><t>a & b</t></si>"),
		"checksum":                                                     strings.Replace(sheetOf(t, sheetRow, ""), "12345", "12346", 1),
	} {
		if _, _, err := Read(t.Context(), []string{writeFile(t, "data.xlsx", text)}, ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestNoFormatWithAnEndIsReadCutShort(t *testing.T) {
	var text, list strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, "s%d,%d,x,1\n", i*i, i)
		fmt.Fprintf(&list, `,{"student":%d,"item":1,"correct":1}`, i)
	}
	path := writeFile(t, "data", "")
	for name, whole := range map[string]string{
		"gzip": gzipped(t, plain+text.String()), "zstd": zstdPacked(t, plain+text.String()), "Parquet": parquetFile(t),
		"xlsx": sheetOf(t, sheetRow, ""), "JSON": "[" + list.String()[1:] + "]",
	} {
		for length := len(whole); length > 0; length -= 1 + (len(whole)-length)/8 {
			check(t, os.WriteFile(path, []byte(whole[:length]), 0o666))
			if _, _, err := Read(t.Context(), []string{path}, ReadOptions{}); (err == nil) != (length == len(whole)) {
				t.Errorf("%s: %d of %d bytes gave the error %v", name, length, len(whole), err)
			}
		}
	}
}
