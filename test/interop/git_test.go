//go:build interop && linux

package interop

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver/servertest"
)

// reading is all that the phone had for the owner of one act.
type reading struct {
	t    *testing.T
	text string
}

func readingOf(t *testing.T, act *phone.ActView) reading {
	text := act.Documents.Lead + "\n"
	for _, fact := range act.Documents.Facts {
		if fact.Alarm {
			text += "RED "
		}
		text += fmt.Sprintf("%s: %s\n", fact.Label, fact.Text)
	}
	for _, document := range act.Documents.Documents {
		if document.NotShown != "" {
			text += fmt.Sprintf("NOT SHOWN %s, %d bytes: %s\n", document.Title, document.Size, document.NotShown)
		} else {
			text += fmt.Sprintf("== %s\n%s", document.Title, document.Text)
		}
	}
	t.Logf("the phone showed:\n%.600s", text)
	return reading{t, text}
}

// has takes texts that must be there, and those that must not, after a "!".
func (r reading) has(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if text, unwanted := strings.CutPrefix(text, "!"); strings.Contains(r.text, text) == unwanted {
			r.t.Errorf("the phone showed %q: %v", text, unwanted)
		}
	}
}

// ask starts a script, and returns once its act is on the monitor.
func (d *delegate) ask(script string) func() ended {
	d.t.Helper()
	running, stop := context.WithCancel(d.t.Context())
	end := servertest.Go(func() ended {
		defer stop()
		return d.run(script)
	})
	for view := range d.Workstation.Views.Watch(running) {
		if view.Act != nil {
			return end
		}
	}
	d.t.Fatalf("%s\nasked for nothing:\n%s", script, end().output)
	return nil
}

// approved runs a script whose one act is approved, and which must then succeed.
func (d *delegate) approved(script string) reading {
	d.t.Helper()
	end := d.ask(script)
	shown := readingOf(d.t, d.Answer(true))
	end().wants(0, "")
	return shown
}

var signingSetUps = map[string]string{
	"one setting": "git config gpg.program pulse-qr-agent\n",
	"ssh format": `git config gpg.format ssh; git config gpg.ssh.program pulse-qr-agent; ` +
		`git config user.signingKey "key::$(pulse-qr-agent signing-key)"` + "\n",
}

// inWork makes the repository in a folder of its own, apart from the delegate's key.
func inWork(format string) string {
	return "mkdir work; cd work; git init -q -b main --object-format=" + format + "\n" + newRepository +
		"mv allowed ..; git config gpg.ssh.allowedSignersFile ~/allowed\n"
}

func TestSigningShowsTheChanges(t *testing.T) {
	for name, format := range map[string]string{"one setting": "sha256", "ssh format": "sha1"} {
		t.Run(name, func(t *testing.T) {
			d := newDelegate(t, nil)
			d.approved(inWork(format)+signingSetUps[name]+`echo Helo >README; seq 20 >list; echo a >run
				git add .; git commit -S -m First`).
				has("Sign commit: First", "Author: Test <test@example.org>", "3 files, +22 -0", "+Helo", "!NOT SHOWN")

			// No attribute, setting or replacement of the delegate's has a say.
			d.approved(`cd work; echo '* -diff' >.git/info/attributes; git config diff.external true
				echo Hello >README; mkdir bin; echo 'rm -rf /' >bin/wipe; chmod +x run; ln -s /etc/passwd link
				git mv list 'new list'; echo 21 >>'new list'; printf 'a\0b' >logo; git add .
				git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib
				git replace $(git hash-object bin/wipe) $(echo harmless | git hash-object -w --stdin)
				git commit -S -m 'Fix typo in README'`).
				has("-Helo\n+Hello\n", "+rm -rf /\n", "!harmless", "run (mode changed", "link (new symbolic link)",
					`"new list" (renamed from list)`, "lib (new submodule", "NOT SHOWN logo, 3 bytes", "Parent: ")
			d.approved("cd work; git tag -s v1 -m Release").has("Sign tag: v1", "Fix typo in README", "+rm -rf /")

			d.approved(`cd work; git worktree add -q ../side -b side; cd ../side/bin
				echo side >side; git add side; git commit -S -m Side`).has("1 file, +1 -0", "bin/side", "!NOT SHOWN")
			d.approved(`cd work; echo own >own; git add own; git commit -qm Own; git merge -S side -m Merged`).
				has("Sign merge: Merged", "+side", "!+own", "Unsigned parent", "Merges: ")
			d.approved(`cd work; git cat-file commit side~ | sed '/^gpgsig/,/END SSH/d' >../text; cd ..
				pulse-qr-agent -Y sign -n git text`).has("NOT SHOWN All changed files", "Changes: not known")
			d.run("cd work; git verify-commit HEAD; git verify-tag v1").wants(0, "Good")
		})
	}
}

const jujutsuSetUp = `set() { jj config set --user "$@" 2>/dev/null; }
	set user.name Test; set user.email test@example.org
	set signing.backend ssh; set signing.behavior drop; set signing.key "$(pulse-qr-agent signing-key)"
	set signing.backends.ssh.program pulse-qr-agent
`

func TestJujutsuShowsTheChanges(t *testing.T) {
	d := newDelegate(t, nil)
	d.Check(exec.Command("install", os.Getenv("JJ"), d.Public).Run())
	d.run(jujutsuSetUp).wants(0, "")
	for _, layout := range []string{"colocate", "no-colocate"} {
		d.approved("jj git init --"+layout+" "+layout+"; cd "+layout+`
			mkdir src; cd src; echo one >a; jj commit -m One; jj sign -r @-`).has("src/a", "+one", "!NOT SHOWN")
	}
	d.approved(`cd no-colocate; jj workspace add ../second; cd ../second
		echo two >src/a; jj commit -m Two; jj sign -r @-`).has("-one\n+two\n", "!NOT SHOWN")
}

func TestSigningARange(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			d := newDelegate(t, nil)
			d.run(inWork(format)+`add() { echo $1 >$1; git add $1; git commit -qm "Add $1" -m Why; }
				add base; git switch -qc side; add aside; git switch -qc topic main
				for i in $(seq 8); do add file$i; done; git merge -q side -m Merge; git branch before
				echo unsaved >file1`).wants(0, "")
			d.approved("cd work; pulse-qr-agent sign-range main..HEAD").
				has("Sign 10 commits", "+file1\n", "+file8\n", "+aside\n", "| Why", "!+base", "!NOT SHOWN")
			const same = `git log --topo-order --format='%T %an %ad %cd %B'`
			const check = `cd work; git fsck --strict; git verify-commit $(git rev-list main..topic) 2>&1 | grep -c Good
				diff <(` + same + ` before) <(` + same + ` topic); grep -q unsaved file1`
			d.run(check).wants(0, "10\n")
			d.approved("cd work; pulse-qr-agent sign-range --root topic").has("Sign 11 commits", "+base")
			d.run(strings.Replace(check, "main..", "", 1)).wants(0, "11\n")
			d.run("cd work; pulse-qr-agent sign-range HEAD").wants(0, "nothing to sign")

			end := d.ask("cd work; pulse-qr-agent sign-range HEAD~1")
			d.run("cd work; git commit -qam Meanwhile").wants(0, "")
			d.Answer(true)
			end().wants(1, "was not moved")
			d.run("cd work; git log -1 --format=%s").wants(0, "Meanwhile")
		})
	}
}
