package layout

import (
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// export is a family of files, known by some of its columns.
type export struct {
	name      string
	signature words
	asked     words // the signature of its questions, where they could not be read by plain names
	// columns names each role's column: the first that the file has. Other roles go by plain names.
	columns map[Role]words

	// before and after name the side columns that are taken unasked. All hold numbers.
	before, after []string

	step      words  // completes the item's id
	end       words  // says when a step was finished, which may be after later steps began
	attempt   words  // counts the attempts at a step
	lecture   words  // is true for a lecture
	mask      words  // is -1 for an answer that an earlier row had
	repeat    words  // is true for an entry that adds a skill to the answer before it
	session   words  // counts the visits to a skill, within each of which the order starts again
	original  words  // is 0 for a scaffolding question
	missing   string // the outcome that means no answer
	caution   string // what a user should know of its rows
	unordered bool   // without times, its rows are in no order
	kcModels  bool   // skills are in KC (...) columns
	lists     bool   // a row holds a student's answers as lists
	timeUnit  cell.Unit
	splitter  cell.Splitter
}

var exports = []export{
	{
		name: "ASSISTments 2012-2013", signature: "problemlogid userid correct", asked: "userid problemid skillid skill", original: "original", after: assistmentsEffort, splitter: cell.SplitNumbers,
		columns: map[Role]words{Student: "userid", Item: "problemid", Skill: "skillid skill", Correct: "correct",
			Time: "starttime endtime", Order: "problemlogid", Event: "problemlogid"},
	},
	{
		name: "ASSISTments 2009-2010 or pyBKT", signature: "orderid userid correct", asked: "userid problemid skillid skillname", original: "original", missing: "-1", splitter: cell.SplitNumbers,
		after:   assistmentsEffort,
		columns: map[Role]words{Student: "userid", Item: "problemid", Skill: "skillid listskillids skillname listskills", Correct: "correct"},
	},
	{
		name: "ASSISTments 2015", signature: "userid logid sequenceid correct", asked: "userid logid sequenceid",
		columns: map[Role]words{Student: "userid", Skill: "sequenceid", Correct: "correct", Order: "logid"},
	},
	{
		name: "ASSISTments 2017", signature: "actionnum skill problemid starttime correct",
		after:   []string{"timeTaken", "hintCount", "attemptCount"},
		caution: "it has a row for each action, hints and further attempts included, and all are read as answers: scores on it are not those of first attempts",
		columns: map[Role]words{Student: "studentid itestid", Item: "problemid", Skill: "skill", Correct: "correct", Time: "starttime", Order: "actionnum"},
	},
	{
		name: "DataShop transactions", signature: "anonstudentid outcome attemptatstep", step: "stepname", attempt: "attemptatstep", kcModels: true,
		columns: map[Role]words{Student: "anonstudentid", Item: "problemname", Correct: "outcome", Time: "time"},
	},
	{
		name: "DataShop steps", signature: "anonstudentid firstattempt", asked: "anonstudentid problemname", step: "stepname", kcModels: true, after: stepEffort, end: "stependtime",
		columns: map[Role]words{Student: "anonstudentid", Item: "problemname", Correct: "firstattempt", Time: stepTimes},
	},
	{
		name: "KDD Cup 2010", signature: "anonstudentid correctfirstattempt", missing: "-1", step: "stepname", kcModels: true, after: stepEffort, end: "stependtime",
		columns: map[Role]words{Student: "anonstudentid", Item: "problemname", Correct: "correctfirstattempt", Time: stepTimes},
	},
	{
		// Its times run from each student's first event. The prior columns describe the bundle before, and so are known when this one is asked.
		name: "Riiid", signature: "userid contentid answeredcorrectly", asked: "userid contentid contenttypeid", lecture: "contenttypeid", timeUnit: cell.Milliseconds,
		splitter: cell.SplitNumbers, before: []string{"prior_question_elapsed_time", "prior_question_had_explanation"},
		columns: map[Role]words{Student: "userid", Item: "contentid", Skill: "tags", Correct: "answeredcorrectly", Time: "timestamp"},
	},
	{name: "Eedi", signature: "questionid userid iscorrect", asked: "questionid userid subjectid", unordered: true, columns: map[Role]words{Skill: "subjectid"}},
	{
		name: "Junyi Academy", signature: "uuid upid ucid iscorrect", asked: "uuid upid", session: "exerciseproblemrepeatsession",
		after:   []string{"total_sec_taken", "used_hint_cnt", "total_attempt_cnt"},
		columns: map[Role]words{Student: "uuid", Item: "upid", Skill: "ucid", Correct: "iscorrect", Time: "timestamptw", Order: "problemnumber"},
	},
	{name: "Gervet et al.", signature: "userid itemid timestamp correct skillid"},
	{
		name: "pyKT lists", signature: "uid responses", lists: true, mask: "selectmasks", repeat: "isrepeat", splitter: cell.SplitAt("_"),
		after:   []string{"usetimes"},
		columns: map[Role]words{Student: "uid", Item: "questions", Skill: "concepts", Correct: "responses", Time: "timestamps"},
	},
	{name: "Blackboard", signature: "questionid possiblepoints autoscore", columns: map[Role]words{Student: "username", Item: "questionid", Correct: "autoscore"}},
	{name: "py-irt", signature: "subjectid item response"},
	{name: "EdNet", signature: "solvingid questionid elapsedtime", after: []string{"elapsed_time"}},
}

var (
	assistmentsEffort = []string{"ms_first_response", "hint_count", "attempt_count"}
	stepEffort        = []string{"Step Duration (sec)", "Hints", "Incorrects"}
)

const stepTimes words = "firsttransactiontime stepstarttime stependtime"

func (h header) export() export {
	for _, e := range exports {
		if h.hasAll(e.signature) {
			return e
		}
	}
	return export{}
}

func (h header) hasAll(keys words) bool {
	return !slices.ContainsFunc(keys.all(), func(key string) bool { return !slices.Contains(h.keys, key) })
}

// kcModel returns the first column of the model that DataShop calls Default, or else of the first that
// somebody made, and the number of models.
func (h header) kcModel() (column, models int) {
	var columns []int
	for column, key := range h.keys {
		if strings.HasPrefix(key, "kc") && !strings.HasPrefix(key, "kccategory") {
			columns = append(columns, column)
		}
	}
	if columns = h.withoutRepeats(columns); columns == nil {
		return absent, 0
	}
	rank := func(column int) int {
		switch h.keys[column] {
		case "kcdefault":
			return 0
		case "kcsinglekc", "kcuniquestep":
			return 2
		}
		return 1
	}
	return slices.MinFunc(columns, func(a, b int) int { return rank(a) - rank(b) }), len(columns)
}

// useExport finds the columns that only a known export has.
func (t *table) useExport() {
	e := t.export
	t.attempt, t.lecture, t.mask, t.original = t.first(e.attempt), t.first(e.lecture), t.first(e.mask), t.first(e.original)
	if t.repeat = t.first(e.repeat); t.repeat != absent && t.options.Columns[Event] == "" {
		t.HasEvents, t.Sources[Event] = true, t.names[t.repeat]
	} else {
		t.repeat = absent
	}
	if t.session = absent; e.session != "" && t.order != absent && !t.options.names(Order) {
		t.session, t.OrderRestarts = t.first(e.session), true
	}
	if t.sampleName = absent; t.first("anonstudentid") != absent && !t.options.KeepCopies {
		t.sampleName = t.first("sample samplename")
		t.identity = slices.Concat([]int{t.student, t.first("problemname"), t.first("stepname"), t.first(stepTimes + " time")}, t.item)
		if t.first(stepTimes+" time") == absent {
			t.identity = append(t.identity, t.first("problemhierarchy"), t.first("problemview"))
		}
	}
	if e.caution != "" {
		t.remark("%s", e.caution)
	}
}
