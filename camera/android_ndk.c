//go:build android || jvm

#include "android_ndk.h"
#include "_cgo_export.h"

static void onImage(void *number, AImageReader *reader) { cameraImageAvailable((uintptr_t)number, reader); }
static void onDisconnected(void *number, ACameraDevice *device) {
	cameraDeviceFailed((uintptr_t)number, ERROR_CAMERA_IN_USE);
}
static void onError(void *number, ACameraDevice *device, int error) { cameraDeviceFailed((uintptr_t)number, error); }

// Early versions of Android call a session's callbacks even if they are null.
static void onSessionState(void *context, ACameraCaptureSession *session) {}

// The NDK copies each of these structures.

int listenForImages(AImageReader *reader, uintptr_t number) {
	AImageReader_ImageListener listener = {.context = (void *)number, .onImageAvailable = onImage};
	return AImageReader_setImageListener(reader, &listener);
}

int openDevice(ACameraManager *manager, const char *id, uintptr_t number, ACameraDevice **device) {
	ACameraDevice_StateCallbacks callbacks = {
		.context = (void *)number, .onDisconnected = onDisconnected, .onError = onError};
	return ACameraManager_openCamera(manager, id, &callbacks, device);
}

int createSession(ACameraDevice *device, ACaptureSessionOutputContainer *outputs, ACameraCaptureSession **session) {
	ACameraCaptureSession_stateCallbacks callbacks = {
		.onClosed = onSessionState, .onReady = onSessionState, .onActive = onSessionState};
	return ACameraDevice_createCaptureSession(device, outputs, &callbacks, session);
}
