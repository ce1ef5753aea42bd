package main

type scanCommand struct {
	JSON  bool     `help:"Print one JSON line for each file."`
	Video bool     `help:"Treat the files as consecutive frames of one camera."`
	Files []string `arg:"" name:"file" help:"PNG or JPEG pictures."`
}
