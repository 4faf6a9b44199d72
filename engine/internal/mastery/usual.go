package mastery

// usualWeights is where a fit starts, and what it shrinks toward. They are rounded from fits to three real courses.
var usualWeights = func() (w [sharedWeights]float64) {
	wrong := [gateCount][inputCount]float64{
		stepGate: {
			always: -2.2, ofLevel: 0.3, ofAbility: -0.2, ofSkillEasiness: -0.3, ofItemEasiness: -0.3, ofSkillAnswers: -0.6,
			ofPause: -0.3, ofAnswersBetween: 0.2, ofAllRecent: -0.2, ofSameItem: -0.2, ofAllMean: -0.2,
		},
		shareGate: {
			always: -1.1, ofLevel: -0.2, ofItemEasiness: -0.2, ofSkillAnswers: -0.4, ofFirstAnswer: 0.3, ofAllAnswers: -0.3,
			ofReturn: -0.2, ofSkillRecent: -0.8, ofAllRecent: -0.4,
		},
		couplingGate: {always: 0.7, ofLevel: -0.2, ofAbility: -0.3, ofItemEasiness: -0.2, ofSkillAnswers: -0.3, ofAllRecent: 0.4, ofReturnsMean: -0.2},
		fadingGate: {
			always: -3.6, ofLevel: 0.5, ofSkillEasiness: -0.3, ofSkillAnswers: 0.2, ofFirstAnswer: -0.2, ofAllAnswers: -0.2,
			ofPause: -0.2, ofSkillRecent: 0.3, ofSameItem: -0.2, ofReturnsMean: -0.2,
		},
		coolingGate: {
			always: -2.7, ofLevel: 0.4, ofSkillEasiness: 0.2, ofSkillAnswers: 0.3, ofFirstAnswer: -0.4, ofAllAnswers: -0.4,
			ofPause: -0.2, ofAllMean: 0.2,
		},
	}
	right := [gateCount][inputCount]float64{
		stepGate: {
			always: -2.1, ofLevel: -0.5, ofSkillEasiness: 0.5, ofSkillAnswers: -0.6, ofFirstAnswer: 0.4, ofReturn: 0.2,
			ofSkillRecent: -0.3, ofReturnsMean: -0.2,
		},
		shareGate:    {always: -1.5, ofLevel: -0.4, ofAllAnswers: -0.2, ofReturn: 0.4, ofOtherSkills: 0.2, ofSkillRecent: 0.2, ofAllRecent: 0.5},
		couplingGate: {always: 0.4, ofAbility: 0.2, ofSkillAnswers: -0.4, ofPause: -0.2, ofAllRecent: 0.2},
		fadingGate:   {always: -3, ofLevel: 0.2, ofAbility: -0.4, ofPause: 0.2, ofSkillRecent: 0.6, ofAllMean: -0.2},
		coolingGate:  {always: -2.2, ofAbility: -0.2, ofFirstAnswer: -0.2, ofAllAnswers: -0.2, ofSkillRecent: 0.2, ofAllMean: -0.2},
	}
	for gate := range gateCount {
		copy(w[gate*inputCount:], wrong[gate][:])
		copy(w[(gateCount+gate)*inputCount:], right[gate][:])
	}
	w[firstLevel], w[firstSlope], w[firstCoupling], w[firstSway], w[itemSlope], w[warmUp] = -0.4, 0.8, 1, 1.3, 0.7, 0.4
	return w
}()
