package cell

import "strings"

// Missing reports whether text holds no number, outcome or time. It takes more than NoValue, since none of those can be a name.
func Missing(text string) bool {
	return NoValue(text) || len(text) <= len("<NA>") && isMissingWord(text)
}

func isMissingWord(text string) bool {
	switch strings.ToLower(text) {
	case "", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", `\n`:
		return true
	}
	return false
}

// NoValue reports whether text is, to the letter, what a program writes for a missing value. Na, Nan and Null are names.
func NoValue(text string) bool { return text != "" && startsNoValue[text[0]] && isNoValue(text) }

// StartsValue reports whether the first letter of text shows it to be neither empty nor NoValue.
func StartsValue(text string) bool { return text != "" && !startsNoValue[text[0]] }

var startsNoValue = [256]bool{'N': true, 'n': true, '<': true, '(': true, '\\': true, '.': true, '#': true, 'E': true}

func isNoValue(text string) bool {
	switch text {
	case "NA", "<NA>", "NaN", "nan", "NaT", "None", // R and Python
		"NULL", "null", "(null)", `\N`, // databases
		".",          // SAS and Stata
		"N/A", "n/a", // people
		"#N/A", "#NA", "#NV", "#N/D", "#N/B", "#Н/Д", "#SAKNAS!", "#I/T": // a spreadsheet's failed lookup, in its user's language
		return true
	}
	return isSpreadsheetError(text)
}

// isSpreadsheetError knows #REF!, #DIV/0!, #NAME? and their translations by their form, and LibreOffice's Err:502.
func isSpreadsheetError(text string) bool {
	if code, isCode := strings.CutPrefix(text, "Err:"); isCode {
		return len(code) == 3 && allDigits(code)
	}
	last := text[len(text)-1]
	return text[0] == '#' && (last == '!' || last == '?') && !strings.Contains(text, " ") &&
		text == strings.ToUpper(text) && text != strings.ToLower(text)
}
