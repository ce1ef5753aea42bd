package draft

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryTemplateLoadsOnceItsQuestionsAreAnswered(t *testing.T) {
	const hostKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
	for _, choice := range Choices() {
		d := Draft{Template: choice.Template, Answers: map[string]string{}}
		for _, q := range Questions(choice.Template) {
			d.Answers[q.Key] = map[string]string{"host_key": hostKey, "user": "nobody"}[q.Key]
			if q.Needed && d.Answers[q.Key] == "" {
				d.Answers[q.Key] = q.Sample
			}
		}
		preview, err := d.Preview("mine")
		if err != nil || d.Unanswered() != nil {
			t.Errorf("%s: %v, %v", choice.Template, err, d.Unanswered())
			continue
		}
		if preview.Overview.Lead.String() == "" || strings.Join(preview.Secrets, "") != d.SecretName() {
			t.Errorf("%s leads with %q, and needs %q", choice.Template, preview.Overview.Lead, preview.Secrets)
		}
		t.Log(choice, Questions(choice.Template), preview.Overview.Lead, preview.Overview.Fields)
	}
}

func TestAnswersReachThePhonesView(t *testing.T) {
	d := Draft{Template: "payment", Answers: map[string]string{
		Address: " https://bank.test/v1/pay ", "currency": "chf", Limit: "80,50", "budget": "900", Secret: "BANK",
	}}
	preview, err := d.Preview("bank")
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(preview.Overview.Lead, preview.Overview.Fields, preview.Secrets, preview.Form.Budget)
	for _, want := range []string{"80.50 CHF", "POST to bank.test", "[BANK]", "90000"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %s", want, got)
		}
	}
}

func TestAnAnswerCannotAddASetting(t *testing.T) {
	for _, key := range []string{Address, Limit, Secret, "budget"} {
		for _, answer := range []string{`1" #`, "1\ntimeout = 5", `1\`} {
			if _, err := (Draft{Template: "payment", Answers: map[string]string{key: answer}}).Text(); err == nil {
				t.Errorf("%s takes %q", key, answer)
			}
		}
	}
}
