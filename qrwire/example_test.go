package qrwire_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

func Example() {
	sender, err := qrwire.NewSender(qrwire.ToWebcam, []byte(strings.Repeat("light ", 60)))
	if err != nil {
		log.Fatal(err)
	}
	sender.Next() // the camera misses the first frame

	var receiver qrwire.Receiver
	for {
		frame := sender.Next() // show frame.Picture() for frame.Hold
		message, err := receiver.Add(frame.Text)
		if err != nil {
			log.Print(err)
		}
		fmt.Println(receiver.Progress())
		if message != nil {
			fmt.Println(len(message), "bytes")
			return
		}
	}
	// Output:
	// 1 2
	// 2 2
	// 360 bytes
}
