package camera

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format
	"io"
	"os"
)

// maxPixels admits a 64-megapixel photo.
const maxPixels = 1 << 26

// ReadPicture reads a PNG or JPEG file as a gray frame. What is transparent comes out
// white, or black if the rest is light. A picture of over 67 megapixels is refused
// before decoding.
func ReadPicture(path string) (*image.Gray, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	picture, err := decodePicture(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	gray := toGray(picture)
	darkenBackdrop(gray, picture)
	return gray, nil
}

func decodePicture(r io.Reader) (image.Image, error) {
	// The decoder gets the very header that was checked, even if the file changes.
	var header bytes.Buffer
	config, _, err := image.DecodeConfig(io.TeeReader(io.LimitReader(r, maxHeader), &header))
	if errors.Is(err, image.ErrFormat) {
		return nil, errors.New("not a PNG or JPEG picture: save it as one of those")
	}
	if err != nil {
		return nil, damaged(err)
	}
	if pixels := int64(config.Width) * int64(config.Height); pixels <= 0 || pixels > maxPixels {
		return nil, fmt.Errorf("the picture is %d by %d pixels: use one of at most %d megapixels",
			config.Width, config.Height, maxPixels/1_000_000)
	}
	picture, _, err := image.Decode(io.MultiReader(&header, r))
	if err != nil {
		return nil, damaged(err)
	}
	return picture, nil
}

// maxHeader bounds the metadata ahead of a picture's size, which is held in memory.
const maxHeader = 64 << 20

func damaged(err error) error {
	return fmt.Errorf("the picture cannot be read (%w): save it again as a PNG or JPEG", err)
}
