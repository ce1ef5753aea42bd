package phoneui

import (
	"time"

	"fyne.io/fyne/v2"
)

// longestTap is longer than any touch that Fyne takes for a tap.
const longestTap = 400 * time.Millisecond

// stillness keeps the layout as it is while a phone's keyboard comes or goes. That starts as a finger
// comes down, but Fyne picks what was tapped as it lifts, and would pick whatever had moved there.
type stillness struct {
	timer   *time.Timer // nil while the layout is free
	awaited fyne.Size   // zero unless a resize is held back
}

// holdStill is called when a field gets or loses the focus.
func (u *ui) holdStill() {
	if !byTouch() {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(longestTap, func() {
		fyne.Do(func() {
			if u.still.timer == timer {
				u.settle()
			}
		})
	})
	u.still.timer = timer
}

// settle frees the layout, and gives it the size that was held back.
func (u *ui) settle() {
	size := u.still.awaited
	u.still = stillness{}
	if !size.IsZero() {
		u.Resize(size)
	}
}

// Resize keeps a field in view when a phone's keyboard takes half the screen.
func (u *ui) Resize(size fyne.Size) {
	if u.still.timer != nil && size.Width == u.Size().Width {
		u.still.awaited = size
		return
	}
	u.still.awaited = fyne.Size{}
	u.BaseWidget.Resize(size)
	if field, ok := u.canvas.Focused().(*entry); ok {
		u.reveal(field)
	}
}
