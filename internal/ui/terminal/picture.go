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
	return replaceFile(path, data.Bytes())
}

func replaceFile(path string, data []byte) error {
	partial := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".partial")
	if err := os.WriteFile(partial, data, 0o644); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// mirror keeps a picture file in step with the code on show.
type mirror struct {
	path  string
	shown *qrwire.Frame // nil until one is written
	wall  *qrwire.Wall
	fault error // of the last write, which is tried again at each view
}

// show returns an error only for a path that never worked. A later one must not end the app, and with it an act.
func (m *mirror) show(pg Page) error {
	if m.path == "" || m.fault == nil && m.shown != nil && *m.shown == pg.Frame && m.wall == pg.Wall {
		return nil
	}
	if pg.Wall != nil {
		m.fault = replaceFile(m.path, wallPNG(pg.Wall))
	} else {
		m.fault = SavePicture(m.path, pg.Frame)
	}
	if m.shown == nil && m.fault != nil {
		return m.fault
	}
	m.shown, m.wall = &pg.Frame, pg.Wall
	return nil
}

func (m *mirror) warning() string {
	if m.fault == nil {
		return ""
	}
	return "the --screen picture is out of date until its folder can be written again: " + m.fault.Error()
}
