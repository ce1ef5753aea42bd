package terminal

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

// SavePicture writes a frame as a PNG file, which a reader never sees half written. The zero Frame is a blank.
func SavePicture(path string, frame qrwire.Frame) error {
	const pixelsPerModule = 6
	picture := image.NewGray(image.Rect(0, 0, 64, 64))
	if frame.Text != "" {
		picture = frame.Enlarged(pixelsPerModule)
	}
	var data bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, picture); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".partial")
	if err := os.WriteFile(partial, data.Bytes(), 0o644); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

type mirror struct {
	path  string
	shown *qrwire.Frame
}

func (m *mirror) show(frame qrwire.Frame) error {
	if m.path == "" || m.shown != nil && *m.shown == frame {
		return nil
	}
	m.shown = &frame
	return SavePicture(m.path, frame)
}
