package doctor

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
)

func TestEachFrontEndWordsAFixForItself(t *testing.T) {
	setIt := remedy.Step{Action: remedy.SetSecret, Subject: "TOKEN"}
	routes := []operator.Route{{Name: "pay"}, {Name: "mail", Reason: "it needs TOKEN", Step: setIt}}
	finding := Subject{Status: operator.Status{Routes: routes}}.routes().about("Routes")
	if finding.Level != Problem || finding.Detail != "mail: it needs TOKEN" {
		t.Errorf("got %+v", finding)
	}
	if finding.Fix != "Fix each, starting with: pulse-qr-agent secret set TOKEN" {
		t.Errorf("a terminal says %q", finding.Fix)
	}
	if fix := finding.FixBy(func(remedy.Step) string { return "here" }); fix != "Fix each, starting here" {
		t.Errorf("another front end says %q", fix)
	}
}
