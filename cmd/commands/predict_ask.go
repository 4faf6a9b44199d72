package commands

import (
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

func askFlag() cli.Flag {
	return &cli.StringFlag{Name: "ask", Usage: "predict the questions in this `FILE` instead, each from its student's answers in --data up to its time"}
}

func ask(c *cli.Context) error {
	m, err := loadModel(c)
	if err != nil {
		return err
	}
	compute, err := computeFrom(c, model.Settings{}) // a tracer never needs a card
	if err != nil {
		return err
	}
	if c.String("ask") == datasets.Stdin && slices.Contains(slices.Concat(c.StringSlice("data"), c.StringSlice("history")), datasets.Stdin) {
		return usagef("standard input can hold the questions or the answers, not both")
	}
	questions, err := readQuestions(c, m)
	if err != nil {
		return err
	}
	answers, _, err := readAnswersOf(c, questions.Students, readContext)
	if err != nil {
		return err
	}
	switch log := answers.Log; {
	case questions.OrderOnly && log.Time != nil:
		return fmt.Errorf("%s: the answers have clock times, but its times give only an order: give --dates or --time-unit, or leave that column out", c.String("ask"))
	case log.Time == nil && log.Len() > 0 && (questions.Time != nil || questions.OrderOnly):
		notef(c, "note: the answers have no clock times, so all count as earlier than the questions")
	}
	forecast, err := m.Ask(c.Context, answers.Log, questions.Log, compute)
	if err != nil {
		return err
	}
	noteForecast(c, forecast)
	return writeResult(c, func(w io.Writer) error { return forecast.Write(c.String("out"), w, questions) })
}

func readQuestions(c *cli.Context, m *engine.Model) (datasets.Questions, error) {
	options, err := recalledOptions(c)
	if err != nil {
		return datasets.Questions{}, err
	}
	path, stop := c.String("ask"), showReading(c, &options)
	questions, reading, err := datasets.ReadQuestions(c.Context, path, options)
	if stop(); err != nil {
		return questions, err
	}
	noteReading(c, []string{path}, reading)
	if err := m.Vocabulary().Check(questions.Log); err != nil {
		return questions, fmt.Errorf("%s: %w", path, err)
	}
	if questions.Time == nil && m.Vocabulary().HasTimes {
		notef(c, "note: %s has no clock times, so each question is asked as of its student's last answer", path)
	}
	for _, note := range m.QuestionNotes(questions.Log) {
		notef(c, "note: %s: %s", path, note)
	}
	return questions, nil
}

func noteForecast(c *cli.Context, f engine.Forecast) {
	prior := 0
	for _, answers := range f.Answers {
		if answers == 0 {
			prior++
		}
	}
	if prior > 0 {
		notef(c, "note: %d of %d questions are of a student without earlier answers, and get the prior", prior, len(f.Answers))
	}
	if unseen := f.CountUnseen(nil); unseen > 0 {
		notef(c, "note: %d of %d questions name an item or skill that training never saw; each is predicted from the rest that it names", unseen, len(f.Answers))
	}
}
