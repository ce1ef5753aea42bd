package workstationui

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/ui/qrview"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

// spread takes the whole screen in place of the Now page, while long documents are on their way to the phone.
type spread struct {
	*ui
	content       fyne.CanvasObject
	wall          *qrview.Wall
	remark, clock *widgets.Text
	// declined is the request for which the operator wants the window as it was.
	declined string
	// on says that it is on show, and tookScreen that the window was not full screen before.
	on, tookScreen bool
}

func newSpread(u *ui) *spread {
	s := &spread{
		ui: u, wall: qrview.NewWall(u.w.SetRoom),
		remark: widgets.Body("").Clipped(), clock: widgets.Caption("").Unwrapped(),
	}
	stop := widgets.NewButton("Stop", theme.MediaStopIcon(), func() { u.do(u.w.Stop) }).As(widget.DangerImportance)
	items := widgets.Row(10, widgets.Grow(s.remark), s.clock, widgets.NewButton("Smaller (Esc)", nil, s.decline), stop)
	inset := container.New(layout.NewCustomPaddedLayout(0, 0, margin, margin), items)
	s.content = widgets.Column(0, widgets.Fill(widgets.ColorSurface, inset), widgets.Grow(s.wall))
	return s
}

// update takes the screen or gives it back, and reports whether the spread is on show.
func (s *spread) update(v workstation.View) bool {
	wanted := v.WantsWholeScreen() && s.announced != s.declined && s.sheet == nil && s.tab == nowTab
	switch {
	case wanted && !s.on && !s.window.FullScreen():
		s.tookScreen = true
		s.window.SetFullScreen(true)
	case !wanted && s.tookScreen:
		s.tookScreen = false
		s.window.SetFullScreen(false)
	}
	s.on = wanted
	widgets.Show(s.header.content, !wanted)
	if !wanted {
		s.wall.SetWall(nil)
		return false
	}
	s.wall.SetWall(v.Wall)
	s.clock.Set(clockOf(v))
	asks := workstation.Dotted("Point the phone here, sideways, until it has the documents",
		widgets.Legible(v.Prompt().Title), v.Act.Delegate)
	s.remark.Set(cmp.Or(widgets.Reason(v.Notice), s.cameraTrouble(), asks))
	return true
}

func (s *spread) cameraTrouble() string {
	if err := s.w.Watcher.Sights.Get().Err; err != nil {
		return "The camera is not working. " + widgets.Problem(err)
	}
	return ""
}

func (s *spread) decline() {
	s.declined = s.announced
	s.draw()
}
