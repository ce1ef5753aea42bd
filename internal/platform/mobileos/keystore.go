//go:build android || jvm

package mobileos

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/platform/android"
)

const (
	keystore   = "AndroidKeyStore"
	keyBuilder = "Landroid/security/keystore/KeyGenParameterSpec$Builder;"
	// How long after an unlock Android lets the key be used. The app prompts every
	// time; this covers the delay between a face being matched and confirmed.
	unlockSeconds = 30
	nonceLength   = 12
	tagBits       = 128

	purposeEncryptAndDecrypt = 1 | 2
	encryptMode, decryptMode = 1, 2
)

var errWeakUnlock = errors.New("that way of unlocking does not open the phone's key store: " +
	"try again with the PIN, pattern or password")

func wrap(ctx context.Context, name string, secret []byte) (wrapped []byte, err error) {
	if err := unlock(ctx); err != nil {
		return nil, err
	}
	err = android.Do(func(env *android.Env) {
		cipher, plain := newCipher(env), env.NewBytes(secret)
		defer env.Wipe(plain)
		env.Call(cipher, "init(ILjava/security/Key;)V", encryptMode, generateKey(env, name))
		nonce := env.Bytes(env.Call(cipher, "getIV()[B"))
		if len(nonce) != nonceLength {
			env.Fail(fmt.Errorf("it chose a nonce of %d bytes", len(nonce)))
		}
		wrapped = append(nonce, env.Bytes(env.Call(cipher, "doFinal([B)[B", plain))...)
	})
	return wrapped, explain(err)
}

func unwrap(ctx context.Context, name string, wrapped []byte) (secret []byte, err error) {
	if len(wrapped) < nonceLength+tagBits/8 {
		return nil, errDamaged
	}
	// A lost key is reported first, as there is no use in unlocking for it.
	if err := android.Do(func(env *android.Env) { loadKey(env, name) }); err != nil {
		return nil, explain(err)
	}
	if err := unlock(ctx); err != nil {
		return nil, err
	}
	err = android.Do(func(env *android.Env) {
		cipher := newCipher(env)
		nonce := env.New("javax.crypto.spec.GCMParameterSpec", "(I[B)V", tagBits, wrapped[:nonceLength])
		env.Call(cipher, "init(ILjava/security/Key;Ljava/security/spec/AlgorithmParameterSpec;)V",
			decryptMode, loadKey(env, name), nonce)
		plain := env.Call(cipher, "doFinal([B)[B", wrapped[nonceLength:])
		defer env.Wipe(plain)
		secret = env.Bytes(plain)
	})
	return secret, explain(err)
}

func newCipher(env *android.Env) android.Object {
	return env.Static("javax.crypto.Cipher",
		"getInstance(Ljava/lang/String;)Ljavax/crypto/Cipher;", "AES/GCM/NoPadding")
}

func generateKey(env *android.Env, name string) android.Object {
	builder := env.New("android.security.keystore.KeyGenParameterSpec$Builder",
		"(Ljava/lang/String;I)V", name, purposeEncryptAndDecrypt)
	env.Call(builder, "setKeySize(I)"+keyBuilder, 256)
	env.Call(builder, "setBlockModes([Ljava/lang/String;)"+keyBuilder, []string{"GCM"})
	env.Call(builder, "setEncryptionPaddings([Ljava/lang/String;)"+keyBuilder, []string{"NoPadding"})
	env.Call(builder, "setUserAuthenticationRequired(Z)"+keyBuilder, true)
	// A timed key belongs to the screen lock, so it outlives a change of fingerprints.
	env.Call(builder, "setUserAuthenticationValidityDurationSeconds(I)"+keyBuilder, unlockSeconds)
	spec := env.Call(builder, "build()Landroid/security/keystore/KeyGenParameterSpec;")

	generator := env.Static("javax.crypto.KeyGenerator",
		"getInstance(Ljava/lang/String;Ljava/lang/String;)Ljavax/crypto/KeyGenerator;", "AES", keystore)
	env.Call(generator, "init(Ljava/security/spec/AlgorithmParameterSpec;)V", spec)
	return env.Call(generator, "generateKey()Ljavax/crypto/SecretKey;")
}

func loadKey(env *android.Env, name string) android.Object {
	store := env.Static("java.security.KeyStore", "getInstance(Ljava/lang/String;)Ljava/security/KeyStore;", keystore)
	env.Call(store, "load(Ljava/security/KeyStore$LoadStoreParameter;)V", android.Null)
	key := env.Call(store, "getKey(Ljava/lang/String;[C)Ljava/security/Key;", name, android.Null)
	if key == android.Null {
		env.Fail(ErrKeyLost)
	}
	return key
}

// explain returns ErrKeyLost only when Android says that the key is gone, because that error makes
// the owner start again with a new identity.
func explain(err error) error {
	switch {
	case err == nil || errors.Is(err, ErrKeyLost):
		return err
	// KeyStore.getKey drops the exception's class, and keeps only its message.
	case android.Threw(err, "KeyPermanentlyInvalidatedException"),
		android.Threw(err, "User changed or deleted their auth credentials"):
		return ErrKeyLost
	case android.Threw(err, "UserNotAuthenticatedException"):
		return errWeakUnlock
	case android.Threw(err, "AEADBadTagException"):
		return errDamaged
	}
	return fmt.Errorf("the phone's key store failed (%w): try again, or restart the phone", err)
}
