//go:build interop && linux

package providers

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	. "github.com/pulse-qr/pulse-qr/internal/workstation/route/routetest"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestMail(t *testing.T) {
	d := newDesk(t)
	server := apps.Start(t,
		exec.Command("/usr/bin/python3", "smtp-server.py", d.Path("cert.pem"), d.Path("key.pem"), Token))
	server.Says("ready")
	ports := regexp.MustCompile(`ports (\d+) (\d+) (\d+)`).FindStringSubmatch(server.Output())
	const address = "smtps://smtp.example.org:465"
	d.fromTemplate("mail", "mail", address, "smtp://127.0.0.1:"+ports[1], "# allow", "allow")
	d.fromTemplate("implicit", "mail", address, "smtps://127.0.0.1:"+ports[2])
	d.fromTemplate("plain", "mail", address, "smtp://127.0.0.1:"+ports[3])
	d.fromTemplate("stranger", "mail", address, "smtp://127.0.0.1:"+ports[1], "# ca", "#")
	d.setSecret("MAIL_PASSWORD")
	d.Ticket()
	const to, body = "to=ann@example.org", "body=Hello"
	expect(t, d.Must("route", "check", "mail", to, "subject=Hi", body), "[secret]", "RCPT TO:<ann@example.org>")

	d.Write("März.csv", "item,price\nfigs,3\n")
	d.Write("z.txt", "z")
	d.approved("figs,3", 0, "mail", to, "subject=Grüße", "body=One\n.\nTwo\n",
		"attachment=März.csv", "attachment=z.txt")
	server.Says(`[["ann@example.org"], "Grüße", "One\r\n.\r\nTwo\r\n", `)
	server.Says(`{"März.csv": "item,price\nfigs,3\n", "z.txt": "z"}]`)
	expect(t, d.approved("hang up", exitUnknown, "implicit", to, "subject=hang up", body), "may or may not")
	expect(t, d.approved("refuse", exitFailed, "mail", to, "subject=refuse", body), "554")
	expect(t, d.approved("nobody@", exitFailed, "mail", to, "cc=nobody@example.org", "subject=a", body), "550")
	expect(t, d.approved("unsealed", exitError, "plain", to, "subject=unsealed", body), "without TLS")
	expect(t, d.approved("untrusted", exitError, "stranger", to, "subject=untrusted", body), "certificate")
	expect(t, d.Start("request", "mail", "to=eve@example.net", "subject=a", body).Exits(exitRefused), "allows")
	if got := server.Output(); strings.Count(got, "got [") != 2 {
		t.Error(got)
	}
}
