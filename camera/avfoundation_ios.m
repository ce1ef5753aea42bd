#import <AVFoundation/AVFoundation.h>
#include "avfoundation_ios.h"
#include "_cgo_export.h"

@interface PulseCamera : NSObject <AVCaptureVideoDataOutputSampleBufferDelegate>
@property uintptr_t number;
@property AVCaptureSession *session;
@property AVCaptureVideoDataOutput *output;
@end

@implementation PulseCamera

- (void)fault:(CameraFault)fault reason:(NSString *)reason {
	cameraFault(self.number, fault, (char *)reason.UTF8String);
}

- (void)startFacing:(AVCaptureDevicePosition)side exposure:(float)stops {
	AVCaptureDevice *device = [AVCaptureDevice defaultDeviceWithDeviceType:AVCaptureDeviceTypeBuiltInWideAngleCamera
	                                                             mediaType:AVMediaTypeVideo
	                                                              position:side];
	if (!device) return [self fault:CameraMissing reason:nil];
	NSError *error = nil;
	AVCaptureDeviceInput *input = [AVCaptureDeviceInput deviceInputWithDevice:device error:&error];
	if (!input) return [self fault:CameraFailed reason:error.localizedDescription];

	self.output = [AVCaptureVideoDataOutput new];
	self.output.videoSettings =
		@{(__bridge NSString *)kCVPixelBufferPixelFormatTypeKey : @(kCVPixelFormatType_420YpCbCr8BiPlanarFullRange)};
	self.output.alwaysDiscardsLateVideoFrames = YES;
	dispatch_queue_attr_t urgent =
		dispatch_queue_attr_make_with_qos_class(DISPATCH_QUEUE_SERIAL, QOS_CLASS_USER_INITIATED, 0);
	[self.output setSampleBufferDelegate:self queue:dispatch_queue_create("camera", urgent)];

	self.session = [AVCaptureSession new];
	[self.session addInput:input];
	[self.session addOutput:self.output];
	if ([self.session canSetSessionPreset:AVCaptureSessionPreset1920x1080])
		self.session.sessionPreset = AVCaptureSessionPreset1920x1080;
	else if ([self.session canSetSessionPreset:AVCaptureSessionPreset1280x720])
		self.session.sessionPreset = AVCaptureSessionPreset1280x720;

	// The app is always in portrait, and iOS knows how each sensor is mounted.
	AVCaptureConnection *connection = [self.output connectionWithMediaType:AVMediaTypeVideo];
	if (connection.isVideoOrientationSupported) connection.videoOrientation = AVCaptureVideoOrientationPortrait;
	if (connection.isVideoMirroringSupported) {
		connection.automaticallyAdjustsVideoMirroring = NO;
		connection.videoMirrored = NO;
	}

	NSNotificationCenter *center = NSNotificationCenter.defaultCenter;
	[center addObserver:self
			   selector:@selector(failed:)
				   name:AVCaptureSessionRuntimeErrorNotification
				 object:self.session];
	[center addObserver:self
			   selector:@selector(interrupted:)
				   name:AVCaptureSessionWasInterruptedNotification
				 object:self.session];
	[self.session startRunning];

	// Starting can change the device's format, which would undo these.
	if (![device lockForConfiguration:nil]) return;
	if ([device isFocusModeSupported:AVCaptureFocusModeContinuousAutoFocus])
		device.focusMode = AVCaptureFocusModeContinuousAutoFocus;
	[device setExposureTargetBias:MAX(stops, device.minExposureTargetBias) completionHandler:nil];
	[device unlockForConfiguration];
}

- (void)stop {
	[NSNotificationCenter.defaultCenter removeObserver:self];
	[self.session stopRunning];
	[self.output setSampleBufferDelegate:nil queue:nil];
}

- (void)failed:(NSNotification *)note {
	NSError *error = note.userInfo[AVCaptureSessionErrorKey];
	[self fault:CameraFailed reason:error.localizedDescription];
}

- (void)interrupted:(NSNotification *)note {
	NSNumber *reason = note.userInfo[AVCaptureSessionInterruptionReasonKey];
	switch (reason.integerValue) {
	case AVCaptureSessionInterruptionReasonVideoDeviceInUseByAnotherClient:
	case AVCaptureSessionInterruptionReasonVideoDeviceNotAvailableWithMultipleForegroundApps:
		return [self fault:CameraBusy reason:nil];
	case AVCaptureSessionInterruptionReasonVideoDeviceNotAvailableDueToSystemPressure:
		return [self fault:CameraFailed reason:@"the phone is too hot"];
	}
}

- (void)captureOutput:(AVCaptureOutput *)output
	didOutputSampleBuffer:(CMSampleBufferRef)sample
		   fromConnection:(AVCaptureConnection *)connection {
	CVImageBufferRef picture = CMSampleBufferGetImageBuffer(sample);
	if (!picture || CVPixelBufferLockBaseAddress(picture, kCVPixelBufferLock_ReadOnly) != kCVReturnSuccess) return;
	uint8_t *plane = CVPixelBufferGetBaseAddressOfPlane(picture, 0);
	if (plane) {
		cameraFrame(self.number, plane, CVPixelBufferGetWidthOfPlane(picture, 0),
			CVPixelBufferGetHeightOfPlane(picture, 0), CVPixelBufferGetBytesPerRowOfPlane(picture, 0));
	}
	CVPixelBufferUnlockBaseAddress(picture, kCVPixelBufferLock_ReadOnly);
}

@end

CameraAccess cameraAccess(void) {
	@autoreleasepool {
		switch ([AVCaptureDevice authorizationStatusForMediaType:AVMediaTypeVideo]) {
		case AVAuthorizationStatusNotDetermined:
			return CameraUndecided;
		case AVAuthorizationStatusAuthorized:
			return CameraAllowed;
		default:
			return CameraRefused;
		}
	}
}

void cameraAsk(void) {
	@autoreleasepool {
		[AVCaptureDevice requestAccessForMediaType:AVMediaTypeVideo completionHandler:^(BOOL granted){}];
	}
}

// AVFoundation throws on any setting that a device does not support.
void *cameraStart(uintptr_t number, bool front, float exposureStops) {
	@autoreleasepool {
		PulseCamera *camera = [PulseCamera new];
		camera.number = number;
		@try {
			[camera startFacing:front ? AVCaptureDevicePositionFront : AVCaptureDevicePositionBack
					   exposure:exposureStops];
		} @catch (NSException *exception) {
			[camera fault:CameraFailed reason:exception.reason];
		}
		return (__bridge_retained void *)camera;
	}
}

void cameraStop(void *camera) {
	@autoreleasepool {
		[(__bridge_transfer PulseCamera *)camera stop];
	}
}
