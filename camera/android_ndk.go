//go:build android || jvm

package camera

// #cgo android LDFLAGS: -lcamera2ndk -lmediandk
// #include "android_ndk.h"
import "C"

import (
	"context"
	"fmt"
	"slices"
	"time"
	"unsafe"
)

var errDisabled = fmt.Errorf("%w: the phone's settings or its administrator have turned the camera off", ErrRefused)

// film runs a camera until ctx ends or it fails. Its deferred calls free the
// session before the device, and the device before the reader that it draws into.
func film(ctx context.Context, side string, frames *mailbox) error {
	manager := C.ACameraManager_create()
	defer C.ACameraManager_delete(manager)
	var ids *C.ACameraIdList
	if err := ndkError("list the cameras", C.ACameraManager_getCameraIdList(manager, &ids)); err != nil {
		return err
	}
	defer C.ACameraManager_deleteCameraIdList(ids)
	id, lens, err := findLens(manager, ids, side)
	if err != nil {
		return err
	}

	const images = 3 // acquireLatestImage needs two
	var reader *C.AImageReader
	made := C.AImageReader_new(C.int32_t(lens.width), C.int32_t(lens.height), C.AIMAGE_FORMAT_YUV_420_888,
		images, &reader)
	if err := ndkError("make its buffers", made); err != nil {
		return err
	}
	defer C.AImageReader_delete(reader)
	run := beginFilming(frames)
	defer run.end()
	followDisplay := func() error {
		turns, err := displayTurns()
		run.turns.Store(int32(uprightTurns(side, lens.sensorDegrees, turns)))
		return err
	}
	if err := followDisplay(); err != nil {
		return err
	}

	var stream ndkStream
	defer stream.free()
	if err := stream.start(manager, id, lens, reader, C.uintptr_t(run.number)); err != nil {
		return err
	}
	return run.watch(ctx, time.Tick(filmingTick), followDisplay)
}

// ndkStream is everything between a device and a reader.
type ndkStream struct {
	device  *C.ACameraDevice
	output  *C.ACaptureSessionOutput
	outputs *C.ACaptureSessionOutputContainer
	target  *C.ACameraOutputTarget
	request *C.ACaptureRequest
	session *C.ACameraCaptureSession
}

func (s *ndkStream) start(
	manager *C.ACameraManager, id *C.char, lens lens, reader *C.AImageReader, number C.uintptr_t,
) error {
	var window *C.ANativeWindow // the reader owns it
	var err error
	ok := func(step string, status C.int) bool {
		err = ndkError(step, status)
		return err == nil
	}
	_ = ok("listen", C.listenForImages(reader, number)) &&
		ok("get its window", C.int(C.AImageReader_getWindow(reader, &window))) &&
		ok("make an output", C.int(C.ACaptureSessionOutput_create(window, &s.output))) &&
		ok("list its outputs", C.int(C.ACaptureSessionOutputContainer_create(&s.outputs))) &&
		ok("add an output", C.int(C.ACaptureSessionOutputContainer_add(s.outputs, s.output))) &&
		ok("make a target", C.int(C.ACameraOutputTarget_create(window, &s.target))) &&
		ok("open", C.openDevice(manager, id, number, &s.device)) &&
		ok("make a request", C.int(C.ACameraDevice_createCaptureRequest(s.device, C.TEMPLATE_PREVIEW, &s.request))) &&
		ok("add a target", C.int(C.ACaptureRequest_addTarget(s.request, s.target))) &&
		ok("focus", s.focus(lens.focuses)) &&
		ok("set its frame rate", s.set(C.ACAMERA_CONTROL_AE_TARGET_FPS_RANGE, lens.frameRates)) &&
		ok("set its exposure", s.set(C.ACAMERA_CONTROL_AE_EXPOSURE_COMPENSATION, lens.exposure)) &&
		ok("start a session", C.createSession(s.device, s.outputs, &s.session)) &&
		ok("start", C.int(C.ACameraCaptureSession_setRepeatingRequest(s.session, nil, 1, &s.request, nil)))
	return err
}

func (s *ndkStream) focus(can bool) C.int {
	if !can {
		return C.ACAMERA_OK
	}
	mode := C.uint8_t(C.ACAMERA_CONTROL_AF_MODE_CONTINUOUS_PICTURE)
	return C.int(C.ACaptureRequest_setEntry_u8(s.request, C.ACAMERA_CONTROL_AF_MODE, 1, &mode))
}

func (s *ndkStream) set(tag C.uint32_t, values []int32) C.int {
	if values == nil {
		return C.ACAMERA_OK
	}
	return C.int(C.ACaptureRequest_setEntry_i32(s.request, tag, C.uint32_t(len(values)), (*C.int32_t)(&values[0])))
}

// free relies on each of these calls accepting null.
func (s *ndkStream) free() {
	C.ACameraCaptureSession_close(s.session)
	C.ACameraDevice_close(s.device)
	C.ACaptureRequest_free(s.request)
	C.ACameraOutputTarget_free(s.target)
	C.ACaptureSessionOutputContainer_free(s.outputs)
	C.ACaptureSessionOutput_free(s.output)
}

// lens is what we ask of one camera, given what it says that it can do.
type lens struct {
	width, height        int32
	sensorDegrees        int
	focuses              bool
	frameRates, exposure []int32
}

// findLens takes the first camera on a side, which is that side's main one.
func findLens(manager *C.ACameraManager, ids *C.ACameraIdList, side string) (*C.char, lens, error) {
	facing := []int32{C.ACAMERA_LENS_FACING_BACK}
	if side == Front {
		facing[0] = C.ACAMERA_LENS_FACING_FRONT
	}
	for _, id := range unsafe.Slice(ids.cameraIds, ids.numCameras) {
		var traits *C.ACameraMetadata
		if C.ACameraManager_getCameraCharacteristics(manager, id, &traits) != C.ACAMERA_OK {
			continue
		}
		found, faces := describeLens(traits), slices.Equal(trait(traits, C.ACAMERA_LENS_FACING), facing)
		C.ACameraMetadata_free(traits)
		if faces && found.width > 0 {
			return id, found, nil
		}
	}
	return nil, lens{}, errNoLens
}

func describeLens(traits *C.ACameraMetadata) (l lens) {
	streams := trait(traits, C.ACAMERA_SCALER_AVAILABLE_STREAM_CONFIGURATIONS)
	l.width, l.height = pickSize(streams)
	if degrees := trait(traits, C.ACAMERA_SENSOR_ORIENTATION); len(degrees) > 0 {
		l.sensorDegrees = int(degrees[0])
	}
	focusModes := trait(traits, C.ACAMERA_CONTROL_AF_AVAILABLE_MODES)
	l.focuses = slices.Contains(focusModes, C.ACAMERA_CONTROL_AF_MODE_CONTINUOUS_PICTURE)
	l.frameRates = pickFrameRates(trait(traits, C.ACAMERA_CONTROL_AE_AVAILABLE_TARGET_FPS_RANGES))
	l.exposure = pickExposure(trait(traits, C.ACAMERA_CONTROL_AE_COMPENSATION_RANGE),
		trait(traits, C.ACAMERA_CONTROL_AE_COMPENSATION_STEP))
	return l
}

// trait copies out an entry of bytes, integers or fractions. A missing one is empty.
func trait(traits *C.ACameraMetadata, tag C.uint32_t) (values []int32) {
	var entry C.ACameraMetadata_const_entry
	if C.ACameraMetadata_getConstEntry(traits, tag, &entry) != C.ACAMERA_OK {
		return nil
	}
	data := *(*unsafe.Pointer)(unsafe.Pointer(&entry.data))
	switch entry._type {
	case C.ACAMERA_TYPE_BYTE:
		for _, value := range unsafe.Slice((*byte)(data), entry.count) {
			values = append(values, int32(value))
		}
	case C.ACAMERA_TYPE_INT32:
		values = slices.Clone(unsafe.Slice((*int32)(data), entry.count))
	case C.ACAMERA_TYPE_RATIONAL:
		values = slices.Clone(unsafe.Slice((*int32)(data), 2*entry.count))
	}
	return values
}

func ndkError[Status ~int32](step string, status Status) error {
	switch status {
	case C.ACAMERA_OK:
		return nil
	case C.ACAMERA_ERROR_CAMERA_IN_USE, C.ACAMERA_ERROR_MAX_CAMERA_IN_USE:
		return errOtherApp
	case C.ACAMERA_ERROR_PERMISSION_DENIED:
		return errNotAllowed
	case C.ACAMERA_ERROR_CAMERA_DISABLED:
		return errDisabled
	}
	return fmt.Errorf("the camera could not %s (Android's code %d): if this goes on, restart the phone", step, status)
}

//export cameraImageAvailable
func cameraImageAvailable(number C.uintptr_t, reader *C.AImageReader) {
	withFilming(uintptr(number), func(run *filming) {
		var picture *C.AImage
		if C.AImageReader_acquireLatestImage(reader, &picture) != C.AMEDIA_OK {
			return // an earlier call took it
		}
		defer C.AImage_delete(picture)
		var width, height, rowStride C.int32_t
		var plane *C.uint8_t
		var length C.int
		if C.AImage_getWidth(picture, &width)|C.AImage_getHeight(picture, &height)|
			C.AImage_getPlaneRowStride(picture, 0, &rowStride)|
			C.AImage_getPlaneData(picture, 0, &plane, &length) == C.AMEDIA_OK {
			run.deliver(unsafe.Slice((*byte)(plane), length), int(width), int(height), int(rowStride))
		}
	})
}

//export cameraDeviceFailed
func cameraDeviceFailed(number C.uintptr_t, code C.int) {
	err := ndkError("go on", code)
	switch code {
	case C.ERROR_CAMERA_IN_USE, C.ERROR_MAX_CAMERAS_IN_USE:
		err = errOtherApp
	case C.ERROR_CAMERA_DISABLED:
		err = errDisabled
	}
	withFilming(uintptr(number), func(run *filming) { run.abort(err) })
}
