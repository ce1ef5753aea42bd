// What package camera uses of the NDK's cameras.
#pragma once
#include <android/native_window.h>

typedef enum {
	ACAMERA_OK = 0,
	ACAMERA_ERROR_CAMERA_IN_USE = -10010,
	ACAMERA_ERROR_MAX_CAMERA_IN_USE = -10011,
	ACAMERA_ERROR_CAMERA_DISABLED = -10012,
	ACAMERA_ERROR_PERMISSION_DENIED = -10013,
} camera_status_t;
enum { ERROR_CAMERA_IN_USE = 1, ERROR_MAX_CAMERAS_IN_USE = 2, ERROR_CAMERA_DISABLED = 3 };
typedef enum { TEMPLATE_PREVIEW = 1 } ACameraDevice_request_template;

enum {
	ACAMERA_CONTROL_AE_EXPOSURE_COMPENSATION = 0x10001,
	ACAMERA_CONTROL_AE_TARGET_FPS_RANGE = 0x10005,
	ACAMERA_CONTROL_AF_MODE = 0x10007,
	ACAMERA_CONTROL_AE_AVAILABLE_TARGET_FPS_RANGES = 0x10014,
	ACAMERA_CONTROL_AE_COMPENSATION_RANGE = 0x10015,
	ACAMERA_CONTROL_AE_COMPENSATION_STEP = 0x10016,
	ACAMERA_CONTROL_AF_AVAILABLE_MODES = 0x10017,
	ACAMERA_LENS_FACING = 0x80005,
	ACAMERA_SCALER_AVAILABLE_STREAM_CONFIGURATIONS = 0xd000a,
	ACAMERA_SENSOR_ORIENTATION = 0xe000e,
};
enum { ACAMERA_LENS_FACING_FRONT = 0, ACAMERA_LENS_FACING_BACK = 1 };
enum { ACAMERA_CONTROL_AF_MODE_CONTINUOUS_PICTURE = 4 };
enum { ACAMERA_TYPE_BYTE = 0, ACAMERA_TYPE_INT32 = 1, ACAMERA_TYPE_RATIONAL = 5 };

typedef struct ACameraManager ACameraManager;
typedef struct ACameraMetadata ACameraMetadata;
typedef struct ACameraDevice ACameraDevice;
typedef struct ACameraOutputTarget ACameraOutputTarget;
typedef struct ACameraCaptureSession ACameraCaptureSession;
typedef struct ACameraCaptureSession_captureCallbacks ACameraCaptureSession_captureCallbacks;
typedef struct ACaptureRequest ACaptureRequest;
typedef struct ACaptureSessionOutput ACaptureSessionOutput;
typedef struct ACaptureSessionOutputContainer ACaptureSessionOutputContainer;

typedef struct ACameraIdList {
	int numCameras;
	const char **cameraIds;
} ACameraIdList;

typedef struct ACameraMetadata_const_entry {
	uint32_t tag;
	uint8_t type;
	uint32_t count;
	union { const uint8_t *u8; const int32_t *i32; } data;
} ACameraMetadata_const_entry;

typedef struct ACameraDevice_StateCallbacks {
	void *context;
	void (*onDisconnected)(void *context, ACameraDevice *device);
	void (*onError)(void *context, ACameraDevice *device, int error);
	void *onClientSharedAccessPriorityChanged; // from Android 16, which copies it too
} ACameraDevice_StateCallbacks;

typedef struct ACameraCaptureSession_stateCallbacks {
	void *context;
	void (*onClosed)(void *context, ACameraCaptureSession *session);
	void (*onReady)(void *context, ACameraCaptureSession *session);
	void (*onActive)(void *context, ACameraCaptureSession *session);
} ACameraCaptureSession_stateCallbacks;

ACameraManager *ACameraManager_create(void);
camera_status_t ACameraManager_getCameraIdList(ACameraManager *manager, ACameraIdList **list);
camera_status_t ACameraManager_getCameraCharacteristics(ACameraManager *manager, const char *id, ACameraMetadata **metadata);
camera_status_t ACameraManager_openCamera(ACameraManager *manager, const char *id, ACameraDevice_StateCallbacks *callbacks, ACameraDevice **device);
void ACameraManager_deleteCameraIdList(ACameraIdList *list);
void ACameraManager_delete(ACameraManager *manager);

camera_status_t ACameraMetadata_getConstEntry(const ACameraMetadata *metadata, uint32_t tag, ACameraMetadata_const_entry *entry);
void ACameraMetadata_free(ACameraMetadata *metadata);

camera_status_t ACameraDevice_createCaptureRequest(const ACameraDevice *device, ACameraDevice_request_template kind, ACaptureRequest **request);
camera_status_t ACameraDevice_createCaptureSession(ACameraDevice *device, const ACaptureSessionOutputContainer *outputs, const ACameraCaptureSession_stateCallbacks *callbacks, ACameraCaptureSession **session);
camera_status_t ACameraDevice_close(ACameraDevice *device);

camera_status_t ACameraOutputTarget_create(ANativeWindow *window, ACameraOutputTarget **target);
void ACameraOutputTarget_free(ACameraOutputTarget *target);

camera_status_t ACaptureRequest_addTarget(ACaptureRequest *request, const ACameraOutputTarget *target);
camera_status_t ACaptureRequest_setEntry_u8(ACaptureRequest *request, uint32_t tag, uint32_t count, const uint8_t *data);
camera_status_t ACaptureRequest_setEntry_i32(ACaptureRequest *request, uint32_t tag, uint32_t count, const int32_t *data);
void ACaptureRequest_free(ACaptureRequest *request);

camera_status_t ACaptureSessionOutput_create(ANativeWindow *window, ACaptureSessionOutput **output);
void ACaptureSessionOutput_free(ACaptureSessionOutput *output);
camera_status_t ACaptureSessionOutputContainer_create(ACaptureSessionOutputContainer **outputs);
camera_status_t ACaptureSessionOutputContainer_add(ACaptureSessionOutputContainer *outputs, const ACaptureSessionOutput *output);
void ACaptureSessionOutputContainer_free(ACaptureSessionOutputContainer *outputs);

camera_status_t ACameraCaptureSession_setRepeatingRequest(ACameraCaptureSession *session, ACameraCaptureSession_captureCallbacks *callbacks, int count, ACaptureRequest **requests, int *sequence);
void ACameraCaptureSession_close(ACameraCaptureSession *session);
