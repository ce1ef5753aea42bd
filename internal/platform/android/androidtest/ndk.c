//go:build jvm

// A simulated NDK camera. Every object is counted, and any call can be made to fail.
#include <camera/NdkCameraManager.h>
#include <media/NdkImageReader.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PADDING = 64, SESSION = 1, DEVICE = 2 };

static atomic_int objects, callsLeft, failure, settings, parts;
static atomic_bool streaming;
static pthread_t streamer;
static AImageReader *reader;
static AImageReader_ImageListener listener;
static ACameraDevice_StateCallbacks state;
static int32_t width, height;

int cameraObjects(void) { return objects; }
int cameraSettings(void) { return settings; }
void cameraFailAt(int call, int status) { callsLeft = call, failure = status; }
void cameraDisconnect(void) { state.onDisconnected(state.context, NULL); }

static void *make(size_t size) { return objects++, calloc(1, size); }
static void drop(void *object) { objects -= object != NULL, free(object); }
#define MAY_FAIL if (--callsLeft == 0) return failure
#define MAKE(result) { MAY_FAIL; *result = make(1); return 0; }

ACameraManager *ACameraManager_create(void) { return make(1); }
void ACameraManager_delete(ACameraManager *m) { drop(m); }
void ACameraManager_deleteCameraIdList(ACameraIdList *list) { drop(list); }
camera_status_t ACameraManager_getCameraIdList(ACameraManager *m, ACameraIdList **list) {
	static const char *ids[] = {"back", "front"};
	MAY_FAIL;
	*list = make(sizeof **list);
	**list = (ACameraIdList){2, ids};
	return 0;
}

camera_status_t ACameraManager_getCameraCharacteristics(ACameraManager *m, const char *id, ACameraMetadata **traits) {
	*traits = memset(make(1), strcmp(id, "back") == 0, 1);
	return 0;
}
void ACameraMetadata_free(ACameraMetadata *traits) { drop(traits); }

// The front camera has fixed focus.
camera_status_t ACameraMetadata_getConstEntry(
	const ACameraMetadata *traits, uint32_t tag, ACameraMetadata_const_entry *entry) {
	static const int32_t sizes[] = {0x23, 640, 480, 0, 0x23, 1280, 720, 0}, degrees[] = {270, 90},
						 rates[] = {15, 30, 30, 30}, limits[] = {-12, 12}, step[] = {1, 6};
	static const uint8_t focusModes[] = {0, 4};
	const uint8_t *back = (const uint8_t *)traits;
#define ENTRY(name, type, count, values) \
	if (tag == name) return *entry = (ACameraMetadata_const_entry){tag, type, count, {(const uint8_t *)(values)}}, 0
	ENTRY(ACAMERA_LENS_FACING, ACAMERA_TYPE_BYTE, 1, back);
	ENTRY(ACAMERA_SENSOR_ORIENTATION, ACAMERA_TYPE_INT32, 1, degrees + *back);
	ENTRY(ACAMERA_SCALER_AVAILABLE_STREAM_CONFIGURATIONS, ACAMERA_TYPE_INT32, 8, sizes);
	ENTRY(ACAMERA_CONTROL_AF_AVAILABLE_MODES, ACAMERA_TYPE_BYTE, 1 + *back, focusModes);
	ENTRY(ACAMERA_CONTROL_AE_AVAILABLE_TARGET_FPS_RANGES, ACAMERA_TYPE_INT32, 4, rates);
	ENTRY(ACAMERA_CONTROL_AE_COMPENSATION_RANGE, ACAMERA_TYPE_INT32, 2, limits);
	ENTRY(ACAMERA_CONTROL_AE_COMPENSATION_STEP, ACAMERA_TYPE_RATIONAL, 1, step);
	return -1;
}

camera_status_t ACameraManager_openCamera(
	ACameraManager *m, const char *id, ACameraDevice_StateCallbacks *callbacks, ACameraDevice **device) {
	MAY_FAIL;
	state = *callbacks, settings = 0, parts |= DEVICE, *device = make(1);
	return 0;
}
camera_status_t ACameraDevice_close(ACameraDevice *device) {
	if (parts & SESSION) abort();
	parts &= ~DEVICE, drop(device);
	return 0;
}

camera_status_t ACameraDevice_createCaptureRequest(
	const ACameraDevice *d, ACameraDevice_request_template kind, ACaptureRequest **request) MAKE(request)
camera_status_t ACameraOutputTarget_create(ANativeWindow *w, ACameraOutputTarget **target) MAKE(target)
camera_status_t ACaptureSessionOutput_create(ANativeWindow *w, ACaptureSessionOutput **output) MAKE(output)
camera_status_t ACaptureSessionOutputContainer_create(ACaptureSessionOutputContainer **outputs) MAKE(outputs)
void ACaptureRequest_free(ACaptureRequest *request) { drop(request); }
void ACameraOutputTarget_free(ACameraOutputTarget *target) { drop(target); }
void ACaptureSessionOutput_free(ACaptureSessionOutput *output) { drop(output); }
void ACaptureSessionOutputContainer_free(ACaptureSessionOutputContainer *outputs) { drop(outputs); }
camera_status_t ACaptureSessionOutputContainer_add(ACaptureSessionOutputContainer *c, const ACaptureSessionOutput *o) {
	MAY_FAIL;
	return 0;
}
camera_status_t ACaptureRequest_addTarget(ACaptureRequest *r, const ACameraOutputTarget *t) { MAY_FAIL; return 0; }

// These count the settings that have the values a scanner wants.
camera_status_t ACaptureRequest_setEntry_u8(ACaptureRequest *r, uint32_t tag, uint32_t count, const uint8_t *data) {
	MAY_FAIL;
	settings += tag == ACAMERA_CONTROL_AF_MODE && *data == 4;
	return 0;
}
camera_status_t ACaptureRequest_setEntry_i32(ACaptureRequest *r, uint32_t tag, uint32_t count, const int32_t *data) {
	MAY_FAIL;
	settings += tag == ACAMERA_CONTROL_AE_TARGET_FPS_RANGE ? count == 2 && *data == 30 : count == 1 && *data == -6;
	return 0;
}

camera_status_t ACameraDevice_createCaptureSession(ACameraDevice *d, const ACaptureSessionOutputContainer *c,
	const ACameraCaptureSession_stateCallbacks *callbacks, ACameraCaptureSession **session) {
	MAY_FAIL;
	parts |= SESSION, *session = make(1);
	callbacks->onReady(callbacks->context, *session);
	return 0;
}
void ACameraCaptureSession_close(ACameraCaptureSession *session) { parts &= ~SESSION, drop(session); }

// As on a phone, callbacks go on until the reader is deleted.
static void *stream(void *unused) {
	for (; streaming; usleep(1000)) listener.onImageAvailable(listener.context, reader);
	return NULL;
}
camera_status_t ACameraCaptureSession_setRepeatingRequest(ACameraCaptureSession *s,
	ACameraCaptureSession_captureCallbacks *c, int count, ACaptureRequest **r, int *sequence) {
	MAY_FAIL;
	streaming = 1;
	return pthread_create(&streamer, NULL, stream, NULL);
}

media_status_t AImageReader_new(int32_t w, int32_t h, int32_t format, int32_t images, AImageReader **result) {
	MAY_FAIL;
	width = w, height = h, *result = reader = make(1);
	return 0;
}
void AImageReader_delete(AImageReader *r) {
	if (parts) abort();
	if (atomic_exchange(&streaming, 0)) pthread_join(streamer, NULL);
	drop(r);
}
media_status_t AImageReader_getWindow(AImageReader *r, ANativeWindow **window) {
	MAY_FAIL;
	*window = (ANativeWindow *)r;
	return 0;
}
media_status_t AImageReader_setImageListener(AImageReader *r, AImageReader_ImageListener *given) {
	MAY_FAIL;
	listener = *given;
	return 0;
}

// An image is black, but for the sensor's first pixel.
static int planeLength(void) { return (width + PADDING) * height - PADDING; }
media_status_t AImageReader_acquireLatestImage(AImageReader *r, AImage **image) {
	*image = memset(make(planeLength()), 255, 1);
	return 0;
}
media_status_t AImage_getWidth(const AImage *image, int32_t *result) { *result = width; return 0; }
media_status_t AImage_getHeight(const AImage *image, int32_t *result) { *result = height; return 0; }
media_status_t AImage_getPlaneRowStride(const AImage *image, int plane, int32_t *result) {
	*result = width + PADDING;
	return 0;
}
media_status_t AImage_getPlaneData(const AImage *image, int plane, uint8_t **data, int *length) {
	*data = (uint8_t *)image, *length = planeLength();
	return 0;
}
void AImage_delete(AImage *image) { drop(image); }
