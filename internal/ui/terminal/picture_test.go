package terminal

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

func TestTheMirrorOutlivesItsFolder(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "screen")
	picture, frame := mirror{path: filepath.Join(folder, "code.png")}, Page{Frame: qrwire.Frame{Text: "1"}}
	if picture.show(frame) == nil {
		t.Error("a folder that never existed is accepted")
	}
	err := errors.Join(os.Mkdir(folder, 0o700), picture.show(Page{}), os.RemoveAll(folder), picture.show(frame))
	if err != nil || picture.warning() == "" {
		t.Errorf("with the folder gone: %v, warning %q", err, picture.warning())
	}
	err = errors.Join(os.Mkdir(folder, 0o700), picture.show(frame))
	if _, missing := os.Stat(picture.path); err != nil || missing != nil || picture.warning() != "" {
		t.Errorf("with the folder back: %v, %v, warning %q", err, missing, picture.warning())
	}
}
