#pragma once
#include <stdint.h>
#include <camera/NdkCameraManager.h>
#include <media/NdkImageReader.h>

// These give the NDK callbacks that lead to the Go filming with this number.
int listenForImages(AImageReader *reader, uintptr_t number);
int openDevice(ACameraManager *manager, const char *id, uintptr_t number, ACameraDevice **device);
int createSession(ACameraDevice *device, ACaptureSessionOutputContainer *outputs, ACameraCaptureSession **session);
