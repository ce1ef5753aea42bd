//go:build android || jvm

package mobileos

import (
	"context"
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/platform/android"
)

// unlock asks the owner to unlock the device, and waits for the answer.
func unlock(ctx context.Context) error {
	var level int
	var signal android.Object
	err := android.Do(func(env *android.Env) {
		if !env.Call(env.Service("keyguard"), "isDeviceSecure()Z").Bool() {
			env.Fail(ErrNoScreenLock)
		}
		level = env.Level()
		signal = env.Keep(env.New("android.os.CancellationSignal", "()V"))
	})
	if err != nil {
		return err
	}
	// Posted, so that it comes after a prompt that has yet to be shown.
	defer android.Post(func(env *android.Env) {
		defer env.Release(signal)
		if ctx.Err() != nil {
			env.Call(signal, "cancel()V")
		}
	})
	// The older prompt also takes a weak face match, which the key store then refuses.
	const android11 = 30
	if level >= android11 {
		return authenticate(ctx, signal)
	}
	return confirmCredential(ctx)
}

func authenticate(ctx context.Context, signal android.Object) error {
	const (
		prompt                      = "Landroid/hardware/biometrics/BiometricPrompt"
		strongBiometricOrCredential = 0x000f | 0x8000

		succeeded, timedOut, cancelled, userCancelled, noCredential = 0, 3, 5, 10, 14
	)
	status, reason, err := android.Prompt(ctx, func(env *android.Env, listener int) {
		builder := env.New("android.hardware.biometrics.BiometricPrompt$Builder",
			"(Landroid/content/Context;)V", env.Activity())
		env.Call(builder, "setTitle(Ljava/lang/CharSequence;)"+prompt+"$Builder;", unlockReason)
		env.Call(builder, "setAllowedAuthenticators(I)"+prompt+"$Builder;", strongBiometricOrCredential)
		env.Call(env.Call(builder, "build()"+prompt+";"),
			"authenticate(Landroid/os/CancellationSignal;Ljava/util/concurrent/Executor;"+
				prompt+"$AuthenticationCallback;)V",
			signal, env.Call(env.Activity(), "getMainExecutor()Ljava/util/concurrent/Executor;"),
			env.NewRelay("UnlockRelay", listener))
	})
	switch status {
	case succeeded:
		return err
	case timedOut, cancelled, userCancelled:
		return ErrCancelled
	case noCredential:
		return ErrNoScreenLock
	}
	return fmt.Errorf("%w (Android says: %s)", ErrCancelled, reason)
}

func confirmCredential(ctx context.Context) error {
	const resultOK = -1
	result, _, err := android.Prompt(ctx, func(env *android.Env, listener int) {
		intent := env.Call(env.Service("keyguard"),
			"createConfirmDeviceCredentialIntent(Ljava/lang/CharSequence;Ljava/lang/CharSequence;)"+
				"Landroid/content/Intent;",
			unlockReason, android.Null)
		if intent == android.Null {
			env.Fail(ErrNoScreenLock)
		}
		env.Call(env.Activity(), "startActivityForResult(Landroid/content/Intent;I)V", intent, listener)
	})
	if err == nil && result != resultOK {
		return ErrCancelled
	}
	return err
}
