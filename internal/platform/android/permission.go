//go:build android || jvm

package android

import (
	"context"
	"errors"
	"sync"
)

// ErrDenied means that the owner has refused a permission.
var ErrDenied = errors.New("permission denied")

var (
	asked  sync.Map                 // the first permission of each request that was shown
	asking = make(chan struct{}, 1) // Android cancels a request made during another
)

// Denied reports whether the owner was asked for permissions, and they are still not granted.
func Denied(permissions ...string) bool {
	if _, ok := asked.Load(permissions[0]); !ok {
		return false
	}
	ok, err := granted(permissions)
	return !ok && err == nil
}

// Require returns nil once permissions are granted. It asks the owner once in
// each run of the app, so callers may retry as often as they like.
func Require(ctx context.Context, permissions ...string) error {
	if ok, err := granted(permissions); ok || err != nil {
		return err
	}
	select {
	case asking <- struct{}{}:
		defer func() { <-asking }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if Denied(permissions...) {
		return ErrDenied
	}
	answers, _, err := Prompt(ctx, func(env *Env, listener int) {
		asked.Store(permissions[0], true)
		env.Call(env.Activity(), "requestPermissions([Ljava/lang/String;I)V", permissions, listener)
	})
	if err != nil {
		return err
	}
	if answers == 0 { // Android took the prompt away before the owner could answer
		asked.Delete(permissions[0])
	}
	if ok, err := granted(permissions); ok || err != nil {
		return err
	}
	return ErrDenied
}

func granted(permissions []string) (ok bool, err error) {
	const permissionGranted = 0
	ok = true
	err = Do(func(env *Env) {
		for _, name := range permissions {
			ok = ok &&
				env.Call(env.Activity(), "checkSelfPermission(Ljava/lang/String;)I", name).Int() == permissionGranted
		}
	})
	return ok && err == nil, err
}
