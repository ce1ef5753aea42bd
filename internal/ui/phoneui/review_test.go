package phoneui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

func TestAnActIsReadApprovedAndRemembered(t *testing.T) {
	h := ready(t)
	fields := []string{"to=José **Díaz**", "amount=12,50", "memo=Invoice 2041, [see](x)"}
	pending := h.Ask("pay", fields...)
	h.sees("Approve this?")
	for _, text := range []string{
		"Demo workstation", "local", "12.50 USD", "José **Díaz**", "Invoice 2041, [see](x)", "PULSE ONLY", "PRACTICE",
	} {
		if !h.shows(text) {
			t.Errorf("%q is missing", text)
		}
	}
	h.slide()
	h.sees("Valid for")
	h.ends(pending, outcome.Allow)
	h.sees("Carried out")
	h.tap("Done")

	pending = h.Ask("pay", fields...)
	h.sees("Seen before: you approved")
	h.tap("Deny")
	h.sees("stops waiting")
	h.ends(pending, outcome.Denied)
	h.sees("Nothing was done")
	h.press(fyne.KeyReturn)

	h.tap("History")
	h.sees("2 decisions")
	widgetstest.All[interface {
		fyne.CanvasObject
		Select(int)
	}](h.ui)[0].Select(1)
	h.sees("Invoice 2041")
}

func TestOnlyAWholeDeliberateGestureApproves(t *testing.T) {
	h := ready(t)
	pending := h.pay("1")
	s := h.ui.shown.slider
	end := s.Size().Width - 10

	touch(s, 30)
	drag(s, end/2)
	s.DragEnd()
	drag(s, end)
	h.undecided("half a slide, and a flick's momentum")
	touch(s, end-60)
	drag(s, end+200)
	h.undecided("a slide from the middle")
	for range 10 {
		h.press(fyne.KeyReturn)
		h.press(fyne.KeySpace)
		h.ui.TypedKey(&fyne.KeyEvent{Name: fyne.KeyRight})
	}
	h.undecided("Enter, Space, or a key that was already down")
	h.ui.shownAt = time.Now().Add(time.Hour)
	test.Tap(h.button("Deny"))
	h.undecided("a tap meant for the screen before")

	for range keySteps {
		h.undecided("too few presses")
		h.press(fyne.KeyRight)
	}
	h.ends(pending, outcome.Allow)
}

func TestAGestureCannotCarryOverToAnotherAct(t *testing.T) {
	h := ready(t)
	first := h.pay("1")
	old := h.ui.shown.slider
	touch(old, 30)
	drag(old, 200)
	right := &fyne.KeyEvent{Name: fyne.KeyRight}
	h.ui.KeyDown(right)

	first.Withdraw()
	first.Wait()
	h.Ask("pay", "to=Mallory", "amount=900")
	h.sees("Next request")
	h.lacks("Mallory")
	h.tap("Next request")
	h.sees("Mallory")

	drag(old, 340)
	drag(h.ui.shown.slider, 340)
	for range 10 {
		h.ui.TypedKey(right)
	}
	h.undecided("a gesture begun on the act before")
}

func TestALapsedOrPausedApprovalSaysSo(t *testing.T) {
	h := ready(t)
	pending := h.pay("1")
	h.slide()
	h.Phone.Cover()
	h.Phone.Foreground()
	h.sees("Point the phone at the workstation again")
	toWorkstation := h.ToWorkstation
	h.ToWorkstation = func(qrwire.Frame) {}
	h.Advance(40 * time.Second)
	h.sees("the code has run out")
	h.ToWorkstation = toWorkstation
	h.slide()
	h.ends(pending, outcome.Allow)
}

const longText = "[[field]]\nname = 'body'\ntype = 'multiline'\n"

const longBatch = "currency = 'EUR'\namount = 'amount'\nbudget = '90000'\n" +
	"[[line]]\nname = 'to'\n[[line]]\nname = 'amount'\ntype = 'money'\n"

func askBatch(h *hand, lines int) {
	var args []payload.Arg
	for line := 1; line <= lines; line++ {
		args = append(args,
			payload.Arg{Name: "to", Value: fmt.Sprintf("Supplier %d Ltd", line), Line: line},
			payload.Arg{Name: "amount", Value: "7.25", Line: line})
	}
	h.Submit(rig.NewAskWith(h.Delegate, "big", args))
	_, err := h.Review()
	h.ok(err)
	h.sees("Largest")
}

func TestALongTextIsShownWholeBeforeItCanBeApproved(t *testing.T) {
	h := withRoute(t, longText)
	var body strings.Builder
	for i := range 25 {
		fmt.Fprintf(&body, "Paragraph %d has a few words, %s and%sa gap.\n", i, strings.Repeat("W", 3*i),
			strings.Repeat(" ", 2*i+1))
	}
	pending := h.Ask("big", "body="+body.String())
	h.sees("Read on")
	h.slide()
	h.undecided("a slide before the end was in view")

	reader, seen := h.ui.shown.reader, map[fyne.Position]bool{}
	var read strings.Builder
	for more := true; more; {
		for _, row := range widgetstest.All[*canvas.Text](reader) {
			if row.TextSize > 14 || row.TextSize < 13 || seen[row.Position()] {
				continue
			}
			seen[row.Position()] = true
			read.WriteString(row.Text[1:])
			size := fyne.MeasureText(strings.TrimRight(row.Text, " "), row.TextSize, row.TextStyle)
			if right := row.Position().X + size.Width; right > 360-2*margin+0.5 {
				t.Errorf("%q ends at %v", row.Text, right)
			}
		}
		more = h.shows("Read on")
		if more {
			h.tap("Read on")
		}
	}
	if want := strings.ReplaceAll(h.ui.view.Act.Act.Lines[0].Text, "\n", ""); read.String() != want {
		t.Errorf("read %q\nwant %q", read.String(), want)
	}
	h.sees("Slide to approve")
	h.slide()
	h.ends(pending, outcome.Allow)
}

func TestABatchDrawsOnlyWhatIsInView(t *testing.T) {
	h := withRoute(t, longBatch)
	askBatch(h, payload.MaxLines)
	h.tap("The batch's 1,000 lines")
	h.press(fyne.KeyEnd)
	h.sees("7.25 EUR Supplier 1000 Ltd")
	if drawn := len(widgetstest.All[*canvas.Text](h.ui)); drawn > 100 {
		t.Errorf("%d texts are drawn", drawn)
	}
}

// BenchmarkLargestActs times what the owner waits for, short of painting.
func BenchmarkLargestActs(b *testing.B) {
	text, batch := withRoute(b, longText), withRoute(b, longBatch)
	text.Ask("big", "body="+strings.Repeat("A line of the longest text that an act can have. ", 1330))
	_, err := text.Review()
	text.ok(err)
	text.drain()
	askBatch(batch, payload.MaxLines)
	for name, h := range map[string]*hand{"text": text, "batch": batch} {
		b.Run(name+"/open", func(b *testing.B) {
			for b.Loop() {
				h.ui.taskKey = taskKey{}
				h.ui.redraw()
			}
		})
		b.Run(name+"/turn a page", func(b *testing.B) {
			for b.Loop() {
				below, _ := h.ui.shown.reader.Below()
				h.press(either(below > 0, fyne.KeyPageDown, fyne.KeyHome))
			}
		})
		b.Run(name+"/new view", func(b *testing.B) {
			for b.Loop() {
				h.ui.redraw()
			}
		})
	}
}

func TestLettersThatNoFontHasAreWrittenOut(t *testing.T) {
	h := ready(t)
	h.Ask("pay", "to=Ωж\U00010B00\U00010B01", "amount=1")
	h.sees("Approve this?")
	// A machine may have a font for Avestan. Then the letters are drawn as they are.
	if h.shows(`Ωж\u{10B00}\u{10B01}`) == (width("\U00010B00") != width("\u0378")) {
		t.Errorf("the screen says %s", widgetstest.Words(h.ui))
	}
}

func width(text string) float32 { return fyne.MeasureText(text, 1000, fyne.TextStyle{}).Width }
