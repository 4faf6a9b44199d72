package mastery

// usualWeights is where a fit starts, and what it shrinks toward. They are rounded from fits to two real courses.
var usualWeights = func() (w [sharedWeights]float64) {
	wrong := [gateCount][inputCount]float64{
		stepGate:     {always: -2.3, ofLevel: 0.2, ofItemEasiness: -0.3, ofSkillAnswers: -0.6, ofAllRecent: -0.3},
		shareGate:    {always: -1.3, ofItemEasiness: -0.2, ofSkillRecent: -0.6, ofAllRecent: -0.4},
		couplingGate: {always: 0.7, ofSkillAnswers: -0.3, ofAllRecent: 0.3},
		coolingGate:  {always: -2},
		fadingGate:   {always: -3.1, ofLevel: 0.3},
	}
	right := [gateCount][inputCount]float64{
		stepGate:     {always: -2.2, ofLevel: -0.3, ofSkillEasiness: 0.2, ofSkillAnswers: -0.7, ofFirstAnswer: 0.2, ofPause: 0.2, ofNewSession: 0.2},
		shareGate:    {always: -1.4, ofLevel: -0.3, ofNewSession: 0.3, ofSkillRecent: 0.3, ofAllRecent: 0.4},
		couplingGate: {always: 0.6, ofSkillAnswers: -0.2, ofAllRecent: 0.2},
		coolingGate:  {always: -2},
		fadingGate:   {always: -2.8, ofSkillRecent: 0.4},
	}
	for gate := range gateCount {
		copy(w[gate*inputCount:], wrong[gate][:])
		copy(w[(gateCount+gate)*inputCount:], right[gate][:])
	}
	w[firstSlope], w[firstCoupling], w[itemSlope] = 0.9, 1.5, 0.9
	return w
}()
