package datasets

import "testing"

func TestRowsOfOneOrderIDAreOneAnswerWhateverTheirTimes(t *testing.T) {
	const head = "student,item,skill,correct,time,order_id\nann,q1,add,1,2024-01-31 23:59:50,7\nann,q2,add,0,2024-01-31 23:59:55,8\n"
	checkReads(t, []readCase{
		{name: "another skill", text: head + "ann,q1,carry,1,2024-02-01 00:00:05,7\n", want: "ann: q1[add|carry]+ q2[add]-"},
		{name: "a retake", text: head + "ann,q1,add,0,2024-02-01 00:00:05,7\n", want: "ann: q1[add]+ q2[add]- q1[add]-"},
		{name: "another id", text: head + "ann,q1,carry,0,2024-02-01 00:00:05,9\n", want: "ann: q1[add]+ q2[add]- q1[carry]-"},
		{name: "another student", text: head + "bob,q1,carry,0,2024-02-01 00:00:05,7\n", want: "ann: q1[add]+ q2[add]-; bob: q1[carry]-"},
	})
}
