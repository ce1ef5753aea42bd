// Package phoneui draws the phone app.
package phoneui

import (
	"context"
	"path/filepath"
	"runtime"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/handset"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/statedir"
	"github.com/pulse-qr/pulse-qr/internal/ui/qrview"
)

// onHandset is false for a desktop build with the mobile tag.
const onHandset = runtime.GOOS == "android" || runtime.GOOS == "ios"

func run(ctx context.Context, app fyne.App, config phone.Config) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	window := app.NewWindow("Pulse QR Phone")
	window.Resize(fyne.NewSize(360, 740))
	p, err := open(app, config)
	if err != nil {
		window.SetContent(&widget.Label{Text: err.Error(), Wrapping: fyne.TextWrapWord})
		window.ShowAndRun()
		return err
	}
	var running sync.WaitGroup
	running.Go(func() { p.Run(ctx) })
	if onHandset {
		app.Lifecycle().SetOnExitedForeground(p.Background)
		app.Lifecycle().SetOnEnteredForeground(p.Foreground)
	}
	window.SetContent(Content(ctx, window, p))
	quit := context.AfterFunc(ctx, func() { fyne.Do(app.Quit) })
	window.ShowAndRun()
	quit()
	stop()
	running.Wait()
	return p.Close()
}

func open(app fyne.App, config phone.Config) (*phone.Phone, error) {
	if config.Dir == "" {
		config.Dir = statedir.Default("phone")
		if onHandset {
			config.Dir = filepath.Join(app.Storage().RootURI().Path(), "state")
		}
	}
	if handset.HasKeyStore && config.KeyStore == nil {
		config.KeyStore = keyStore{}
	}
	if err := handset.Protect(config.Dir); err != nil {
		return nil, err
	}
	return phone.Open(config)
}

type keyStore struct{}

func (keyStore) Seal(ctx context.Context, secret []byte) ([]byte, error) {
	return handset.Seal(ctx, secret)
}

func (keyStore) Unseal(ctx context.Context, sealed []byte) ([]byte, error) {
	return handset.Unseal(ctx, sealed)
}

// Content is the whole app for a phone that its caller runs. It follows the phone until ctx ends.
func Content(ctx context.Context, _ fyne.Window, p *phone.Phone) fyne.CanvasObject {
	code := qrview.NewCode()
	go func() {
		for view := range p.Views.Watch(ctx) {
			fyne.DoAndWait(func() { code.SetFrame(view.Frame) })
		}
	}()
	return code
}
