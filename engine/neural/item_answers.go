package neural

// ItemAnswers implements model.AnswerCounter, from the item statistics of the networks that have them.
func (m *Model) ItemAnswers() (answers []int32) {
	if d := m.features.Difficulty; d != nil {
		for _, item := range d.Items {
			answers = append(answers, item.Students)
		}
	} else if e := m.features.Easiness; e != nil {
		for _, item := range e.Items {
			answers = append(answers, int32(min(item.Attempts(), 1e9)))
		}
	}
	return answers
}
