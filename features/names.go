package features

// Feature is one number about a question, or about the answers before it. docs/models.md defines each.
type Feature int

// The features, in the order in which they are stored. Stored weights depend on that order.
const (
	// Of the question's difficulty.
	QuestionEasiness Feature = iota
	ItemEasiness
	ExpectedScore
	ItemShareRight

	// Of the place where the item comes. These say nothing of its own effect.
	SkillEasiness
	ItemCertainty
	ItemEvidence
	ItemCompany
	ItemOutcomeBefore
	ItemCoupling
	ItemPlaceInRun
	ItemRunGoesOn
	ItemPlaceInHistory
	NeighbourEasiness
	NeighbourCertainty

	// Of the student on the question's skills.
	SkillRight
	SkillWrong
	SkillStrength
	SkillRecent
	SkillRecentEasiness
	SkillStreak
	SkillLastOutcome
	SkillIsNew
	SkillWasLast
	SkillAnswersSince
	SkillPause
	WeakestStrength
	OtherSkills

	// Of the student overall.
	Right
	Wrong
	Strength
	FirstStrength
	Streak
	Recent
	Recent10
	Recent40
	LastResidual
	SecondLastResidual
	ThirdLastResidual
	Pause
	LastGap

	// Of the student on the item.
	ItemRight
	ItemWrong
	ItemLastOutcome
	ItemAnswersSince

	// Of the repetitions of the item, and more of the skills.
	ItemStrength
	ItemRecent
	ItemStreak
	ItemPause
	ItemLag
	SkillRecent12
	SkillLastResidual
	SkillLastGap

	// Of the present run and session.
	RunLength
	RunStrength
	SessionLength
	SessionStrength
	FreshStrength
	Pace

	// Of how the item follows what came before it.
	ItemSlopeOnLast
	ItemSlopeOnSecondLast
	ItemSlopeOnStrength
	LastTimesSlope
	SecondLastTimesSlope
	StrengthTimesSlope

	// Of the answers that have not faded.
	ItemWrongTrace
	ItemRightTrace
	SkillWrongTrace
	SkillRightTrace

	// Of the paths that end in the question, among the training students.
	TwoSkillsEffect
	ThreeSkillsEffect
	FourSkillsEffect
	TwoItemsEffect
	ThreeItemsEffect
	AfterOutcomeEffect
	AttemptEffect
	TwoSkillsCertainty
	ThreeSkillsCertainty
	TwoItemsCertainty
	AttemptCertainty
	LinkedResiduals

	// Of the student on such paths.
	TwoSkillsStrength
	TwoSkillsAnswers
	ThreeSkillsStrength
	ThreeSkillsAnswers
	AttemptStrength

	// Count is the number of features.
	Count = iota
)

// The usual groups of features. All is OfQuestion, OfStudent, OfPractice and OfPaths; OfPlace is a part of OfQuestion.
var (
	All        = between(QuestionEasiness, Count-1)
	OfQuestion = between(QuestionEasiness, NeighbourCertainty)
	OfPlace    = between(SkillEasiness, NeighbourCertainty)
	OfStudent  = between(SkillRight, ItemAnswersSince)
	OfPractice = between(ItemStrength, SkillRightTrace)
	OfPaths    = between(TwoSkillsEffect, Count-1)
	Gaps       = []Feature{SkillPause, Pause, LastGap}
)

func between(first, last Feature) []Feature {
	group := make([]Feature, last+1-first)
	for i := range group {
		group[i] = first + Feature(i)
	}
	return group
}

// definitions has each feature's name, and the factor that brings its usual values to within about ±3.
var definitions = [Count]struct {
	name  string
	scale float64
}{
	QuestionEasiness: {"question_easiness", 1},
	ItemEasiness:     {"item_easiness", 1},
	ExpectedScore:    {"expected_score", 1},
	ItemShareRight:   {"item_share_right", 1},

	SkillEasiness:      {"skill_easiness", 1},
	ItemCertainty:      {"item_certainty", 1},
	ItemEvidence:       {"item_evidence", 1.0 / 3},
	ItemCompany:        {"item_company", 3},
	ItemOutcomeBefore:  {"item_outcome_before", 5},
	ItemCoupling:       {"item_coupling", 8},
	ItemPlaceInRun:     {"item_place_in_run", 1.0 / 2},
	ItemRunGoesOn:      {"item_run_goes_on", 1},
	ItemPlaceInHistory: {"item_place_in_history", 1},
	NeighbourEasiness:  {"neighbour_easiness", 1},
	NeighbourCertainty: {"neighbour_certainty", 1.0 / 2},

	SkillRight:          {"skill_right", 1.0 / 2},
	SkillWrong:          {"skill_wrong", 1.0 / 2},
	SkillStrength:       {"skill_strength", 1},
	SkillRecent:         {"skill_recent", 3},
	SkillRecentEasiness: {"skill_recent_easiness", 3},
	SkillStreak:         {"skill_streak", 1},
	SkillLastOutcome:    {"skill_last_outcome", 1},
	SkillIsNew:          {"skill_is_new", 1},
	SkillWasLast:        {"skill_was_last", 1},
	SkillAnswersSince:   {"skill_answers_since", 1.0 / 3},
	SkillPause:          {"skill_pause", 1.0 / 4},
	WeakestStrength:     {"weakest_strength", 1},
	OtherSkills:         {"other_skills", 1},

	Right:              {"right", 1.0 / 4},
	Wrong:              {"wrong", 1.0 / 4},
	Strength:           {"strength", 1},
	FirstStrength:      {"first_strength", 1},
	Streak:             {"streak", 1.0 / 2},
	Recent:             {"recent", 3},
	Recent10:           {"recent_10", 5},
	Recent40:           {"recent_40", 8},
	LastResidual:       {"last_residual", 2},
	SecondLastResidual: {"second_last_residual", 2},
	ThirdLastResidual:  {"third_last_residual", 2},
	Pause:              {"pause", 1.0 / 4},
	LastGap:            {"last_gap", 1.0 / 4},

	ItemRight:        {"item_right", 1},
	ItemWrong:        {"item_wrong", 1},
	ItemLastOutcome:  {"item_last_outcome", 1},
	ItemAnswersSince: {"item_answers_since", 1.0 / 3},

	ItemStrength:      {"item_strength", 1},
	ItemRecent:        {"item_recent", 3},
	ItemStreak:        {"item_streak", 1},
	ItemPause:         {"item_pause", 1.0 / 4},
	ItemLag:           {"item_lag", 1.0 / 3},
	SkillRecent12:     {"skill_recent_12", 6},
	SkillLastResidual: {"skill_last_residual", 2},
	SkillLastGap:      {"skill_last_gap", 1},

	RunLength:       {"run_length", 1.0 / 2},
	RunStrength:     {"run_strength", 1},
	SessionLength:   {"session_length", 1.0 / 3},
	SessionStrength: {"session_strength", 1},
	FreshStrength:   {"fresh_strength", 1},
	Pace:            {"pace", 1},

	ItemSlopeOnLast:       {"item_slope_on_last", 25},
	ItemSlopeOnSecondLast: {"item_slope_on_second_last", 25},
	ItemSlopeOnStrength:   {"item_slope_on_strength", 15},
	LastTimesSlope:        {"last_times_slope", 1},
	SecondLastTimesSlope:  {"second_last_times_slope", 1},
	StrengthTimesSlope:    {"strength_times_slope", 2},

	ItemWrongTrace:  {"item_wrong_trace", 1},
	ItemRightTrace:  {"item_right_trace", 1},
	SkillWrongTrace: {"skill_wrong_trace", 1},
	SkillRightTrace: {"skill_right_trace", 1},

	TwoSkillsEffect:      {"two_skills_effect", 4},
	ThreeSkillsEffect:    {"three_skills_effect", 4},
	FourSkillsEffect:     {"four_skills_effect", 4},
	TwoItemsEffect:       {"two_items_effect", 4},
	ThreeItemsEffect:     {"three_items_effect", 4},
	AfterOutcomeEffect:   {"after_outcome_effect", 4},
	AttemptEffect:        {"attempt_effect", 4},
	TwoSkillsCertainty:   {"two_skills_certainty", 1},
	ThreeSkillsCertainty: {"three_skills_certainty", 1},
	TwoItemsCertainty:    {"two_items_certainty", 1},
	AttemptCertainty:     {"attempt_certainty", 1},
	LinkedResiduals:      {"linked_residuals", 2},

	TwoSkillsStrength:   {"two_skills_strength", 2},
	TwoSkillsAnswers:    {"two_skills_answers", 1.0 / 2},
	ThreeSkillsStrength: {"three_skills_strength", 2},
	ThreeSkillsAnswers:  {"three_skills_answers", 1.0 / 2},
	AttemptStrength:     {"attempt_strength", 2},
}

func (f Feature) String() string { return definitions[f].name }

func (f Feature) scaled(value float32) float32 {
	return float32(float64(value) * definitions[f].scale)
}

// values holds the scaled features of one answer.
type values [Count]float32

func (x *values) set(f Feature, value float32) { x[f] = f.scaled(value) }

// add adds one of the parts of a mean.
func (x *values) add(f Feature, share, value float32) { x[f] += share * f.scaled(value) }
