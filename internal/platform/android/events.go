//go:build android || jvm

package android

// #include "wrappers.h"
import "C"

import (
	"log"
	"sync"
	"sync/atomic"
)

// Event is a callback from Java. The relay that sends it says what its fields hold.
type Event struct {
	Name          string
	Status, State int
	Payload       Object
}

const (
	activityListener = 0
	// A listener's number is also a request code, and Fyne uses the low ones.
	firstListener = 100
)

var (
	listeners     sync.Map // by number
	listenerCount atomic.Int32
)

// Listen passes handle each event sent to the returned number, until stop. It
// runs on one of Android's threads, so it must not block.
func Listen(handle func(*Env, Event)) (listener int, stop func()) {
	listener = newListener()
	listeners.Store(listener, handle)
	return listener, func() { listeners.Delete(listener) }
}

func newListener() int { return firstListener + int(listenerCount.Add(1)) }

// NewRelay makes an instance of a relay class, which sends its events to listener.
func (e *Env) NewRelay(class string, listener int) Object {
	return e.New("org.golang.app."+class, "(I)V", listener)
}

// Offer sends value unless the channel is full, because a listener must not block.
func Offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

//export relayEvent
func relayEvent(jni *C.JNIEnv, listener C.jint, name C.ref, status, state C.jint, payload C.ref) {
	handle := followActivity
	if listener != activityListener {
		found, ok := listeners.Load(int(listener))
		if !ok {
			return
		}
		handle = found.(func(*Env, Event))
	}
	err := inFrame(jni, func(env *Env) {
		handle(env, Event{env.String(Object(name)), int(status), int(state), Object(payload)})
	})
	if err != nil {
		log.Print(err)
	}
}
