package mastery

// usualWeights is where a fit starts, and what it shrinks toward. They are rounded from fits to three real courses.
var usualWeights = func() (w [sharedWeights]float64) {
	wrong := [gateCount][inputCount]float64{
		stepGate: {
			always: -2.2, ofLevel: 0.5, ofAbility: -0.2, ofSkillEasiness: -0.5, ofItemEasiness: -0.3, ofSkillAnswers: -0.6,
			ofPause: -0.5, ofAnswersBetween: 0.2, ofSameItem: -0.2, ofAllMean: -0.3,
		},
		shareGate: {
			always: -1.1, ofLevel: -0.2, ofItemEasiness: -0.2, ofSkillAnswers: -0.5, ofFirstAnswer: 0.3, ofAllAnswers: -0.4,
			ofReturn: -0.2, ofSkillRecent: -0.8, ofAllRecent: -0.3,
		},
		couplingGate: {
			always: 0.7, ofAbility: -0.3, ofItemEasiness: -0.2, ofSkillAnswers: -0.3, ofAllRecent: 0.4, ofReturnsMean: -0.2,
		},
		offsetGate: {
			always: -2,
		},
		fadingGate: {
			always: -3.6, ofLevel: 0.5, ofSkillEasiness: -0.4, ofSkillAnswers: 0.2, ofFirstAnswer: -0.2, ofAllAnswers: -0.2,
			ofPause: -0.2, ofSkillRecent: 0.4, ofSameItem: -0.2, ofReturnsMean: -0.2,
		},
		coolingGate: {
			always: -2.7, ofLevel: 0.5, ofSkillEasiness: 0.2, ofSkillAnswers: 0.3, ofFirstAnswer: -0.4, ofAllAnswers: -0.4,
			ofPause: -0.2, ofAllMean: 0.3,
		},
	}
	right := [gateCount][inputCount]float64{
		stepGate: {
			always: -2.1, ofLevel: -0.7, ofSkillEasiness: 0.7, ofSkillAnswers: -0.5, ofFirstAnswer: 0.4, ofReturn: 0.3,
			ofSkillRecent: -0.2,
		},
		shareGate: {
			always: -1.4, ofLevel: -0.5, ofAllAnswers: -0.2, ofReturn: 0.5, ofOtherSkills: 0.2, ofAllRecent: 0.5,
		},
		couplingGate: {
			always: 0.3, ofAbility: 0.2, ofSkillAnswers: -0.5, ofPause: -0.3, ofAllRecent: 0.2,
		},
		offsetGate: {
			always: -2.1, ofLevel: -0.2,
		},
		fadingGate: {
			always: -3, ofLevel: 0.3, ofAbility: -0.4, ofPause: 0.3, ofSkillRecent: 0.6, ofAllMean: -0.2,
		},
		coolingGate: {
			always: -2.3, ofAbility: -0.2, ofFirstAnswer: -0.2, ofAllAnswers: -0.3, ofSkillRecent: 0.2, ofAllMean: -0.2,
		},
	}
	for gate := range gateCount {
		copy(w[gate*inputCount:], wrong[gate][:])
		copy(w[(gateCount+gate)*inputCount:], right[gate][:])
	}
	w[firstLevel], w[firstSlope], w[firstCoupling], w[firstSway], w[itemSlope], w[warmUp] = -0.6, 0.8, 0.8, 1.4, 0.6, 0.4
	w[topicStep] = -1.2
	return w
}()
