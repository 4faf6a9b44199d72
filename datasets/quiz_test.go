package datasets

import "testing"

func TestQuizExports(t *testing.T) {
	const google = "Timestamp,Total score,Name,Name [Score],Name [Feedback],Is it?,Is it? [Score],Is it? [Feedback],Is it?,Is it? [Score],Is it? [Feedback]\n" +
		"2024/05/06 9:10:07 AM EDT,2.00 / 3,Ann,-- / 0,,True,0.00 / 1,,No,2.00 / 2,\n2024/05/06 9:11:07 AM EDT,1.00 / 3,Bob,-- / 0,,False,-- / 1,,Yes,1.00 / 2,\n"
	ungraded := map[Reason]int{"not graded": 1}
	checkReads(t, []readCase{
		{name: "Google Forms", text: google, want: "Ann: Is it?- Is it? (2)+; Bob: Is it? (2)-", leftOut: ungraded, note: "partial credit"},
		{name: "a share as threshold", text: google, options: ReadOptions{Threshold: 0.5}, want: "Ann: Is it?- Is it? (2)+; Bob: Is it? (2)+", leftOut: ungraded},
		{name: "some questions", text: google, options: ReadOptions{Items: []string{"Is*"}, Columns: map[Role]string{StudentColumn: NoColumn}},
			want: "#1: Is it?- Is it? (2)+; #2: Is it? (2)-", leftOut: ungraded},
		{name: "Google Forms in Polish, one question", want: "a@example.org: Pytanie-",
			text: "Sygnatura,Nazwa,Suma,Pytanie,Pytanie [Wynik],Pytanie [Opinia]\n2024/05/06 9:10:07 AM CET,a@example.org,0.00 / 1,Yes,0.00 / 1,\n"},
		{name: "a question called Question", text: "Timestamp,Question,Question [Score],Skill,Skill [Score]\n2024/05/06 9:10 CST,Yes,0.00 / 1,No,1.00 / 1\n",
			want: "#1: Question- Skill+", note: "were not read"},
		{name: "Microsoft Forms", want: "#1: A- B+; #2: A+ B-", note: `full credit for "B"`,
			text: "ID,Start time,Email,Name,Total points,Class,Points - Class,Feedback - Class,A,Points - A,Feedback - A,B,Points - B,Feedback - B\n" +
				"1,5/16/24 9:00:07,anonymous,,5,1,,,True,0,,0,5,\n2,5/16/24 9:01:07,anonymous,,2,1,,,False,1,,1,1,\n"},
		{name: "some not signed in", want: "a@example.org: A+; anonymous data:3: A-; anonymous data:4: A+; b@example.org: A+",
			text: "ID,Email,A,Points - A\n1,a@example.org,x,1\n2,anonymous,y,0\n3,anonymous,x,1\n4,b@example.org,x,1\n"},
		{name: "Canvas", want: "11: 7: Why?- 8: How?- 7: Why?+ 8: How?+; 12: 7: Why?+", leftOut: map[Reason]int{"blank outcome": 1},
			text: "name,id,sis_id,submitted,attempt,6: Your name,0.0,7: Why?,1.0,8: How?,5.0,n correct,n incorrect,score\n" +
				"Ann,11,,2024-05-06 09:30:07 UTC,2,Ann,0.0,False,1.0,0,5.0,2,0,6.0\nAnn,11,,2024-05-06 09:00:07 UTC,1,Ann,0.0,True,0.0,1,1.0,0,2,1.0\n" +
				"Ann,12,,2024-05-06 09:00:07 UTC,1,Ann,0.0,False,1.0,,,1,0,1.0\n"},
		{name: "points under one name", want: "11: Why?- How?+",
			text: "Name,ID,ItemID,Why?,EarnedPoints,Status,ItemID,How?,EarnedPoints,Status\nAnn,11,7,true,0,Graded,8,false,2,Graded\n"},
		{name: "marks alone", text: "Email,Points - B,Points - A\na@example.org,0,2\n", want: "a@example.org: B- A+"},
		{name: "marks far from their answers", text: "id,q1,q2,score_q1,score_q2\na,Yes,No,0,1\n", want: "a: q1- q2+"},
		{name: "answers beside scores", text: "student,q1_answer,q1_score,q2_answer,q2_score\na,Yes,0,No,1\n", want: "a: q1_score- q2_score+"},
		{name: "a row per answer is none", text: "student,question,question_score\na,1,1\na,2,0\n", want: "a: 1+ 2-"},
	})
	checkRefusals(t, []readCase{
		{name: "a threshold in points", text: google, options: ReadOptions{Threshold: 2}, want: "a share of each question's maximum"},
		{name: "keys beside the answers", text: "id,q1,q1_correct,q2,q2_correct\na,3,3,1,2\nb,2,3,2,2\nc,1,3,4,2\n", want: "--key"},
		{name: "a survey", text: "Timestamp,Age,Age [Score]\n2024/05/06,9,-- / 0\n", want: "worth any points"},
		{name: "a code for a maximum", text: "id,q1,q1_score,q2,q2_score\na,x,1,y,0\nb,,99,y,1\n", want: "--missing 99"},
	})
}

func TestMoodleAttempts(t *testing.T) {
	const skipped = "Nachname,Vorname,Status,Begonnen,Bewertung/2,F 1 /1,F 2 /1\nA,a,Beendet,2. März 2021 13:03,1,1,-\nA,a,Beendet,1. März 2021 13:03,0,0,0\n" +
		"B,b,In Bearbeitung,2. März 2021 13:03,-,1,-\nGesamtdurchschnitt,,,,0.5,0.5,0\n"
	checkReads(t, []readCase{
		{name: "skipped when handed in", text: skipped, want: "A a: F 1- F 2- F 1+ F 2-; B b: F 1+", leftOut: map[Reason]int{"blank outcome": 1, "summary row": 1}},
		{name: "left out by choice", text: skipped, options: ReadOptions{Skipped: SkippedLeftOut}, want: "A a: F 1- F 2- F 1+; B b: F 1+",
			leftOut: map[Reason]int{"blank outcome": 2, "summary row": 1}},
		{name: "Spanish dates", want: "A a: P. 1- P. 1+", text: "Apellido,Nombre,Comenzado el,P. 1 /1\nA,a,2 de marzo de 2021 13:03,1\nA,a,lunes 1 de febrero de 2021 13:03,0\n"},
		{name: "dates that cannot be read", want: "A a: P. 1+ P. 1-", note: "were not read",
			text: "Nazwisko,Imię,Rozpoczęto,P. 1 /1\nA,a,2 marca 2021 13:03,1\nA,a,1 marca 2021 13:03,0\n"},
	})
}
