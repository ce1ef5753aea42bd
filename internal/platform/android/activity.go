//go:build android || jvm

package android

// #include "wrappers.h"
import "C"

import (
	"context"
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/event"
)

// Android may replace the activity while the process lives on.
var current struct {
	sync.Mutex
	vm       *C.JavaVM
	activity Object
}

var inFront event.Feed[bool]

// OnMove is called on Android's UI thread with "resumed", "paused" or "stopped". Set it in an init function.
var OnMove = func(string) {}

func followActivity(env *Env, event Event) {
	if event.Name != "created" {
		inFront.Set(event.Name == "resumed")
		OnMove(event.Name)
		return
	}
	current.Lock()
	defer current.Unlock()
	env.Release(current.activity)
	current.vm, current.activity = C.jniVM(env.jni), env.Keep(event.Payload)
}

func javaVM() *C.JavaVM {
	current.Lock()
	defer current.Unlock()
	return current.vm
}

// Activity is the app's activity, which is also its Context.
func (e *Env) Activity() Object {
	current.Lock()
	defer current.Unlock()
	return Object(C.jniLocal(e.jni, C.ref(current.activity)))
}

// Service is a system service such as "keyguard", or Null if the phone lacks it.
func (e *Env) Service(name string) Object {
	return e.Call(e.Activity(), "getSystemService(Ljava/lang/String;)Ljava/lang/Object;", name)
}

// AwaitFront returns once the activity is resumed, or with ctx's error.
func AwaitFront(ctx context.Context) error { return await(ctx, true) }

// AwaitPause returns once the activity is paused, or with ctx's error.
func AwaitPause(ctx context.Context) error { return await(ctx, false) }

func await(ctx context.Context, want bool) error {
	for front := range inFront.Watch(ctx) {
		if front == want {
			break
		}
	}
	return ctx.Err()
}

// Post runs calls on Android's UI thread, in the order posted, and sends the
// outcome. That thread waits for Fyne to draw, so Fyne's goroutine must not wait
// for it without a deadline.
func Post(calls func(*Env)) <-chan error {
	outcome := make(chan error, 1)
	listener := newListener()
	listeners.Store(listener, func(env *Env, _ Event) {
		listeners.Delete(listener)
		Offer(outcome, inFrame(env.jni, calls))
	})
	err := Do(func(env *Env) {
		env.Call(env.Activity(), "runOnUiThread(Ljava/lang/Runnable;)V", env.NewRelay("Relay", listener))
	})
	if err != nil {
		listeners.Delete(listener)
		Offer(outcome, err)
	}
	return outcome
}

// Prompt waits until the activity is in front, and calls show to open one of the system's prompts.
// It returns the first event sent to listener, with its Payload as text.
func Prompt(ctx context.Context, show func(env *Env, listener int)) (status int, text string, err error) {
	if err := AwaitFront(ctx); err != nil {
		return 0, "", err
	}
	type answer struct {
		status int
		text   string
	}
	answered := make(chan answer, 1)
	listener, stop := Listen(func(env *Env, event Event) {
		Offer(answered, answer{event.Status, env.String(event.Payload)})
	})
	defer stop()
	shown := Post(func(env *Env) { show(env, listener) })
	for {
		select {
		case err := <-shown:
			if err != nil {
				return 0, "", err
			}
		case a := <-answered:
			return a.status, a.text, nil
		case <-ctx.Done():
			return 0, "", ctx.Err()
		}
	}
}
