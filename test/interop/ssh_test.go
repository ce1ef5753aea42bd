//go:build interop && linux

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/sshclient/sshtest"
)

// newSSHUser has a route that pins hostKey, and knows the server as prod.
func newSSHUser(t *testing.T, server *sshtest.Server, hostKey string) *delegate {
	d := newDelegate(t, map[string]string{"prod.toml": fmt.Sprintf(
		"[ssh]\nhost = 'prod.example.org'\nusers = [%q]\nhost_key = %q", server.User, hostKey)})
	server.Authorize(d.run("pulse-qr-agent login-key").wants(0, "ssh-ed25519 "))
	_, port, _ := strings.Cut(server.Address, ":")
	config := fmt.Sprintf("Host prod\nHostName 127.0.0.1\nPort %s\nUser %s\nHostKeyAlias prod\nBatchMode yes\n"+
		"UserKnownHostsFile %s/known\n", port, server.User, d.home)
	d.Check(os.WriteFile(filepath.Join(d.home, "config"), []byte(config), 0o644))
	d.Check(os.WriteFile(filepath.Join(d.home, "known"), []byte("prod "+server.HostKey), 0o644))
	return d
}

const withAgent = "pulse-qr-agent ssh-agent -- "

func TestSSHAgent(t *testing.T) {
	server, r := sshtest.Start(t, "Subsystem sftp internal-sftp"), newRemote(t, "sha1")
	d, far := newSSHUser(t, server, server.HostKey), t.TempDir()
	d.run(`[ "$(pulse-qr-agent login-key | cut -d' ' -f2)" != "$(pulse-qr-agent signing-key | cut -d' ' -f2)" ]`).
		wants(0, "")

	end := d.ask(withAgent + "ssh -F config prod 'id -un; exit 7'")
	readingOf(t, d.Answer(true)).has("Log in as "+server.User+" on prod.example.org",
		"RED : A login allows anything that this account can do", "!does not name its host")
	end().wants(7, server.User)

	// One agent in the background serves them all.
	d.run("pulse-qr-agent ssh-agent | cat >env; echo one >a; echo two >b").wants(0, "")
	t.Cleanup(func() { shell(t, d.home, `. ./env; kill $SSH_AGENT_PID`) })
	const env = ". ./env; "
	d.approved(env + "scp -F config a prod:" + far)
	d.approved(env + "rsync -e 'ssh -F config' b prod:" + far)
	if got := shell(t, far, "cat a b"); got != "one\ntwo" {
		t.Error(got)
	}
	d.approved(env + `export GIT_SSH_COMMAND="ssh -F $HOME/config"; git init -q -b main work; cd work
		git -c user.name=A -c user.email=a@example.org commit -q --allow-empty -m Hello
		git push "prod:` + r.path + `" main`)
	r.holds("main", "Hello")

	// A jump is one login for each host.
	end = d.ask(env + "ssh -F config -J prod prod echo through")
	d.Answer(true)
	d.Answer(true)
	end().wants(0, "through")

	end = d.ask(env + "ssh -F config prod true")
	d.Answer(false)
	end().wants(255, "Permission denied")
	d.run(env+"cat $SSH_AUTH_SOCK.log").wants(0, "DENIED")
}

func TestTheSSHAgentRefuses(t *testing.T) {
	server := sshtest.Start(t)
	d := newSSHUser(t, server, server.HostKey)
	d.run("pulse-qr-agent login-key >login.pub; "+withAgent+"ssh-keygen -Y sign -f login.pub -n git known").
		wants(anyFailure, "not an ssh login")
	d.run(withAgent+"ssh -F config -o PubkeyAuthentication=unbound prod true").wants(255, "does not name its host")
	d.run(withAgent+"ssh-add -D").wants(anyFailure, "cannot be changed")
	d.run("pulse-qr-agent request prod user="+server.User+
		" session=x host_key=$(ssh-keygen -lf known | cut -d' ' -f2)").
		wants(26, "pulse-qr-agent ssh-agent")

	// The first login is approved, and the second comes through its forwarded agent.
	end := d.ask(withAgent + "ssh -F config -A prod ssh -F $PWD/config prod true")
	d.Answer(true)
	end().wants(255, "forwarded from another host")
	if logins := strings.Count(server.Log(), "Accepted publickey"); logins != 1 {
		t.Error(server.Log())
	}

	end = d.ask(withAgent + "sh -c 'ssh -F config prod true & echo $! >pid; until [ -e done ]; do sleep 0.01; done'")
	d.run("until [ -s pid ]; do sleep 0.01; done; kill $(cat pid)").wants(0, "")
	d.Await(func(v workstation.View) bool { return v.Act == nil })
	d.run("touch done").wants(0, "")
	end().wants(0, "")
}

func TestSSHToAWrongHost(t *testing.T) {
	server := sshtest.Start(t)
	_, otherKey := sshtest.NewKey(t)
	d := newSSHUser(t, server, otherKey)
	d.run(withAgent+"ssh -F config prod true").wants(255, "no [ssh] route pins this host's key")
	if strings.Contains(server.Log(), "Accepted") {
		t.Error(server.Log())
	}
}
