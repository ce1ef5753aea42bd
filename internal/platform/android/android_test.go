//go:build jvm

package android_test

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/platform/android"
	"github.com/pulse-qr/pulse-qr/internal/platform/android/androidtest"
)

func TestAndroidFailuresBecomeErrors(t *testing.T) {
	androidtest.Start(t, 35)
	for want, calls := range map[string]func(*android.Env){
		"NumberFormatException": func(env *android.Env) {
			env.Static("java.lang.Integer", "parseInt(Ljava/lang/String;)I", "x")
		},
		"ClassNotFoundException": func(env *android.Env) { env.New("no.Such", "()V") },
		"NoSuchMethodError":      func(env *android.Env) { env.Call(env.Activity(), "fly()V") },
		"NoSuchFieldError":       func(env *android.Env) { env.SetFloat(env.Activity(), "height", 1) },
		"nothing to use fly on":  func(env *android.Env) { env.Call(env.Service("wings"), "fly()V") },
		"float64 cannot":         func(env *android.Env) { env.Static("java.lang.Math", "round(F)I", 0.5) },
		"caused by java.net.URI": func(env *android.Env) {
			env.Static("java.net.URI", "create(Ljava/lang/String;)Ljava/net/URI;", " ")
		},
	} {
		err := android.Do(func(env *android.Env) {
			calls(env)
			if env.Level() != 0 || env.Service("keyguard") != android.Null {
				t.Errorf("calls went on after %s", want)
			}
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAndroidValuesCrossIntactFromManyThreads(t *testing.T) {
	androidtest.Start(t, 35)
	var callers sync.WaitGroup
	for _, text := range []string{"", "José\x00東京 💓", strings.Repeat("x", 5000)} {
		callers.Go(func() {
			for range 200 {
				err := android.Do(func(env *android.Env) {
					decoded := env.New("java.lang.String", "([BLjava/lang/String;)V", []byte(text), "UTF-8")
					encoded := env.Call(decoded, "getBytes(Ljava/lang/String;)[B", "UTF-8")
					same := env.Call(decoded, "equals(Ljava/lang/Object;)Z", text).Bool()
					if !same || env.String(decoded) != text || string(env.Bytes(encoded)) != text {
						env.Fail(errors.New("the text changed"))
					}
					env.Wipe(encoded)
					if strings.Trim(string(env.Bytes(encoded)), "\x00") != "" {
						env.Fail(errors.New("the bytes were not wiped"))
					}
					if env.Static("java.lang.Math", "negateExact(I)I", 7).Int() != -7 {
						env.Fail(errors.New("the sign was lost"))
					}
				})
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	callers.Wait()
}

func TestAndroidAsksForAPermissionOnce(t *testing.T) {
	phone, permission := androidtest.Start(t, 35), rand.Text()
	phone.Set("answer", "no")
	for range 3 {
		if err := android.Require(t.Context(), permission); !errors.Is(err, android.ErrDenied) {
			t.Fatal(err)
		}
	}
	if prompts := phone.Get("prompts"); prompts != "1" || !android.Denied(permission) {
		t.Errorf("%s prompts, denied %v", prompts, android.Denied(permission))
	}
	phone.Set(permission, "granted") // in Settings
	if err := android.Require(t.Context(), permission); err != nil || android.Denied(permission) {
		t.Errorf("still denied: %v", err)
	}
}

func TestAndroidAsksAgainIfTheOwnerCouldNotAnswer(t *testing.T) {
	phone, permission := androidtest.Start(t, 26), rand.Text()
	phone.Set("answer", "interrupt")
	if err := android.Require(t.Context(), permission); !errors.Is(err, android.ErrDenied) {
		t.Fatal(err)
	}
	phone.Set("answer", "yes")
	if err := android.Require(t.Context(), permission); err != nil {
		t.Fatal(err)
	}
}

func TestAndroidPromptsOnlyInFrontAndStopsWaitingWhenCancelled(t *testing.T) {
	phone := androidtest.Start(t, 35)
	phone.Set("answer", "wait")
	phone.Set("front", "no")
	if err := android.AwaitPause(t.Context()); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	outcome := make(chan error)
	go func() { outcome <- android.Require(ctx, rand.Text()) }()
	phone.Set("front", "yes")
	phone.Await("prompting", "yes")
	cancel()
	if err := <-outcome; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}
