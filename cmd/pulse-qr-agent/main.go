// Command pulse-qr-agent is the workstation's side of Pulse QR: it holds the
// credentials, and acts only on what the owner approves on their phone.
package main

import "github.com/alecthomas/kong"

type commands struct {
	delegateCommands `embed:""`

	Scan    scanCommand    `cmd:"" help:"Read the QR codes in pictures."`
	Inspect inspectCommand `cmd:"" help:"Say what the gate would make of a pulse. It authorises nothing."`
}

func main() {
	parser := kong.Parse(&commands{},
		kong.Name("pulse-qr-agent"),
		kong.Description("Acts only on what the owner approves on their phone."))
	parser.FatalIfErrorf(parser.Run())
}
