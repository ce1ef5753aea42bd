package workstation

import "time"

const (
	// A request that waits dozes once the camera has seen no movement for so long. The owner may be
	// out of its view while documents cross, so those get longer.
	dozeAfter          = 10 * time.Second
	dozeAfterDocuments = 2 * time.Minute
	// dozingFrame is how long each code then stays up. A phone still reads a short act in two or three seconds.
	dozingFrame = 750 * time.Millisecond
)

// news is what may bring the owner to the screen when it changes. A fresh challenge does not.
type news struct {
	request         string
	queued, running int
	scanned         Verdict
}

// doze makes a long wait cheap, by slowing the camera and the monitor while nobody is there.
// It returns the time until the next tick.
func (w *Workstation) doze(v View, wait time.Duration) time.Duration {
	latest, stillness := news{queued: v.Queued, running: v.Running, scanned: v.Verdict}, time.Duration(0)
	if v.Act != nil {
		latest.request, stillness = v.Act.Delegate+" "+v.Act.ID, dozeAfter
		if v.Wall != nil {
			stillness = dozeAfterDocuments
		}
	}
	if v.Act != nil && latest != w.news {
		w.news = latest
		w.Watcher.Stir()
	}
	w.Watcher.DozeAfter(stillness)
	if w.Watcher.Dozing() {
		return max(wait, dozingFrame)
	}
	return wait
}
