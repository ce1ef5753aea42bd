// What package camera uses of the NDK's image reader.
#pragma once
#include <android/native_window.h>

typedef enum { AMEDIA_OK = 0, AMEDIA_ERROR_UNKNOWN = -10000 } media_status_t;
enum { AIMAGE_FORMAT_YUV_420_888 = 0x23 };

typedef struct AImage AImage;
typedef struct AImageReader AImageReader;
typedef struct AImageReader_ImageListener {
	void *context;
	void (*onImageAvailable)(void *context, AImageReader *reader);
} AImageReader_ImageListener;

media_status_t AImageReader_new(int32_t width, int32_t height, int32_t format, int32_t maxImages, AImageReader **reader);
media_status_t AImageReader_getWindow(AImageReader *reader, ANativeWindow **window);
media_status_t AImageReader_setImageListener(AImageReader *reader, AImageReader_ImageListener *listener);
media_status_t AImageReader_acquireLatestImage(AImageReader *reader, AImage **image);
void AImageReader_delete(AImageReader *reader);

media_status_t AImage_getWidth(const AImage *image, int32_t *width);
media_status_t AImage_getHeight(const AImage *image, int32_t *height);
media_status_t AImage_getPlaneRowStride(const AImage *image, int plane, int32_t *stride);
media_status_t AImage_getPlaneData(const AImage *image, int plane, uint8_t **data, int *length);
void AImage_delete(AImage *image);
