package features

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// evidence sums what one Newton step on an effect needs.
type evidence struct {
	residual, weight float64
}

// evidenceOf returns that of one answer, given the odds against a right one.
func evidenceOf(correct bool, odds float64) evidence {
	right := 0
	if correct {
		right = 1
	}
	p := 1 / (1 + odds)
	return evidence{float64(right) - p, p * (1 - p)}
}

func (v evidence) plus(other evidence) evidence {
	return evidence{v.residual + other.residual, v.weight + other.weight}
}

// after returns the effect after a step from zero, when another effect has already taken up the logit taken.
func (v evidence) after(taken float64) float64 {
	return (v.residual - taken*v.weight) / (v.weight + prior)
}

// step moves an effect toward its posterior mode. before is what was known without this log.
func (v evidence) step(now *Effect, before Effect) {
	const longestStep = 2
	precision := prior + float64(before.Weight)
	move := (v.residual - precision*float64(now.Logit-before.Logit)) / (v.weight + precision)
	now.Logit += float32(min(max(move, -longestStep), longestStep))
	now.Weight = before.Weight + float32(v.weight)
}

// turn is the kind of effect that one pass over the log updates. The kinds overlap, so a step on all at once would overshoot.
type turn int

const (
	overallTurn turn = iota
	skillTurn
	itemTurn
	profileTurn // the last itemTurn, which also takes the profiles
)

// easinessFit multiplies odds rather than adding logits, so that an answer costs a division and no exponential.
type easinessFit struct {
	*Easiness
	log               *datasets.Log
	scored            []bool // as in datasets.Holdout
	repeats           bool
	setOdds, itemOdds []float64 // against a right answer, in this pass; itemOdds is by item+1, for datasets.None
	overall           evidence
	skills            []evidence
	items             []itemEvidence // in this pass
	profiles          []profileSums  // by item+1, in the last pass

	// For the current student.
	runs    []run
	ability float64
	ownOdds float64    // of ability
	pairs   []evidence // by skill
	plain   []float32  // see findResiduals
}

// Items come in no order, so what an attempt needs of one lies together, in one line of the cache.

type itemEvidence struct {
	evidence
	students, last int32 // who tried it; the last is counted from 1
}

type profileSums struct {
	profile          [profileWidth]float32
	slopes           [slopeCount]float32
	logit, certainty float32 // of the item's effect, for its neighbours
	_                [2]float32
}

// run is consecutive answers with the same skills, all scored or none.
type run struct {
	first, end int
	skills     []int32
	odds       float64
	scored     bool
}

// fitted returns e updated with the scored answers of all students, except those of one fold.
// Without repeats, only first attempts count toward the effect of an item. Its profile never takes others.
func (e *Easiness) fitted(answers datasets.Holdout, exceptFold int, repeats bool) *Easiness {
	log := answers.Log
	f := &easinessFit{
		Easiness: e.grown(0, 0), log: log, scored: answers.Scored, repeats: repeats, skills: make([]evidence, len(e.Skills)), pairs: make([]evidence, len(e.Skills)),
		items: make([]itemEvidence, len(e.Items)), setOdds: make([]float64, log.Sets.Len()), itemOdds: make([]float64, len(e.Items)+1),
	}
	for pass, turn := range []turn{overallTurn, skillTurn, skillTurn, itemTurn, skillTurn, profileTurn} {
		f.startPass(turn)
		for student := range log.Students {
			if student%folds == exceptFold {
				continue
			}
			f.addStudent(student, turn, pass > 1) // the student's own effects stay at zero while the others are still far off
		}
		f.step(turn, e)
	}
	f.recentre()
	return f.Easiness
}

func (f *easinessFit) startPass(turn turn) {
	clear(f.skills)
	clear(f.items)
	for set := range f.setOdds {
		f.setOdds[set] = numeric.OddsAgainst(float64(f.ofSkills(f.log.Sets.Skills(int32(set)))))
	}
	for i := range f.itemOdds {
		f.itemOdds[i] = numeric.OddsAgainst(float64(f.ofItem(int32(i - 1)).Logit))
	}
	if turn == profileTurn {
		f.profiles = make([]profileSums, len(f.itemOdds))
		for i := range f.profiles {
			effect := f.ofItem(int32(i - 1)).Effect
			f.profiles[i].logit, f.profiles[i].certainty = effect.Logit, effect.certainty()
		}
	}
}

// recentre moves what all skills share into the overall level, which is all that an unseen skill gets.
func (e *Easiness) recentre() {
	var sum, weight float64
	for _, skill := range e.Skills {
		sum, weight = sum+float64(skill.Logit*skill.Weight), weight+float64(skill.Weight)
	}
	mean := float32(sum / (weight + prior))
	e.Overall.Logit += mean
	for i, skill := range e.Skills {
		if skill.Weight > 0 {
			e.Skills[i].Logit -= mean
		}
	}
}

func (f *easinessFit) step(turn turn, before *Easiness) {
	switch turn {
	case overallTurn:
		f.overall.step(&f.Overall, before.Overall)
	case skillTurn:
		for skill, v := range f.skills {
			v.step(&f.Skills[skill], before.Skills[skill])
		}
	default:
		for id, v := range f.items {
			item, students := &f.Items[id], float32(v.students)
			if v.step(&item.Effect, before.Items[id].Effect); turn == profileTurn && students > 0 {
				earlier := before.Items[id].Attempts()
				addToMeans(item.Profile[:], f.profiles[id+1].profile[:], profileShrinkage[:], earlier, students)
				addToMeans(item.Slopes[:], f.profiles[id+1].slopes[:], slopeShrinkage[:], earlier, students)
			}
		}
	}
}

// addToMeans adds the sums of some attempts to the shrunk means of earlier ones.
func addToMeans(means, sums, shrinkage []float32, earlier, attempts float32) {
	for i, sum := range sums {
		if earlier > 0 {
			sum += means[i] * (earlier + shrinkage[i])
		}
		means[i] = sum / (earlier + attempts + shrinkage[i])
	}
}

// profileShrinkage is the number of attempts with a value of zero that join each mean. Outcomes are noisier than places.
var profileShrinkage = [profileWidth]float32{
	shareRight: 0.5, company: 2, outcomeBefore: 2, coupling: 2, runGoesOn: 0.5, placeInHistory: 0.5, neighbourEffect: 0.5, neighbourEvidence: 0.5,
}

var slopeShrinkage = [slopeCount]float32{20, 20, 20}

// findRuns starts on a student.
func (f *easinessFit) findRuns(student int) {
	first, end := f.log.History(student)
	f.runs, f.ability, f.ownOdds = f.runs[:0], 0, 1
	for sets := f.log.Set[:end]; first < end; {
		set, next := sets[first], first+1
		scored := f.scored == nil || f.scored[first]
		for next < len(sets) && sets[next] == set && (f.scored == nil || f.scored[next] == scored) {
			next++
		}
		skills := f.log.Sets.Skills(set)
		for _, skill := range skills {
			f.pairs[skill] = evidence{}
		}
		f.runs, first = append(f.runs, run{first, next, skills, f.setOdds[set], scored}), next
	}
}

// sumRun returns the evidence of a run, given the odds of all effects but the items'.
func (f *easinessFit) sumRun(r *run, odds float64) (sum evidence) {
	correct, itemOdds := f.log.Correct[r.first:r.end], f.itemOdds
	for i, item := range f.log.Item[r.first:r.end] {
		sum = sum.plus(evidenceOf(correct[i], odds*itemOdds[item+1]))
	}
	return sum
}

// fitStudent takes one step on the student's own effects.
func (f *easinessFit) fitStudent() {
	var all evidence
	for i := range f.runs {
		r := &f.runs[i]
		sum := f.sumRun(r, r.odds)
		all = all.plus(sum)
		for _, skill := range r.skills {
			f.pairs[skill] = f.pairs[skill].plus(sum)
		}
	}
	f.ability = all.after(0)
	f.ownOdds = numeric.OddsAgainst(f.ability)
}

func (f *easinessFit) addStudent(student int, turn turn, ownEffects bool) {
	if f.findRuns(student); ownEffects {
		f.fitStudent()
	}
	if turn == profileTurn {
		f.findResiduals()
	}
	for i := range f.runs {
		r := &f.runs[i]
		if !r.scored {
			f.markTried(student, r)
			continue
		}
		share, onSkills := 1/float64(max(len(r.skills), 1)), 0.0
		odds := r.odds
		if ownEffects {
			for _, skill := range r.skills {
				onSkills += share * f.pairs[skill].after(f.ability)
			}
			odds *= numeric.OddsAgainst(f.ability + onSkills)
		}
		switch turn {
		case overallTurn:
			f.overall = f.overall.plus(f.sumRun(r, odds))
		case skillTurn:
			sum := f.sumRun(r, odds)
			for _, skill := range r.skills {
				f.skills[skill] = f.skills[skill].plus(evidence{share * sum.residual, share * sum.weight})
			}
		default:
			f.addAttempts(student, r, odds, onSkills, turn == profileTurn)
		}
	}
}

// markTried keeps later attempts at the items of a run from counting as first ones.
func (f *easinessFit) markTried(student int, r *run) {
	for _, item := range f.log.Item[r.first:r.end] {
		if item != datasets.None {
			f.items[item].last = int32(student + 1)
		}
	}
}

func (f *easinessFit) addAttempts(student int, r *run, odds, onSkills float64, profile bool) {
	correct, items, itemOdds := f.log.Correct[r.first:r.end], f.items, f.itemOdds
	for i, item := range f.log.Item[r.first:r.end] {
		if item == datasets.None {
			continue
		}
		sum := &items[item]
		isFirst := sum.last != int32(student+1)
		if !isFirst && !f.repeats {
			continue
		}
		own := evidenceOf(correct[i], odds*itemOdds[item+1])
		if sum.evidence = sum.plus(own); !isFirst {
			continue
		}
		if sum.students, sum.last = sum.students+1, int32(student+1); profile {
			f.addProfile(r.first+i, r, float32(own.residual), float32(onSkills))
		}
	}
}

// findResiduals fills plain with two zeros and then the residual of each answer. They allow for the student's overall effect, but not for that on the skills.
func (f *easinessFit) findResiduals() {
	plain := f.plain[:0]
	plain = append(plain, 0, 0)
	for i := range f.runs {
		r := &f.runs[i]
		odds, correct := r.odds*f.ownOdds, f.log.Correct[r.first:r.end]
		for i, item := range f.log.Item[r.first:r.end] {
			plain = append(plain, float32(evidenceOf(correct[i], odds*f.itemOdds[item+1]).residual))
		}
	}
	f.plain = plain
}

// addProfile adds answer a of a run.
func (f *easinessFit) addProfile(a int, r *run, residual, onSkills float32) {
	first, end := f.runs[0].first, f.runs[len(f.runs)-1].end
	items, sets, plain := f.log.Item, f.log.Set, (*[3]float32)(f.plain[a-first:])
	sums, secondLast, last, own := &f.profiles[items[a]+1], plain[0], plain[1], plain[2]
	p := &sums.profile
	effect, evidence := p[neighbourEffect], p[neighbourEvidence]
	for near := max(first, a-2); near < min(end, a+3); near++ {
		if sets[near] == sets[a] && items[near] != items[a] {
			other := &f.profiles[items[near]+1]
			effect, evidence = effect+other.logit, evidence+other.certainty
		}
	}
	p[neighbourEffect], p[neighbourEvidence] = effect, evidence
	p[shareRight] += 2*float32(numeric.Bit(f.log.Correct[a])) - 1
	p[company] += onSkills
	if a > r.first {
		p[outcomeBefore] += last
		p[coupling] += last * residual
	}
	p[placeInRun] += log1p(int32(a - r.first))
	p[runGoesOn] += 2*float32(numeric.Bit(a+1 < r.end)) - 1
	p[placeInHistory] += log1p(int32(a-first))/2 - 2

	sums.slopes[onLast] += own * last
	sums.slopes[onSecondLast] += own * secondLast
	sums.slopes[onStrength] += own * float32(f.ability)
}
