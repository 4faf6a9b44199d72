package datasets

import (
	"strings"
	"testing"
)

func tabs(text string) string { return strings.ReplaceAll(text, ",", "\t") }

func TestKnownExports(t *testing.T) {
	checkReads(t, []readCase{
		{name: "ASSISTments 2009, collapsed", want: "7: 52[1|13]+ 51-",
			text: "order_id,user_id,assistment_id,problem_id,correct,skill_id,skill_name\n30,7,3,51,0,NA,\n4,7,3,52,1,1_13,Mean\n"},
		{name: "ASSISTments 2012", want: "7: 52- 51[4]+", note: "partial credit",
			text: "problem_log_id,skill,problem_id,user_id,start_time,end_time,correct,skill_id\n" +
				"1,Mean,51,7,2012-10-01 10:00:00,2012-10-01 10:01:00.25,1,4\n2,,52,7,2012-09-01 10:00:00,,0.25,\n"},
		{name: "ASSISTments with decimal commas", text: "order_id;user_id;correct;skill_id\n1;7;1;13,0\n", want: "7: [13]+"},
		{name: "ASSISTments 2015", text: "user_id,log_id,sequence_id,correct\n7,20,5,1\n7,3,6,0\n", want: "7: [6]- [5]+"},
		{name: "ASSISTments 2017", want: "7: 2[area]- 1[area]+",
			text: "studentId,AveCorrect,action_num,skill,problemId,startTime,endTime,correct\n7,0.5,9,area,1,1096470301,1096470350,1\n7,0.5,8,area,2,1096470301,1096470302,0\n"},
		{name: "pyBKT", text: "order_id,skill_name,correct,user_id\n2,Box_and Whisker,1,7\n1,Mean,0,7\n", want: "7: [Mean]- [Box_and Whisker]+"},
		{name: "KDD Cup", want: "s: p / a[x|y]+ p / b-", note: `"KC(SubSkills)" was taken`,
			text: tabs("Row,Anon Student Id,Problem Name,Step Name,First Transaction Time,Correct First Attempt,Corrects,KC(SubSkills),KC(Rules)\n" +
				"1,s,p,a,2006-10-26 09:52:30.0,1,1,x~~y,r\n2,s,p,b,2006-10-26 09:53:30.0,0,1\n")},
		{name: "DataShop steps", want: "s: p / a[x]-",
			text: tabs("Anon Student Id,Problem Name,Step Name,First Attempt,KC (Single-KC),KC (Mine)\ns,p,a,hint,one,x\n")},
		{name: "DataShop steps, a chosen model", options: columns("skill", "KC (Single-KC)"), want: "s: p / a[one]-",
			text: tabs("Anon Student Id,Problem Name,Step Name,First Attempt,KC (Single-KC),KC (Mine)\ns,p,a,hint,one,x\n")},
		{name: "DataShop transactions", want: "s: p / a[x|y]-", leftOut: map[Reason]int{"not a first attempt": 2},
			text: tabs("Anon Student Id,Time,Problem Name,Step Name,Attempt At Step,Outcome,KC (Default),KC Category (Default),KC (Default)\n" +
				"s,2007-05-22 21:10:42,p,a,1,INCORRECT,x,c,y\ns,2007-05-22 21:10:44,p,a,2,CORRECT,x,c,y\ns,2007-05-22 21:10:45,p,,,,,,\n")},
		{name: "DataShop, cut down in pandas", want: "s: p[x|y]+", text: "Anon Student Id,Problem Name,Outcome,KC (Default),KC (Default).1\ns,p,CORRECT,x,y\n"},
		{name: "Riiid", want: "1: 5[3|4]+ 6[3]-", leftOut: map[Reason]int{"lecture": 1},
			text: "row_id,timestamp,user_id,content_id,content_type_id,user_answer,answered_correctly,tags\n0,0,1,5,0,3,1,3 4\n1,900,1,5,1,-1,-1,\n2,2000,1,6,0,1,0,3\n"},
		{name: "Eedi", text: "QuestionId,UserId,AnswerId,IsCorrect,CorrectAnswer,AnswerValue\n5,1,9,1,2,2\n", want: "1: 5+"},
		{name: "Junyi", text: "timestamp_TW,uuid,ucid,upid,is_correct\n2019-05-26 21:00:00 UTC,u,c,p,True\n", want: "u: p[c]+"},
		{name: "Gervet", text: tabs("user_id,item_id,timestamp,correct,skill_id\n5,2,0,0,4\n5,1,0,1,4\n"), want: "5: 2[4]- 1[4]+"},
		{name: "pyKT lists", want: "7: 1[2|3]+ 2[4]-", leftOut: map[Reason]int{"padding": 1},
			text: "fold,uid,questions,concepts,responses,selectmasks\n0,7,\"1,1,2,-1\",\"2,3,4,-1\",\"1,1,0,-1\",\"1,1,1,-1\"\n"},
		{name: "pyKT windows", want: "7: [1]+ [2]- [3]+", leftOut: map[Reason]int{"repeated in a later window": 1},
			text: "uid,concepts,responses,selectmasks\n7,\"1,2\",\"1,0\",\"1,1\"\n7,\"2,3\",\"0,1\",\"-1,1\"\n"},
		{name: "hmm-scalable", text: tabs("2,s,p1,x~y\n1,s,p2,.\n"), want: "s: p1[x|y]- p2+"},
		{name: "hmm-scalable, resaved", text: "Export\n.,s,p0,x\n2.0,s,p1,x\n", want: "s: p1[x]-", leftOut: map[Reason]int{"blank outcome": 1}},
		{name: "JSON from Python", text: `{"student": "NaN", "item": 1, "skill": NaN, "correct": 1.0}`, want: "NaN: 1+"},
		{name: "py-irt", want: "a: q1+ q2-; b: q2+",
			text: `{"subject_id": "a", "responses": {"q1": 1, "q2": 0}}` + "\n" + `{"subject_id": "b", "responses": {"q2": 1}}`},
	})
}

func TestSequenceFiles(t *testing.T) {
	checkReads(t, []readCase{
		{name: "three lines", text: "2\n0,6,\n1,0,\n1\n6\n1\n", want: "#1: 0+ 6-; #2: 6+"},
		{name: "three lines of ones", text: "1\n1\n1\n1\n1\n0\n", want: "#1: 1+; #2: 1-"},
		{name: "a student without answers", text: "0\n\n\n2\n5,6\n1,0\n", want: "#2: 5+ 6-"},
		{name: "three lines with students", text: "0,71\n5,6\n1,0\n1,72\n5\n1\n", want: "71: [5]+ [6]-; 72: [5]+"},
		{name: "three lines of skills by choice", text: "2\n5,6\n1,0\n", options: ReadOptions{Lines: []Role{SkillColumn}}, want: "#1: [5]+ [6]-"},
		{name: "items first", text: "0,71\n5,5,6,7\n2,3,2,2\n1,1,0,1\n", want: "71: 5[2|3]+ 6[2]- 7[2]+"},
		{name: "skills first", text: "3,71\r\n1,1,0\r\n5,6,7\r\n1,0,1\r\n", want: "71: 5[1]+ 6[1]- 7[0]+"},
		{name: "four lines by choice", text: "0,71\n5,6\n2,2\n1,0\n", options: ReadOptions{Lines: []Role{SkillColumn, ItemColumn}, Rows: AsIs}, want: "71: 2[5]+ 2[6]-"},
		{name: "pyKT", text: "u1,2\n5,6\n1_13,2\n1,0\n1647409601000,1647409594000\nNA\nu2,1\nNA\n2\n1\nNA\nNA\n", want: "u1: 6[2]- 5[1|13]+; u2: [2]+"},
		{name: "pyKT and one more", text: "64,2\n5,6\n1,2\n1,0\nNA\nNA\n0,1\n65,3\n5,6,7\n1,2,2\n0,0,1\nNA\nNA\n1,1,1\n", want: "64: 5[1]+ 6[2]-; 65: 5[1]- 6[2]- 7[2]+"},
	})
}

func TestMatrices(t *testing.T) {
	blank := map[Reason]int{"blank outcome": 1}
	checkReads(t, []readCase{
		{name: "bare", text: "1,0,1\n0,,1\n", want: "#1: 1+ 2- 3+; #2: 1- 3+", leftOut: blank},
		{name: "bare, two items", text: "1,0\n0,1\n1,1\n", want: "#1: 1+ 2-; #2: 1- 2+; #3: 1+ 2+"},
		{name: "spaces", text: " 1 0  1\n 0 0  1\n", want: "#1: 1+ 2- 3+; #2: 1- 2- 3+"},
		{name: "header", text: "a,b\nNA,1\n0,1\n", want: "#1: b+; #2: a- b+", leftOut: blank},
		{name: "items named like outcomes", text: "n,t,y\n1,0,1\n", want: "#1: n+ t- y+"},
		{name: "words", text: "a,b\nTRUE,FALSE\n", want: "#1: a+ b-"},
		{name: "numbers as header", text: "1,2,3\n1,0,1\n", want: "#1: 1+ 2- 3+"},
		{name: "ids", text: "id,a,b\n1,1,0\n0,0,1\n", want: "1: a+ b-; 0: a- b+"},
		{name: "ids under another name", text: "code,a,b\nx,1,0\ny,0,1\n", want: "x: a+ b-; y: a- b+"},
		{name: "ids without header", text: "x,1,0\ny,0,1\n", want: "x: 2+ 3-; y: 2- 3+"},
		{name: "R's row numbers", text: "\"\",\"a\",\"b\"\n\"1\",1,0\n\"2\",0,1\n", want: "#1: a+ b-; #2: a- b+"},
		{name: "frequencies", text: "a,b,Freq\n1,0,2\n0,0,0\n0,1,1\n", want: "#1: a+ b-; #2: a+ b-; #3: a- b+"},
		{name: "title, other columns and a total", text: "Quiz 1\nStudent,gender,a,b,Total\nx,1,1,0,1\ny,0,1,1,2\nAverage,,1,0.5,1.5\n",
			want: "x: a+ b-; y: a+ b+", leftOut: map[Reason]int{"summary row": 1}, note: `not taken for items: "gender", "Total"`},
		{name: "Moodle", want: "a@example.com: Q. 1- Q. 2+ Q. 1+ Q. 2-", leftOut: map[Reason]int{"blank outcome": 2, "summary row": 1}, note: "partial credit",
			text: "Last name,First name,Email address,State,Started on,Grade/3.00,Q. 1 /1.00,Q. 2 /2.00\n" +
				"Sum,A,a@example.com,Finished,2 March 2021  1:03 PM,2.00,1.00,1.00\nSum,A,a@example.com,Finished,1 March 2021  1:03 PM,2.00,0.00,2.00\n" +
				"B,B,b@example.com,In progress,1 March 2021  1:03 PM,-,-,-\nOverall average,,,,,2.00,0.50,1.50\n"},
		{name: "Moodle, reordered", want: "A B: Q. 1+", text: "Q. 1 /2.00,First name,Surname\n2.00,B,A\n"},
		{name: "Moodle in German, without addresses", want: "A B: F 1+", text: "Nachname;Vorname;Status;Bewertung/1,00;F 1 /1,00\nA;B;Beendet;1,00;1,00\n"},
	})
}

func TestSkillsFiles(t *testing.T) {
	const answers, want = plain + "a,2,old,1\na,1,old,0\n", "a: 2[y]+ 1[x|y]-"
	with := func(text string) ReadOptions { return ReadOptions{SkillsFile: writeFile(t, "skills.csv", text)} }
	checkReads(t, []readCase{
		{name: "a row per pair", text: answers, options: with("item,skill\n1,x\n2,y\n1,y\n3,z\n"), want: want},
		{name: "joined", text: answers, options: with("skills;question\nx~~y;1\ny;2\n"), want: want},
		{name: "Eedi's", text: answers, options: with("question_id,subject_id\n1,\"[0, 1]\"\n2,[1]\n"), want: "a: 2[1]+ 1[0|1]-"},
		{name: "Riiid's", text: answers, options: with("question_id,bundle_id,part,tags\n1,1,1,0 1\n2,2,1,\n"), want: "a: 2+ 1[0|1]-"},
		{name: "no header", text: answers, options: with("1,x,y\n2,y\n"), want: want},
		{name: "no header, numbers", text: answers, options: with("1,1\n2,0\n"), want: "a: 2[0]+ 1[1]-"},
		{name: "Q-matrix", text: answers, options: with("item,x,y\n2,0,1\n1,1,1\n"), want: want},
		{name: "Q-matrix from R", text: answers, options: with(",x,y\n1,1,1\n2,0,1\n"), want: want},
		{name: "Q-matrix by number", text: answers, options: with("x,y\n1,1\n0,1\n"), want: want},
		{name: "Q-matrix by column", text: "p,q\n,1\n0,\n", options: with("1,1\n0,1\n"), want: "#1: q[2]+; #2: p[1|2]-", leftOut: map[Reason]int{"blank outcome": 2}},
		{name: "an item missing", text: answers, options: with("item,skill\n1,x\n"), want: "a: 2+ 1[x]-", note: "does not list"},
	})
	for skills, want := range map[string]string{
		"item,skill\n7,x\n":         "lists none of the items",
		"x,y\n1,1\n0,1\n1,0\n":      "cannot be matched by position",
		"item,x,y\n1,1,.5\n2,0,1\n": `line 2: column "y": a Q-matrix holds 0 and 1`,
		"code,text,level\n1,a,b\n":  "known to hold skills",
	} {
		if _, _, err := Read(t.Context(), []string{writeFile(t, "data.csv", answers)}, with(skills)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: the error is %v, want %q", skills, err, want)
		}
	}
}
