#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef enum { CameraUndecided, CameraAllowed, CameraRefused } CameraAccess;
typedef enum { CameraMissing, CameraBusy, CameraFailed } CameraFault;

CameraAccess cameraAccess(void);
// cameraAsk shows the system's prompt, and returns at once.
void cameraAsk(void);

// cameraStart sends frames and faults to the Go filming with this number. Its
// result must go to cameraStop, even after a fault.
void *cameraStart(uintptr_t number, bool front, float exposureStops);
void cameraStop(void *camera);
