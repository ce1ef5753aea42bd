package signing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/gitview"
)

const objectsTime = time.Minute

// objectKind signs the text of one commit, tag or push certificate.
type objectKind struct{ kind }

func (objectKind) Describe(ctx context.Context, call route.Call) (route.Description, error) {
	ctx, cancel := gitview.WithPatience(ctx, objectsTime)
	defer cancel()
	store, text := gitview.NewStore(ctx, call.Attachment), call.Act.Values[0].Text
	describe := describeCertificate
	switch word, _, _ := strings.Cut(text, " "); word {
	case "tree":
		describe = describeNewCommit
	case "object":
		describe = describeTag
	}
	bundle, err := describe(store, text)
	return route.Description{Bundle: bundle}, err
}

func notShown(title, why string) []document.Document {
	return []document.Document{{Title: title, NotShown: why}}
}

func describeCertificate(*gitview.Store, string) (document.Bundle, error) {
	return document.Bundle{
		Lead:      "Sign a push certificate",
		Documents: notShown("The commits that are pushed", "a certificate names them only by their hashes"),
	}, nil
}

func describeNewCommit(store *gitview.Store, text string) (document.Bundle, error) {
	commit, err := gitobject.ParseCommit(text)
	if err != nil {
		return document.Bundle{}, fmt.Errorf("the commit is malformed: %w", err)
	}
	bundle, err := describeCommit(store, gitview.Commit{Commit: commit})
	bundle.Lead = "Sign commit: " + commit.Subject()
	if len(commit.Parents) > 1 {
		bundle.Lead = "Sign merge: " + commit.Subject()
	}
	return bundle, err
}

func describeCommit(store *gitview.Store, commit gitview.Commit) (document.Bundle, error) {
	step, err := store.OfCommit(commit)
	if err != nil {
		return document.Bundle{}, err
	}
	bundle, err := store.Describe([]gitview.Step{step})
	if err != nil {
		return bundle, err
	}
	author, _ := commit.Person("author")
	bundle.Facts = append(bundle.Facts, document.Fact{Label: "Author", Text: author})
	// The changes are only those since the parent, so the owner must know which that is.
	parents, err := parentFacts(store, commit.Parents)
	bundle.Facts = append(bundle.Facts, parents...)
	return bundle, err
}

func parentFacts(store *gitview.Store, parents []gitobject.ID) ([]document.Fact, error) {
	const most = 8
	if len(parents) == 0 {
		return []document.Fact{{Label: "Parent", Text: "none, so this begins a history"}}, nil
	}
	var facts []document.Fact
	for i, id := range parents[:min(len(parents), most)] {
		parent, err := store.Commit(id)
		fact := document.Fact{Label: "Parent", Text: parent.Name()}
		switch {
		case errors.Is(err, gitview.ErrNotSupplied):
			fact.Text = id.Short() + ", which the delegate did not supply"
		case err != nil:
			return nil, err
		case !slices.ContainsFunc(parent.Others, gitobject.Header.IsSignature):
			fact.Label = "Unsigned parent"
		}
		if i > 0 {
			fact.Label = "Merges"
		}
		facts = append(facts, fact)
	}
	if len(parents) > most {
		facts = append(facts, document.Fact{Label: "Merges", Text: fmt.Sprint(len(parents)-most, " more")})
	}
	return facts, nil
}

func describeTag(store *gitview.Store, text string) (document.Bundle, error) {
	tag, err := gitobject.ParseTag(text)
	if err != nil {
		return document.Bundle{}, fmt.Errorf("the tag is malformed: %w", err)
	}
	bundle := document.Bundle{Lead: "Sign tag: " + tag.Name}
	if tag.Kind != gitobject.CommitKind && tag.Kind != gitobject.TagKind {
		bundle.Documents = notShown(fmt.Sprintf("The tagged %s", tag.Kind), "it is not a commit")
		return bundle, nil
	}
	inner, commit, err := store.Peel(tag.Object)
	if errors.Is(err, gitview.ErrNotSupplied) {
		bundle.Documents = notShown("The tagged commit", gitview.ErrNotSupplied.Error())
		return bundle, nil
	} else if err != nil {
		return bundle, err
	}
	if (len(inner) > 0) != (tag.Kind == gitobject.TagKind) {
		return bundle, fmt.Errorf("the tag is malformed: what it names is not a %s", tag.Kind)
	}
	bundle.Facts = []document.Fact{{Label: "Commit", Text: commit.Name()}}
	ofCommit, err := describeCommit(store, commit)
	bundle.Add(ofCommit)
	bundle.Documents = append(bundle.Documents, gitview.TagDocuments(inner)...)
	return bundle, err
}
