package phoneui

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

var smallest = fyne.NewSize(320, 568)

// signer has the smallest phone, and a ticket to sign with.
func signer(t testing.TB) *hand {
	h := ready(t)
	h.window.Resize(smallest)
	h.ok(h.Workstation.Propose("local", "sign-file", "sign-git"))
	h.ok(h.Grant(nil))
	return h
}

func (h *hand) signFile(name, text string) *rig.Pending {
	return h.Submit(rig.WithFile(rig.NewAsk(h.Delegate, "sign-file"), "file", name, []byte(text)))
}

// firstCommit asks to sign a commit that adds these texts, as file-000 and so on.
func (h *hand) firstCommit(texts ...string) workstation.Ask {
	infos, contents := map[gitobject.ID]gitobject.Info{}, map[gitobject.ID]string{}
	put := func(kind gitobject.Kind, data string) gitobject.ID {
		id := gitobject.SHA1.Sum(kind, data)
		infos[id], contents[id] = gitobject.Info{ID: id, Kind: kind, Size: int64(len(data))}, data
		return id
	}
	var tree strings.Builder
	for i, text := range texts {
		fmt.Fprintf(&tree, "100644 file-%03d\x00%s", i, string(put(gitobject.BlobKind, text)))
	}
	const who = "A <a@example.org> 1 +0000"
	root := put(gitobject.TreeKind, tree.String())
	ask := rig.NewAsk(h.Delegate, "sign-git",
		fmt.Sprintf("object=tree %s\nauthor %s\ncommitter %s\n\nStart\n", root, who, who))
	ask.Attachment = func(_ context.Context, question []byte, read func(io.Reader) error) error {
		want, _ := gitobject.ParseWant(question)
		var wanted []gitobject.Info
		for _, id := range want.IDs {
			wanted = append(wanted, infos[id])
		}
		var answer bytes.Buffer
		_ = want.WriteAnswer(&answer, wanted, func(object gitobject.Info) error {
			_, err := answer.WriteString(contents[object.ID])
			return err
		})
		return read(&answer)
	}
	return ask
}

// code is so many bytes of lines that compress about as source does.
func code(seed uint64, size int) string {
	random := rand.New(rand.NewPCG(seed, 1))
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "\tif total_%d, err := ledger.Post(account, %d); err != nil {\n\t\treturn err\n\t}\n",
			random.IntN(1e4), random.IntN(1e9))
	}
	return text.String()
}

// onFirstScreen fails unless the text lies between the header and the footer, with no scrolling.
func (h *hand) onFirstScreen(text string) {
	h.t.Helper()
	h.drain()
	reader, place := h.ui.shown.reader, fyne.CurrentApp().Driver().AbsolutePositionForObject
	var visible strings.Builder
	for _, row := range widgetstest.All[*canvas.Text](reader) {
		if y := place(row).Y - place(reader).Y; y >= 0 && y+row.Size().Height <= reader.Size().Height {
			visible.WriteString(strings.ReplaceAll(row.Text, " ", ""))
		}
	}
	if !strings.Contains(visible.String(), strings.ReplaceAll(text, " ", "")) {
		h.t.Errorf("%q is not on the first screen: %s", text, visible.String())
	}
}

func (h *hand) lastDecisionSays(text string) {
	h.t.Helper()
	last := h.Phone.Views.Get().Decisions
	decisions, err := h.Phone.History(last, last)
	h.ok(err)
	if words := decisions[0].OpenedWords(); !strings.Contains(words, text) {
		h.t.Errorf("the history says %q", words)
	}
}

func TestAPaymentFitsTheSmallestScreen(t *testing.T) {
	h := ready(t)
	h.window.Resize(smallest)
	h.Ask("pay", "to=Müller & Söhne", "amount=249.90", "memo=Invoice 2041")
	h.sees("Slide to approve")
	for _, text := range []string{"249.90 USD to Müller & Söhne", "local · pay · Demo workstation", "Invoice 2041"} {
		h.onFirstScreen(text)
	}
}

func TestALargeLineAmongSmallOnesIsOnTheFirstScreen(t *testing.T) {
	h := withRoute(t, longBatch)
	h.window.Resize(smallest)
	var args []payload.Arg
	for line := 1; line <= 201; line++ {
		args = append(args,
			payload.Arg{Name: "to", Value: fmt.Sprint("Shop ", line), Line: line},
			payload.Arg{Name: "amount", Value: either(line == 137, "4999", "12"), Line: line})
	}
	pending := h.Submit(rig.NewAskWith(h.Delegate, "big", args))
	h.sees("Read on")
	h.onFirstScreen("7,399.00 EUR in 201 lines Line 137: 4,999.00 EUR to Shop 137")
	h.press(fyne.KeyEnd)
	h.slide()
	h.ends(pending, outcome.Allow)
	h.lastDecisionSays("did not open the lines")
}

func TestWhatIsNotShownMustBeAcknowledged(t *testing.T) {
	h := signer(t)
	pending := h.signFile("app.bin", "\x00\x01\x02")
	h.sees("Not shown")
	h.onFirstScreen("app.bin: 3 bytes, it is not text")
	h.press(fyne.KeyEnd)
	h.slide()
	h.undecided("a slide without the acknowledgement")
	h.tap("First tick the box")
	h.onFirstScreen("I know that")
	h.tap("I know that")
	h.slide()
	h.ends(pending, outcome.Allow)
}

func TestTheReaderKeepsItsPlaceUnderAFreshChallenge(t *testing.T) {
	h := signer(t)
	toPhone := h.ToPhone
	h.ToPhone = func(frame qrwire.Frame) {
		if h.Phone.Views.Get().Act == nil {
			toPhone(frame)
		}
	}
	pending := h.Submit(h.firstCommit(code(1, 900_000), "one\nDELETE FROM users; -- \u202E\n", code(2, 9000)))
	h.sees("Receiving")
	h.press(fyne.KeyEnd)
	h.slide()
	h.undecided("a slide before the documents were in")
	h.ToPhone = toPhone
	h.sees("file-001")
	h.onFirstScreen("1 invisible character (1 direction-changing)")
	h.tap("file-002")
	h.sees("b/file-002")
	h.tap("Search")
	h.fill("delete from")
	widgetstest.All[*entry](h.ui)[0].TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	h.sees("1 of 1")
	h.sees(`\u{202E}`)

	h.Advance(3 * time.Minute)
	h.until("a fresh challenge", func() bool { return h.ui.view.Act.Approvable })
	h.sees("+DELETE FROM users;")
	h.press(fyne.KeyEscape)
	h.press(fyne.KeyEscape)
	h.sees("Approve this?")
	h.press(fyne.KeyEnd)
	h.slide()
	h.ends(pending, outcome.Allow)
	h.lastDecisionSays("under 1% of the documents")
}

// BenchmarkFirstScreen times a 4 MiB diff from its last code to the painted overview, and on to its painted
// first page. That takes in unpacking and checking it. Painting is Fyne's, in software.
func BenchmarkFirstScreen(b *testing.B) {
	const files, goal = 100, 100 * time.Millisecond
	h := signer(b)
	var arrived time.Time
	h.ToPhone = func(frame qrwire.Frame) {
		if act := h.Phone.Views.Get().Act; act == nil || act.Documents == nil {
			arrived = time.Now()
			h.Phone.Receive(frame.Text)
		}
	}
	var overviews, pages []time.Duration
	for round := uint64(0); b.Loop(); round++ {
		var texts []string
		for i := range uint64(files) {
			texts = append(texts, code(round*files+i, 39_000))
		}
		pending := h.Submit(h.firstCommit(texts...))
		h.sees("Receiving")
		h.window.Canvas().Capture()
		for h.Phone.Views.Get().Act.Documents == nil {
			h.Step()
		}
		h.ui.redraw()
		h.window.Canvas().Capture()
		overviews = append(overviews, time.Since(arrived))
		changes := h.button("Changes")
		tapped := time.Now()
		changes.OnTapped()
		h.window.Canvas().Capture()
		pages = append(pages, overviews[round]+time.Since(tapped))

		if list := h.ui.view.Act.List; list.TextBytes() < document.MaxBytes*95/100 || !h.shows("b/file-000") {
			b.Fatalf("%d bytes, and the screen says %s", list.TextBytes(), widgetstest.Words(h.ui))
		}
		pending.Withdraw()
		pending.Wait()
		h.Phone.Dismiss()
	}
	median := func(times []time.Duration) time.Duration { return slices.Sorted(slices.Values(times))[len(times)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(overviews).Seconds()*1000, "overview-ms")
	b.ReportMetric(median(pages).Seconds()*1000, "first-page-ms")
	if median(pages) > goal {
		b.Errorf("the first page took %v; the goal is %v", median(pages), goal)
	}
}
