package audit

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006-01",
	}
	timeLayouts = []string{"15:04", "15:04:05", "15:04Z07:00", "15:04:05Z07:00", "15:04:05 Z0700", "3:04PM", "3PM"}

	timeAgo   = regexp.MustCompile(`^-?(?:LAST )?(\d{1,6}(?:[.,]\d{1,2})?)? ?([A-Z]+)(?: AGO)?$`)
	slashDate = regexp.MustCompile(`^(\d\d?)[/-](\d\d?)[/-](\d{4})\b`)
	timeUnits = map[time.Duration]string{
		time.Second: " S SEC SECS SECOND SECONDS ", time.Minute: " M MIN MINS MINUTE MINUTES ",
		time.Hour: " H HR HRS HOUR HOURS ", 24 * time.Hour: " D DAY DAYS ", 7 * 24 * time.Hour: " W WEEK WEEKS ",
		30 * 24 * time.Hour: " MO MONTH MONTHS ", 365 * 24 * time.Hour: " Y YEAR YEARS ",
	}
)

// ParseSince reads a date, a time or an age as people type it, in now's zone.
func ParseSince(typed string, now time.Time) (time.Time, error) {
	text := strings.Join(strings.Fields(strings.ToUpper(strings.ReplaceAll(typed, ", ", " "))), " ")
	if age, ok := parseAge(text); ok {
		return now.Add(-age), nil
	}
	if date := slashDate.FindStringSubmatch(text); date != nil {
		day, _ := strconv.Atoi(date[1])
		month, _ := strconv.Atoi(date[2])
		if day != month && max(day, month) <= 12 {
			return time.Time{}, fmt.Errorf("%s could be read two ways: write %s-%02d-%02d or %[2]s-%02[4]d-%02[3]d",
				payload.Quote(typed), date[3], month, day)
		}
		text = fmt.Sprintf("%s-%d-%d%s", date[3], min(day, month), max(day, month), text[len(date[0]):])
	}
	today := now.Format(time.DateOnly)
	text = strings.NewReplacer("TODAY", today, "YESTERDAY", now.AddDate(0, 0, -1).Format(time.DateOnly),
		" AM", "AM", " PM", "PM", " UTC", "Z").Replace(text)
	for _, candidate := range []string{text, today + " " + text} {
		if since, ok := parseMoment(candidate, now.Location()); ok {
			return since, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a time: write it like %s, \"%[2]s 14:30\", yesterday, 2h or \"3 days\"",
		payload.Quote(typed), today)
}

func parseAge(text string) (time.Duration, bool) {
	if parts := timeAgo.FindStringSubmatch(text); parts != nil {
		count, err := strconv.ParseFloat(strings.Replace(parts[1], ",", ".", 1), 64)
		if err != nil {
			count = 1 // as in "last week"
		}
		for unit, names := range timeUnits {
			if strings.Contains(names, " "+parts[2]+" ") {
				const longest = 200 * 365 * 24 * time.Hour
				return time.Duration(min(count*float64(unit), float64(longest))), true
			}
		}
	}
	age, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(text, " AGO"), " ", "")))
	return age.Abs(), err == nil
}

func parseMoment(text string, zone *time.Location) (time.Time, bool) {
	for _, date := range dateLayouts {
		layouts := []string{date}
		for _, clock := range timeLayouts {
			layouts = append(layouts, date+" "+clock, date+"T"+clock)
		}
		for _, layout := range layouts {
			if moment, err := time.ParseInLocation(layout, text, zone); err == nil {
				return moment, true
			}
		}
	}
	return time.Time{}, false
}
