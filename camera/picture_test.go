package camera

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func asPNG(t testing.TB, picture image.Image) []byte {
	var out bytes.Buffer
	must(t, png.Encode(&out, picture))
	return out.Bytes()
}

func asJPEG(t testing.TB, picture image.Image) []byte {
	var out bytes.Buffer
	must(t, jpeg.Encode(&out, picture, &jpeg.Options{Quality: 90}))
	return out.Bytes()
}

func readBytes(t testing.TB, data []byte) (*image.Gray, error) {
	path := filepath.Join(t.TempDir(), "picture")
	must(t, os.WriteFile(path, data, 0o600))
	return ReadPicture(path)
}

// odd is a size that leaves a JPEG's planes padded.
var odd = image.Rect(0, 0, 43, 29)

// halves paints the left 16 columns black and the rest in paper.
func halves(picture draw.Image, paper color.Color) draw.Image {
	draw.Draw(picture, picture.Bounds(), image.NewUniform(paper), image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(0, 0, 16, picture.Bounds().Dy()), image.Black, image.Point{}, draw.Src)
	return picture
}

func checkHalves(t *testing.T, got *image.Gray, paper int) {
	t.Helper()
	if got.Rect != odd || got.Stride != odd.Dx() {
		t.Fatalf("bounds %v, stride %d", got.Rect, got.Stride)
	}
	for i, shade := range got.Pix {
		want := paper
		if i%got.Stride < 16 {
			want = 0
		}
		if off := int(shade) - want; off < -3 || off > 3 {
			t.Fatalf("pixel %d is %d, want %d", i, shade, want)
		}
	}
}

func TestReadPictureTakesEveryPixelLayout(t *testing.T) {
	green := color.RGBA{G: 255, A: 255}
	for name, c := range map[string]struct {
		file  []byte
		paper int
	}{
		"gray":            {asPNG(t, halves(image.NewGray(odd), color.White)), 255},
		"gray, 16 bits":   {asPNG(t, halves(image.NewGray16(odd), color.Gray16{Y: 0x8000})), 128},
		"colour":          {asPNG(t, halves(image.NewRGBA(odd), green)), 150},
		"colour, 16 bits": {asPNG(t, halves(image.NewRGBA64(odd), green)), 150},
		"clear":           {asPNG(t, halves(image.NewNRGBA(odd), color.Transparent)), 255},
		"half clear":      {asPNG(t, halves(image.NewNRGBA(odd), color.NRGBA{A: 128})), 127},
		"clear, 16 bits":  {asPNG(t, halves(image.NewNRGBA64(odd), color.Transparent)), 255},
		"palette and clear": {
			asPNG(t, halves(image.NewPaletted(odd, color.Palette{color.Transparent, color.Black}), color.Transparent)),
			255,
		},
		"gray JPEG":   {asJPEG(t, halves(image.NewGray(odd), color.White)), 255},
		"colour JPEG": {asJPEG(t, halves(image.NewRGBA(odd), green)), 150},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := readBytes(t, c.file)
			must(t, err)
			checkHalves(t, got, c.paper)
		})
	}
	// Go can read a CMYK JPEG, but not write one.
	checkHalves(t, toGray(halves(image.NewCMYK(odd), green)), 150)
}

func TestReadPictureSaysWhatIsWrong(t *testing.T) {
	whole := asPNG(t, halves(image.NewGray(odd), color.White))
	huge := bytes.Clone(whole)
	binary.BigEndian.PutUint32(huge[16:], 100_000)
	binary.BigEndian.PutUint32(huge[20:], 100_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for want, file := range map[string][]byte{
		"not a PNG or JPEG":      []byte("GIF89a and so on"),
		"save it as one of":      nil,
		"cannot be read":         whole[:len(whole)-20],
		"100000 by 100000 pixel": huge,
	} {
		if _, err := readBytes(t, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzPicture(f *testing.F) {
	f.Add(asPNG(f, halves(image.NewNRGBA(odd), color.Transparent)))
	f.Add(asJPEG(f, halves(image.NewRGBA(odd), color.White)))
	f.Fuzz(func(t *testing.T, data []byte) {
		picture, err := decodePicture(bytes.NewReader(data))
		if err != nil {
			return
		}
		size := picture.Bounds().Size()
		if gray := toGray(picture); gray.Rect != (image.Rectangle{Max: size}) || len(gray.Pix) != size.X*size.Y {
			t.Fatalf("%v became %v with %d pixels", size, gray.Rect, len(gray.Pix))
		}
	})
}

func BenchmarkReadPicture(b *testing.B) {
	photo := image.NewRGBA(image.Rect(0, 0, 4000, 3000))
	for i := range photo.Pix {
		photo.Pix[i] = byte(i/4%4000/16+i*i>>7%8) | byte(i%4/3*255)
	}
	for name, file := range map[string][]byte{"12MP.jpg": asJPEG(b, photo), "12MP.png": asPNG(b, photo)} {
		path := filepath.Join(b.TempDir(), name)
		must(b, os.WriteFile(path, file, 0o600))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := ReadPicture(path)
				must(b, err)
			}
		})
	}
}
