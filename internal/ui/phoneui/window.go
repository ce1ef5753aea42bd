package phoneui

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/phone/diskstore"
	"github.com/pulse-qr/pulse-qr/internal/platform/mobileos"
	"github.com/pulse-qr/pulse-qr/internal/ui/phonewords"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// onMobileOS is false for a desktop build with the mobile tag.
const onMobileOS = runtime.GOOS == "android" || runtime.GOOS == "ios"

func run(ctx context.Context, app fyne.App, dir string, config phone.Config, enter func(*phone.Phone) error) error {
	widgets.Apply(app)
	window := app.NewWindow("Pulse QR Phone")
	window.SetPadded(false)
	window.Resize(fyne.NewSize(360, 740))
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cancelQuit := context.AfterFunc(ctx, func() { fyne.Do(app.Quit) })

	p, err := open(app, dir, config)
	if err != nil {
		window.SetContent(cannotOpen(err))
		window.ShowAndRun()
		cancelQuit()
		return err
	}
	if enter != nil {
		if err := enter(p); err != nil {
			cancelQuit()
			return errors.Join(err, p.Close())
		}
	}
	var running sync.WaitGroup
	running.Go(func() { p.Run(ctx) })
	u := newUI(ctx, window.Canvas(), p)
	// Fyne starts again when Android replaces the activity.
	app.Lifecycle().SetOnStarted(sync.OnceFunc(func() {
		go mobileos.Follow(ctx, mobileos.Moves{Covered: p.Cover, Left: p.Background, Returned: func() {
			p.Foreground()
			fyne.Do(u.cameForward)
		}})
	}))
	window.Canvas().SetOnTypedKey(u.TypedKey)
	window.SetContent(u)
	u.takeFocus()
	window.ShowAndRun()
	cancelQuit()
	stop()
	running.Wait()
	return p.Close()
}

func open(app fyne.App, dir string, config phone.Config) (*phone.Phone, error) {
	if dir == "" {
		dir = diskstore.DefaultDir()
		if onMobileOS {
			dir = filepath.Join(app.Storage().RootURI().Path(), "state")
		}
	}
	if mobileos.HasKeyStore && config.KeyStore == nil {
		config.KeyStore = keyStore{}
	}
	if err := mobileos.Protect(dir); err != nil {
		return nil, err
	}
	return diskstore.OpenPhone(dir, config)
}

func cannotOpen(err error) fyne.CanvasObject {
	text := widgets.Problem(err) + when(onMobileOS,
		" If this goes on, clear the app's data or install it again, and pair anew.")
	news := phonewords.News{Title: "Pulse QR cannot start", Text: text}
	return widgets.Pad(margin, widgets.Column(widgets.Gap,
		widgets.Grow(), announcement(newEmblem(widgets.Bad, theme.ErrorIcon()), news),
		widgets.Grow()))
}

type keyStore struct{}

func (keyStore) Seal(ctx context.Context, secret []byte) ([]byte, error) {
	return mobileos.Seal(ctx, secret)
}

func (keyStore) Unseal(ctx context.Context, sealed []byte) ([]byte, error) {
	return mobileos.Unseal(ctx, sealed)
}
