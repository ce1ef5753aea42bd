//go:build !ios

// Written to be right with or without ARC, as a package has one set of flags.

#import <AVFoundation/AVFoundation.h>
#import "macos_darwin.h"

// The binding throws on anything older.
bool pqMacSupported(void) {
	return [NSProcessInfo.processInfo isOperatingSystemAtLeastVersion:(NSOperatingSystemVersion){14, 0, 0}];
}

int pqMacAccess(void) {
	@autoreleasepool {
		// macOS kills an app that uses the camera without saying why. A bare
		// program has no bundle id, and its terminal answers for it.
		NSBundle *app = NSBundle.mainBundle;
		if (app.bundleIdentifier != nil && [app objectForInfoDictionaryKey:@"NSCameraUsageDescription"] == nil) {
			return PQMacUndeclared;
		}
		switch ([AVCaptureDevice authorizationStatusForMediaType:AVMediaTypeVideo]) {
		case AVAuthorizationStatusAuthorized:
			return PQMacAllowed;
		case AVAuthorizationStatusNotDetermined:
			return PQMacUnasked;
		default:
			return PQMacRefused;
		}
	}
}

void pqMacAskForAccess(void) {
	@autoreleasepool {
		[AVCaptureDevice requestAccessForMediaType:AVMediaTypeVideo completionHandler:^(BOOL granted){}];
	}
}

void *pqMacHoldFormat(const char *uid, int width, int height) {
	@autoreleasepool {
		NSString *name = [NSString stringWithUTF8String:uid];
		AVCaptureDevice *device = name == nil ? nil : [AVCaptureDevice deviceWithUniqueID:name];
		AVCaptureDeviceFormat *best = nil;
		Float64 bestRate = 0;
		for (AVCaptureDeviceFormat *format in device.formats) {
			CMVideoDimensions size = CMVideoFormatDescriptionGetDimensions(format.formatDescription);
			for (AVFrameRateRange *range in format.videoSupportedFrameRateRanges) {
				if (size.width == width && size.height == height && range.maxFrameRate > bestRate) {
					best = format;
					bestRate = range.maxFrameRate;
				}
			}
		}
		if (best == nil || ![device lockForConfiguration:NULL]) {
			return NULL;
		}
		@try {
			device.activeFormat = best;
		} @catch (NSException *unplugged) {
			[device unlockForConfiguration];
			return NULL;
		}
		return (void *)CFBridgingRetain(device);
	}
}

void pqMacReleaseFormat(void *held) {
	@autoreleasepool {
		AVCaptureDevice *device = CFBridgingRelease(held);
		[device unlockForConfiguration];
	}
}
