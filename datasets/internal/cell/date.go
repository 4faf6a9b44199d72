package cell

import (
	"slices"
	"strings"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// date is a day, counted from 1970, under both readings of 01/02/2024. Most spellings give the same day twice.
type date struct {
	monthFirst, dayFirst int32
	text                 string
}

// noDay stands for a reading that gives no date.
const noDay = int32(-1 << 31)

var plainDates = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2.1.06", "2006年1月2日",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "2 Jan 06", "2/Jan/2006", "Jan 2 2006", "January 2 2006",
}

// parseDate is slow, so Times keeps its results.
func parseDate(text string) (date, bool) {
	words := strings.Fields(strings.NewReplacer(",", " ", ". ", " ", " at ", " ").Replace(text + " "))
	if len(words) > 1 && dayOf(words[0], "Mon", "Monday") != noDay {
		words = words[1:]
	}
	text = strings.Join(inEnglish(words), " ")
	if day := dayOf(text, plainDates...); day != noDay {
		return date{monthFirst: day, dayFirst: day}, true
	}
	if len(text) > 5 && text[len(text)-5] == '-' { // 24-10-16 may also start with the year
		text = strings.ReplaceAll(text, "-", "/")
	}
	d := date{monthFirst: dayOf(text, "1/2/2006", "1/2/06"), dayFirst: dayOf(text, "2/1/2006", "2/1/06")}
	return d, d.monthFirst != noDay || d.dayFirst != noDay
}

// monthNames are those of German, Spanish, French, Italian, Portuguese and Dutch, in which Moodle writes its dates too.
var monthNames = [12]string{
	"januar jänner enero janvier gennaio janeiro januari", "februar febrero février febbraio fevereiro februari",
	"märz marzo mars março maart", "abril avril aprile", "mai mayo maggio maio mei", "juni junio juin giugno junho",
	"juli julio juillet luglio julho", "agosto août augustus", "septiembre septembre settembre setembro",
	"oktober octubre octobre ottobre outubro", "noviembre novembre novembro", "dezember diciembre décembre dicembre dezembro",
}

// inEnglish translates the words of a date like "martes 2 de marzo de 2021", and drops its weekday.
func inEnglish(words []string) []string {
	words = slices.DeleteFunc(words, func(word string) bool { return word == "de" })
	if len(words) != 3 && (len(words) != 4 || strings.ContainsAny(words[0], "0123456789")) {
		return words
	}
	day, name, year := words[len(words)-3], strings.ToLower(words[len(words)-2]), words[len(words)-1]
	if month := slices.IndexFunc(monthNames[:], func(names string) bool { return slices.Contains(strings.Fields(names), name) }); month >= 0 {
		name = time.Month(month + 1).String()
	}
	if dayOf(name, "January") == noDay {
		return words
	}
	return []string{day, name, year}
}

func dayOf(text string, layouts ...string) int32 {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return int32(t.Unix() / secondsPerDay)
		}
	}
	return noDay
}

// cutClock separates the date from the time of day, if there is one.
func cutClock(text string) (date, clock string) {
	if len(text) > 13 && text[13] == ':' && text[4] == '-' && text[7] == '-' && (text[10] == 'T' || text[10] == ' ') {
		return text[:10], text[11:]
	}
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		return text, ""
	}
	hour := colon
	for hour > 0 && text[hour-1]-'0' <= 9 {
		hour--
	}
	end := hour
	for end > 0 && (text[end-1] == ' ' || text[end-1] == 'T') {
		end--
	}
	return text[:end], text[hour:]
}

// IsClock reports whether text is a time of day without a date.
func IsClock(text string) bool {
	date, clock := cutClock(text)
	_, ok := parseClock(clock)
	return date == "" && clock != "" && ok
}

// parseClock reads 13:05, 1:05:09.25 PM or 13:05:09+02:00 as seconds from midnight UTC.
func parseClock(text string) (seconds float64, ok bool) {
	if text == "" {
		return 0, true
	}
	hour, text, ok := twoDigits(text)
	minute, second, hasMinute := 0, 0, false
	if text != "" && text[0] == ':' {
		minute, text, hasMinute = twoDigits(text[1:])
	}
	if hasMinute && text != "" && text[0] == ':' {
		second, text, hasMinute = twoDigits(text[1:])
	}
	if !ok || !hasMinute || hour > 24 || minute > 59 || second > 60 {
		return 0, false
	}
	if text != "" && (text[0] == '.' || text[0] == ',') {
		scale := 1.0
		for text = text[1:]; text != "" && text[0]-'0' <= 9; text = text[1:] {
			scale /= 10
			seconds += scale * float64(text[0]-'0')
		}
	}
	offset := 0
	if text != "" && text != "Z" {
		hour, text = applyHalfDay(hour, strings.TrimSpace(text))
		offset, ok = parseZone(text)
	}
	return seconds + float64(hour*3600+minute*60+second-offset), ok
}

// twoDigits takes one or two digits off the text.
func twoDigits(text string) (n int, rest string, ok bool) {
	if text == "" || text[0]-'0' > 9 {
		return 0, text, false
	}
	if len(text) > 1 && text[1]-'0' <= 9 {
		return int(text[0]-'0')*10 + int(text[1]-'0'), text[2:], true
	}
	return int(text[0] - '0'), text[1:], true
}

func applyHalfDay(hour int, text string) (int, string) {
	for i, half := range []string{"am", "pm", "a.m.", "p.m."} {
		if len(text) >= len(half) && strings.EqualFold(text[:len(half)], half) && hour <= 12 {
			return hour%12 + 12*(i%2), strings.TrimSpace(text[len(half):])
		}
	}
	return hour, text
}

// zoneHours gives the names of zones their hours from UTC. Those with several meanings, such as CST and IST, are left out.
var zoneHours = map[string]int{
	"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
	"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3,
	"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

// parseZone reads an offset from UTC, or the name of a zone.
func parseZone(text string) (seconds int, ok bool) {
	if hours, isNamed := zoneHours[text]; isNamed {
		return hours * 3600, true
	}
	text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(text, "UTC"), "GMT"), " UTC")
	if text == "" || text == "Z" || text == "z" {
		return 0, true
	}
	hours, rest, ok := twoDigits(text[1:])
	minutes, rest, _ := twoDigits(strings.TrimPrefix(rest, ":"))
	if seconds = hours*3600 + minutes*60; text[0] == '-' {
		seconds = -seconds
	}
	return seconds, ok && rest == "" && hours < 24 && minutes < 60 && (text[0] == '+' || text[0] == '-')
}
