#pragma once
#include <stdbool.h>
#include <stdint.h>

// The Keychain calls return an OSStatus.

bool handsetHasPasscode(void);
int32_t handsetStore(const char *name, const void *secret, int length);

// A prompt is an LAContext, which another thread may cancel.
void *handsetNewPrompt(const char *reason);
void handsetCancelPrompt(void *prompt);
void handsetFreePrompt(void *prompt);
// handsetLoad waits for the owner to unlock. The caller frees *secret.
int32_t handsetLoad(const char *name, void *prompt, void **secret, int *length);

bool handsetIsActive(void);
void handsetShowingCode(bool on, double brightness);
// handsetProtect returns NULL, or a message that the caller frees.
char *handsetProtect(const char *folder);
