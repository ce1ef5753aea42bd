#pragma once
#include <stdbool.h>
#include <stdint.h>

// The Keychain calls return an OSStatus.

bool iosHasPasscode(void);
int32_t iosStore(const char *name, const void *secret, int length);

// A prompt is an LAContext, which another thread may cancel.
void *iosNewPrompt(const char *reason);
void iosCancelPrompt(void *prompt);
void iosFreePrompt(void *prompt);
// iosLoad waits for the owner to unlock. The caller frees *secret.
int32_t iosLoad(const char *name, void *prompt, void **secret, int *length);

// The caller frees the zone's name.
char *iosTimeZone(void);

bool iosIsActive(void);
void iosShowingCode(bool on, double brightness);
// iosProtect returns NULL, or a message that the caller frees.
char *iosProtect(const char *folder);
