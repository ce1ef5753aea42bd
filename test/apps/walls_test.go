package apps_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestALongFileCrossesByPictureFiles(t *testing.T) {
	d := apps.Ready(t, bin)
	d.WriteRoute("review", "title = \"Review\"\nprogram = \"true\"\nargs = [\"{file}\"]\n"+
		"[[field]]\nname = \"file\"\ntype = \"file\"\n")
	d.Must("same-user", "allow")
	d.Ticket("local", "review")
	var text strings.Builder
	for random := rand.New(rand.NewPCG(1, 2)); text.Len() < 1<<20; {
		fmt.Fprintf(&text, "%x %x %x\n", random.Uint64(), random.Uint64(), random.Uint64())
	}
	d.Write("long.txt", text.String()+"the very last line\n")

	began := time.Now()
	request := d.Start("request", "review", "file="+d.Path("long.txt"))
	d.Answer("the very last line", "approve")
	request.Exits(0)
	t.Logf("1 MiB from request to ALLOW in %v", time.Since(began))
}
