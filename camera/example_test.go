package camera_test

import (
	"context"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"

	"github.com/pulse-qr/pulse-qr/camera"
)

// A folder of pictures stands in for a device here. For a real camera, call camera.Open("").
func Example() {
	folder, _ := os.MkdirTemp("", "frames")
	defer os.RemoveAll(folder)
	source, err := camera.Watch(folder)
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()

	file, _ := os.Create(filepath.Join(folder, "first.png"))
	_ = png.Encode(file, image.NewRGBA(image.Rect(0, 0, 640, 480)))
	file.Close()

	frame, err := source.Next(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(frame.Rect.Size())
	// Output: (640,480)
}
