package mastery

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// findTopics returns the topic of each skill: a number that it shares with the skills that are mostly practised with it.
// The first skills keep their known topics. Each of the others starts alone, under its own number, and moves in turn
// to the topic that raises modularity most, as in the first phase of the Louvain method.
func findTopics(log *datasets.Log, skills int, known []int32) []int32 {
	const passes = 8
	links := linksOf(log, skills)
	topics, linksOfTopic, total := slices.Clone(known), make([]float64, skills), 0.0
	for skill, others := range links {
		if skill >= len(known) {
			topics = append(topics, int32(skill))
		}
		linksOfTopic[topics[skill]] += float64(len(others))
		total += float64(len(others))
	}
	linksTo := make([]float64, skills) // by topic, from the skill in hand
	for range passes {
		for skill := len(known); skill < skills; skill++ {
			for _, other := range links[skill] {
				linksTo[topics[other]]++
			}
			degree, best := float64(len(links[skill])), 0.0
			linksOfTopic[topics[skill]] -= degree
			for _, other := range links[skill] {
				topic := topics[other]
				if beyondChance := linksTo[topic] - degree*linksOfTopic[topic]/total; beyondChance > best {
					best, topics[skill] = beyondChance, topic
				}
				linksTo[topic] = 0
			}
			linksOfTopic[topics[skill]] += degree
		}
	}
	return topics
}

// linksOf samples pairs of skills that are asked in one answer or in two successive ones. For each skill it returns the others, with repeats.
func linksOf(log *datasets.Log, skills int) [][]int32 {
	const mostSamples = 100_000
	links, random := make([][]int32, skills), rand.New(rand.NewPCG(0, 13))
	var both []int32
	for a := 1; a < log.Len(); a += 1 + log.Len()/mostSamples {
		if both = append(append(both[:0], log.SkillsOf(a-1)...), log.SkillsOf(a)...); len(both) == 0 {
			continue
		}
		if one, other := both[random.IntN(len(both))], both[random.IntN(len(both))]; one != other {
			links[one], links[other] = append(links[one], other), append(links[other], one)
		}
	}
	return links
}

func getTopics(t *model.Tensors, skills int) ([]int32, error) {
	topics, err := model.Get[int32](t, topicsTensor, skills)
	if slices.ContainsFunc(topics, func(topic int32) bool { return topic < 0 || int(topic) >= skills }) {
		return nil, fmt.Errorf("tensor %q holds a topic out of range", topicsTensor)
	}
	return topics, err
}
