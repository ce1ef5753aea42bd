package agentui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/ui/look"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

// header is the tabs, Stop, and the banners that belong on every page.
type header struct {
	*ui
	content   fyne.CanvasObject
	bar       fyne.CanvasObject
	name      *look.Text
	tabs      []*look.Button
	underline []fyne.CanvasObject
	stop      *look.Button

	waiting, stopped, fault, sameUser, problem *look.Note
	mendClock                                  *look.Button
}

func newHeader(u *ui) *header {
	h := &header{ui: u, name: look.Strong("").Clipped()}
	row := look.Row(2)
	for i, t := range tabs() {
		button := look.NewButton(t.name, nil, func() { u.turnTo(i) }).As(widget.LowImportance)
		line := look.Fill(theme.ColorNamePrimary, strut(0, 3))
		h.tabs, h.underline = append(h.tabs, button), append(h.underline, line)
		row.Add(container.NewStack(container.New(layout.NewCustomPaddedLayout(7, 7, 0, 0), button), container.NewBorder(nil, line, nil, nil)))
	}
	// Resume is elsewhere, so that a double click on Stop stays stopped.
	h.stop = look.NewButton("Stop", theme.MediaStopIcon(), func() { u.do(u.w.Stop) }).As(widget.DangerImportance)
	h.stopped = look.NewBanner(look.NewButton("Resume", nil, func() { u.do(u.w.Resume) }))
	lock := look.NewButton("Lock", nil, func() { u.do(u.w.Lock) })
	h.bar = look.Column(0, look.Fill(look.ColorSurface, container.New(layout.NewCustomPaddedLayout(0, 0, margin, margin),
		look.Row(10, look.Logo(28), look.Grow(h.name), row, strut(look.Gap, 0), lock, h.stop))), widget.NewSeparator())

	h.mendClock = look.NewButton("Mend the clock…", nil, func() { u.open(u.clockSheet()) })
	h.waiting = look.NewBanner(look.NewButton("Show it", nil, func() { u.turnTo(nowTab) }).As(widget.HighImportance))
	h.fault, h.sameUser = look.NewBanner(h.mendClock), look.NewBanner()
	h.problem = look.NewBanner(look.NewButton("Dismiss", nil, func() { h.problem.SetError(nil) }))
	h.content = look.Column(0, h.bar, container.New(banners{}, h.waiting, h.stopped, h.fault, h.sameUser, h.problem))
	return h
}

func (h *header) update(v workstation.View) {
	look.Show(h.bar, h.unlocked() && (h.sheet == nil || !h.sheet.alone))
	h.name.Set(look.Legible(v.Name))
	for i, line := range h.underline {
		look.Show(line, i == h.tab)
	}
	look.Enable(h.stop, v.Phase == workstation.Ready)

	var waiting, stopped, fault, sameUser string
	elsewhere := h.sheet != nil || h.tab != nowTab
	if v.Phase == workstation.Stopped && elsewhere {
		stopped = "The gate is stopped, and refuses every request."
	}
	if v.Act != nil && elsewhere {
		waiting = "A request from " + v.Act.Delegate + " is waiting for the owner."
	}
	if v.WrongClock && h.sheet == nil && h.tab != nowTab {
		fault = "This computer's clock is earlier than the gate last saw it, so every request is refused."
	} else if v.Fault != "" && !v.WrongClock {
		fault = "The gate refuses every request. " + look.Reason(v.Fault)
	}
	if v.AllowSameUser && h.unlocked() {
		sameUser = "Delegates that run as this OS user may use real routes. They could take the credentials."
	}
	h.waiting.Set(look.Accent, waiting)
	h.stopped.Set(look.Warn, stopped)
	h.fault.Set(look.Bad, fault)
	look.Show(h.mendClock, v.WrongClock)
	h.sameUser.Set(look.Warn, sameUser)
}

// margin is between the window's edge and its content.
const margin = 16

// banners stacks those that are on show, and takes no room for none.
type banners struct{}

func (banners) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, o := range objects {
		if o.Visible() {
			size.Height += 8 + o.MinSize().Height
		}
	}
	return size
}

func (banners) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	top := float32(8)
	for _, o := range objects {
		o.Resize(fyne.NewSize(size.Width-2*margin, o.Size().Height))
		if o.Visible() {
			o.Resize(fyne.NewSize(o.Size().Width, o.MinSize().Height))
			o.Move(fyne.NewPos(margin, top))
			top += 8 + o.Size().Height
		}
	}
}

func strut(width, height float32) fyne.CanvasObject {
	empty := &canvas.Rectangle{}
	empty.SetMinSize(fyne.NewSize(width, height))
	return empty
}

func icon(resource fyne.Resource, side float32) fyne.CanvasObject {
	return container.NewCenter(container.NewGridWrap(fyne.NewSquareSize(side), widget.NewIcon(resource)))
}
