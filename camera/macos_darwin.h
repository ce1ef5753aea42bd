// What pion's AVFoundation binding leaves out on macOS.

#include <stdbool.h>

enum { PQMacAllowed, PQMacUnasked, PQMacRefused, PQMacUndeclared };

bool pqMacSupported(void);
int pqMacAccess(void);
void pqMacAskForAccess(void);

// Locks the camera in the format of that size. Returns NULL if it cannot.
void *pqMacHoldFormat(const char *uid, int width, int height);
void pqMacReleaseFormat(void *held);
