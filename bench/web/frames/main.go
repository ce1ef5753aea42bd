// Command frames writes the simulated frames of bench/web, with what the native scanner reads in each.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/bench/scan/darkroom"
	"github.com/pulse-qr/pulse-qr/camera/scan"
)

type frame struct {
	File   string `json:"file"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Text   string `json:"text"`
	// First says that it is unrelated to the frame before, and Native that the native scanner read it.
	First  bool `json:"first"`
	Native bool `json:"native"`
}

func write(folder, name string, data []byte) {
	if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
		log.Fatal(err)
	}
}

func shoot(folder string, seed uint64, scenes, framesEach int) (frames []frame) {
	scanner := scan.New()
	for n := range scenes {
		scene := darkroom.Single(seed<<20 + uint64(n))
		scanner.Reset()
		for i := range framesEach {
			picture, texts := scene.Shoot()
			name := fmt.Sprintf("%d-%d.gray", framesEach, len(frames))
			write(folder, name, picture.Pix)
			native := slices.Contains(scanner.Scan(picture).Texts, texts[0])
			frames = append(frames, frame{name, picture.Rect.Dx(), picture.Rect.Dy(), texts[0], i == 0, native})
		}
	}
	return frames
}

func main() {
	folder := flag.String("folder", ".", "where to write")
	seed := flag.Uint64("seed", 7000, "chooses the frames")
	flag.Parse()
	rows := map[string][]frame{"cold": shoot(*folder, *seed, 120, 1), "video": shoot(*folder, *seed+1, 15, 12)}
	index, err := json.Marshal(rows)
	if err != nil {
		log.Fatal(err)
	}
	write(*folder, "frames.json", index)
}
