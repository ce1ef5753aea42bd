// Command pulse-qr-agent is the workstation's side of Pulse QR: it holds the
// credentials, and acts only on what the owner approves on their phone.
package main

import (
	"os"

	"github.com/alecthomas/kong"

	"github.com/pulse-qr/pulse-qr/internal/ui/launch"
)

type commands struct {
	Home    home             `embed:""`
	Version kong.VersionFlag `help:"Print the release, commit and format versions."`

	Start  runCommand     `cmd:"" group:"Running the gate:" name:"run" default:"withargs" help:"Run the gate, in a window or this terminal. The default command."`
	Demo   demoCommand    `cmd:"" group:"Running the gate:" help:"Show both apps at work, with simulated light and money."`
	Status statusCommand  `cmd:"" group:"Running the gate:" help:"Say what the gate is doing."`
	Watch  watchCommand   `cmd:"" group:"Running the gate:" help:"Show the running gate's screen in this terminal."`
	Unlock unlockCommand  `cmd:"" group:"Running the gate:" help:"Unlock the running gate."`
	Lock   controlCommand `cmd:"" group:"Running the gate:" help:"Stop the gate and drop its keys."`
	Stop   controlCommand `cmd:"" group:"Running the gate:" help:"Refuse the waiting act and every request, until resume."`
	Resume controlCommand `cmd:"" group:"Running the gate:" help:"Take requests again."`
	Listen controlCommand `cmd:"" group:"Running the gate:" help:"Turn the camera on for two minutes, to scan a revoke."`
	Log    logCommands    `cmd:"" group:"Running the gate:" help:"Read, export and verify the signed log."`

	Init     initCommand           `cmd:"" group:"Setting up:" help:"Create the workstation's keys."`
	Pair     pairCommand           `cmd:"" group:"Setting up:" help:"Pair the owner's phone."`
	Ticket   ticketCommand         `cmd:"" group:"Setting up:" help:"Propose a new or renewed ticket to the owner."`
	Delegate delegateAdminCommands `cmd:"" group:"Setting up:" help:"Add and remove delegates."`
	Secret   secretCommands        `cmd:"" group:"Setting up:" help:"Keep the routes' secrets."`
	Camera   cameraCommand         `cmd:"" group:"Setting up:" help:"List the cameras, or choose one."`
	SameUser sameUserCommand       `cmd:"" group:"Setting up:" help:"Allow or deny real routes to delegates that run as the gate's OS user."`

	delegateCommands `embed:""`

	Doctor     doctorCommand     `cmd:"" group:"On a bad day:" help:"Check camera, clock, permissions and users, and name each fix."`
	Unpair     unpairCommand     `cmd:"" group:"On a bad day:" help:"Forget a lost phone, and end every ticket."`
	Passphrase passphraseCommand `cmd:"" group:"On a bad day:" help:"Change the passphrase, given the old one or the recovery key."`
	Backup     backupCommand     `cmd:"" group:"On a bad day:" help:"Write a sealed backup."`
	Restore    restoreCommand    `cmd:"" group:"On a bad day:" help:"Restore a backup. It ends every ticket, and unpairs."`
	ResetClock resetClockCommand `cmd:"" group:"On a bad day:" help:"Recover from a clock that was once far ahead. It ends every ticket."`

	Scan    scanCommand    `cmd:"" help:"Read the QR codes in pictures."`
	Inspect inspectCommand `cmd:"" help:"Say what the gate would make of a pulse. It authorises nothing."`
}

func main() {
	answerGit(os.Args[1:])
	var all commands
	parser := kong.Parse(&all,
		kong.Name("pulse-qr-agent"),
		kong.Description("Acts only on what the owner approves on their phone."),
		kong.Vars{"version": launch.Version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
	parser.FatalIfErrorf(parser.Run(&all.Home))
}
