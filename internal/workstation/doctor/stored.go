package doctor

import (
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/integrity"
	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
)

func (s Subject) stored() result {
	if s.Status.Phase == workstation.NotSetUp || s.Dir == "" {
		return good("Nothing is stored on a disk yet.")
	}
	checked, err := integrity.CheckFolder(s.Dir, nil)
	if err != nil {
		return problem(err.Error()).fix("Do as that says, and keep your earlier backups.", remedy.None)
	}
	defer checked.Close()
	return good(fmt.Sprintf("The key file, the database and the log's %d entries are whole, and spending agrees.",
		checked.Entries))
}
