package layout

import (
	"slices"
	"strings"
	"unicode"
)

// key is a column name without case, spaces and punctuation: User ID, user_id and userId are one.
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// stem is a name without its digits, which q1 and q2 share.
func stem(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, name)
}

// words is keys with spaces between them.
type words string

func (w words) all() []string       { return strings.Fields(string(w)) }
func (w words) has(key string) bool { return slices.Contains(w.all(), key) }

// within reports whether one of the words is part of a key.
func (w words) within(key string) bool {
	return slices.ContainsFunc(w.all(), func(word string) bool { return strings.Contains(key, word) })
}

// plainNames are the names of each role in any table.
var plainNames = map[Role]words{
	Student: "student studentid studentname studentnumber anonstudentid itestid stuid user userid username uid learner learnerid pupil pupilid " +
		"person personid participant participantid examinee examineeid respondent respondentid",
	Item: "item itemid itemname question questionid qid problem problemid problemname exercise exerciseid exerid",
	Skill: "skill skills skillid skillids skillname skillnames kc kcs kcid kcdefault knowledgecomponent knowledgecomponents knowledgecode " +
		"concept concepts conceptid conceptids",
	Correct: "correct iscorrect correctness outcome answeredcorrectly wascorrect isright firstattemptcorrect",
	Time:    "time timestamp datetime date ts starttime starttimestamp answeredat answertime dateanswered submittedat eventtime timedone",
	Order:   "order orderid sequencenumber tieorder",
	Event:   "orderid eventid",
	Bundle:  "taskcontainerid solvingid",
}

// vagueNames serve where a table has no plain name for the role, and the column's values fit it.
var vagueNames = map[Role]words{
	Student: "id name email emailaddress subject subjectid sid",
	Item:    "task taskid activity activityid contentid step stepname",
	Skill:   "tag tags topic topics topicid",
	Correct: scoreNames + " " + choiceNames,
	Time:    "createdat endtime completedat finishedat",
	Order:   "step stepnumber seq sequence ordinal trial trialnumber",
}

// goalNames are the skill only where no other name is.
const goalNames words = "objective objectiveid learningobjective learningobjectiveid standard standardid competency competencyid"

// placeNames may count the answers of one sitting, and so break ties in time.
const placeNames words = "problemnumber position itemposition questionposition"

var itemNames = plainNames[Item] + " " + vagueNames[Item] + " id"

// The names of the columns that an outcome may come from.
const (
	scoreNames  words = "score result grade label right success points mark"
	choiceNames words = "answer response resp useranswer studentanswer studentresponse userresponse givenanswer answergiven answervalue " +
		"choice chosen chosenanswer chosenoption option selected selectedanswer selectedoption"
	keyNames words = "key answerkey correctanswer correctanswers rightanswer correctoption correctresponse correctchoice solution"
	// looseKeyNames hold the right option only in a file of keys.
	looseKeyNames words = "answer correct option right response"
	maximumNames  words = "maxscore maximumscore scoremax maxpoints maximumpoints pointsmax possiblepoints pointspossible " +
		"maxmark maxmarks maxgrade maximum outof fullscore"
	// pointsNames, joined to a question's name, head its marks.
	pointsNames words = "score points point marks mark earnedpoints correct punkte punktzahl puntos puntuación pontos pontuação punti punteggio punten poäng poeng pisteet punkty баллы 点数 分数 점수"
	// totalWords are parts of the names of a matrix's sums.
	totalWords words = "total sum score correct right wrong percent points mark grade"
)

// soundsLikeScore knows names like "Auto Score" and "points earned".
func soundsLikeScore(key string) bool {
	return words("score points marks correct").within(key) && !keyNames.has(key) &&
		!words("max possible total manual sum mean avg average incorrect count num").within(key)
}

// durationWords are parts of the names of columns that say how long something took.
const durationWords words = "duration elapsed taken spent latency answertime responsetime reactiontime timeontask"

// mayBeDuration reports a name that does not say that its times are moments. Some programs call the seconds taken a timestamp.
func mayBeDuration(key string) bool {
	return durationWords.within(key) || words("t ts timestamp timestamps rt ms sec secs seconds").has(key) ||
		strings.Contains(key, "time") && !words("stamp start end date event done submit step").within(key)
}

// What tells whether a table without a known student is one learner's.
const (
	personWords words = "student user learner pupil person player participant child kid member account login name mail who"
	// answerDetails are parts of the names of columns that describe an answer, and so name no student.
	answerDetails words = "answer response option choice correct score points hint attempt time date solving bundle session " +
		"type mode source platform device difficulty level part question item problem skill topic tag lesson unit rating"
	// fileWords make up the names of files that are named for what they hold.
	fileWords words = "data dataset answer answers log logs export result results response responses interactions events table sheet book " +
		"train training test valid validation dev all full raw clean sample file input class quiz exam chunk shard batch"
)

// The columns of a quiz's export.
const (
	takerNames   words = "emailaddress email emailadresse adressedecourriel direccióndecorreo idnumber username" // best first
	attemptTimes words = "startedon started starttime timestamp submitted completiontime"
	nobodyWords  words = "anonymous anonym anonyme anónimo anônimo anonimo anoniem"
)

// notItems are the columns of a matrix that may hold 0 and 1 without being items.
const notItems words = "gender sex female male group grp class cohort age school form booklet fold weight " +
	"total totalscore sum sumscore rawscore score grade mean average percent percentage"

const (
	frequencyNames words = "freq frequency count n"
	indexNames     words = "index row x unnamed0 indexlevel0" // as R and pandas save row numbers
	summaryWords   words = "total totals grandtotal sum average overallaverage groupaverage mean"
)

// skillsFileNames are the names of the skill column in a file of items, best first: an id before a name.
const skillsFileNames words = "skillid skillids skill skills kc kcs conceptid concept concepts knowledgecode subjectid tags skillname"
