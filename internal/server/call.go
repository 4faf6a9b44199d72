// Package server answers live calls about students, over HTTP or over a pipe. It keeps nothing between calls:
// a request brings a student's state, and the reply has the next one.
package server

import "github.com/go-json-experiment/json/jsontext"

// Request is one call about one student. The tags of these types make the OpenAPI document.
type Request struct {
	Student   jsontext.Value `json:"student,omitzero" doc:"Comes back in the reply, and has no other effect."`
	State     State          `json:"state,omitzero" doc:"From the last reply for this student, or from the states command. Leave it out for a new student."`
	Answers   []Answer       `json:"answers,omitzero" doc:"Those that the state has yet to see. They are observed first, in order of time."`
	Ask       []Question     `json:"ask,omitzero" doc:"Each is predicted as if it were asked next."`
	Mastery   bool           `json:"mastery,omitzero" doc:"Read the skills that the student has met, or every skill before the first answer."`
	AllSkills bool           `json:"all_skills,omitzero" doc:"Read every skill that the model knows."`
	Recommend int            `json:"recommend,omitzero" minimum:"0" doc:"How many items to recommend."`
	Rules     *Rules         `json:"rules,omitzero" doc:"How to choose them."`
	At        Time           `json:"at,omitzero" doc:"The time of mastery, of advice, and of questions without one. By default, that of the last answer."`
}

// Question is what a student is asked.
type Question struct {
	Item    ID      `json:"item,omitzero"`
	Skills  IDs     `json:"skills,omitzero" doc:"By default, those that the item had in training."`
	Time    Time    `json:"time,omitzero" doc:"An answer without one was given now, and a question is asked as of at."`
	Untimed bool    `json:"untimed,omitzero" doc:"The time is not known, as in a row with a blank time."`
	Bundle  ID      `json:"bundle,omitzero" doc:"Shared by questions in a row that are all answered before any feedback. It may span calls."`
	Before  Columns `json:"before,omitzero" doc:"The side columns that are known before, and the facts of a new item."`
}

// Answer is a question with its outcome.
type Answer struct {
	Question
	Correct Correct `json:"correct"`
	After   Columns `json:"after,omitzero" doc:"The side columns that are known after."`
}

// Rules are the flags of the recommend command.
type Rules struct {
	Policy     string      `json:"policy,omitzero" enum:"tutor,target,gain,information"`
	Target     *float64    `json:"target,omitzero" exclusiveMinimum:"0" exclusiveMaximum:"1" doc:"The chance of a right answer to aim for."`
	Candidates []Candidate `json:"candidates,omitzero" doc:"Choose among these items."`
	Skills     IDs         `json:"skills,omitzero" doc:"Choose among the items of these skills."`
	Repeats    bool        `json:"repeats,omitzero" doc:"Let answered items compete. Otherwise they come after all others."`
}

// Item describes a candidate that training never saw.
type Item struct {
	Item   ID      `json:"item"`
	Skills IDs     `json:"skills,omitzero"`
	Before Columns `json:"before,omitzero" doc:"Its facts."`
}

// Reply answers a Request. In a batch, that to a refused one has only Student and Error.
type Reply struct {
	Student     jsontext.Value     `json:"student,omitzero"`
	Model       string             `json:"model,omitzero" doc:"The checksum of the model."`
	Predictions []Prediction       `json:"predictions,omitzero" doc:"One for each of ask, in that order."`
	Mastery     map[string]float64 `json:"mastery,omitzero" doc:"By skill."`
	Next        []Advice           `json:"next,omitzero" doc:"The best first."`
	Notes       []string           `json:"notes,omitzero" doc:"What the model had to do without."`
	Error       *Problem           `json:"error,omitzero" doc:"In a batch, why this student's request was refused."`
	State       []byte             `json:"state,omitzero" doc:"Store it, and send it with the student's next call."`
}

// Prediction is what the model says of a question.
type Prediction struct {
	Probability float64  `json:"probability" doc:"Of a right answer."`
	Unseen      bool     `json:"unseen" doc:"Training never saw the item, or one of the skills."`
	Incomplete  bool     `json:"incomplete,omitzero" doc:"The model did without a side column or an item fact."`
	Ability     *float32 `json:"ability,omitzero" doc:"If the model has one."`
	Difficulty  *float32 `json:"difficulty,omitzero" doc:"If the model has one."`
}

// Advice is a row of the recommend command.
type Advice struct {
	Item        string   `json:"item"`
	Skills      []string `json:"skills"`
	Probability float64  `json:"probability"`
	Score       float64  `json:"score"`
	Reason      string   `json:"reason"`
}

// Batch is a call about many students.
type Batch struct {
	Students []Request `json:"students"`
}

// BatchReply has a reply for each request of a Batch, in that order.
type BatchReply struct {
	Model    string  `json:"model"`
	Students []Reply `json:"students"`
}
