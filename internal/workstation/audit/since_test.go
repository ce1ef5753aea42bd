package audit

import (
	"strings"
	"testing"
	"time"
)

func TestSinceAsPeopleTypeIt(t *testing.T) {
	now := time.Date(2027, 3, 20, 12, 0, 0, 0, time.FixedZone("", 3600))
	for want, spellings := range map[string]string{
		"2027-03-14 00:00": "2027-03-14| 2027/3/14 |14.3.2027|14/03/2027|3/14/2027|14 mar 2027|March 14, 2027|20270314",
		"2027-03-20 09:30": "9:30|today 09:30|2027-03-20T08:30:00Z|2027-03-20 09:30:00|2h30m|2,5 hours ago|9:30 am",
		"2027-03-19 00:00": "Yesterday",
		"2027-03-13 12:00": "7d|1W|last week|7 days ago|-168h",
	} {
		for typed := range strings.SplitSeq(spellings, "|") {
			got, err := ParseSince(typed, now)
			if err != nil || got.In(now.Location()).Format("2006-01-02 15:04") != want {
				t.Errorf("%q is %v, %v", typed, got, err)
			}
		}
	}
	for typed, want := range map[string]string{
		"1/2/2027": "2027-02-01 or 2027-01-02", "soon": "not a time", "2027-02-30": "not a time", "7": "not a time",
	} {
		if _, err := ParseSince(typed, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", typed, err)
		}
	}
}
