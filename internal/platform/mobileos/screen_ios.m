#import <UIKit/UIKit.h>
#include <stdatomic.h>
#include "_cgo_export.h"

static atomic_bool isActive;

// All of these belong to the main thread.
static bool showingCode;
static CGFloat codeBrightness;
static NSNumber *ownersBrightness; // set while ours is in force
static UIView *cover;

// iOS keeps an app's brightness after the app has left, so ours holds only while it is active.
static void setBrightness(void) {
	UIScreen *screen = UIScreen.mainScreen;
	if (showingCode && isActive) {
		if (!ownersBrightness) ownersBrightness = @(screen.brightness);
		screen.brightness = codeBrightness;
	} else if (ownersBrightness) {
		screen.brightness = ownersBrightness.doubleValue;
		ownersBrightness = nil;
	}
}

// The cover is what the app switcher shows and stores.
static void setActive(bool active) {
	isActive = active;
	iosMoved(active, false);
	setBrightness();
	[cover removeFromSuperview];
	cover = nil;
	UIWindow *window = UIApplication.sharedApplication.delegate.window;
	if (active || !window) return;
	cover = [[UIView alloc] initWithFrame:window.bounds];
	cover.backgroundColor = UIColor.systemBackgroundColor;
	[window addSubview:cover];
}

static void followApplication(void) {
	static dispatch_once_t once;
	dispatch_once(&once, ^{
		NSNotificationCenter *center = NSNotificationCenter.defaultCenter;
		[center addObserverForName:UIApplicationWillResignActiveNotification
							object:nil
							 queue:nil
						usingBlock:^(NSNotification *note) {
							setActive(false);
						}];
		[center addObserverForName:UIApplicationDidBecomeActiveNotification
							object:nil
							 queue:nil
						usingBlock:^(NSNotification *note) {
							setActive(true);
						}];
		[center addObserverForName:UIApplicationDidEnterBackgroundNotification
							object:nil
							 queue:nil
						usingBlock:^(NSNotification *note) {
							iosMoved(false, true);
						}];
		dispatch_async(dispatch_get_main_queue(), ^{
			if (UIApplication.sharedApplication.applicationState == UIApplicationStateActive) setActive(true);
		});
	});
}

char *iosTimeZone(void) {
	@autoreleasepool {
		return strdup(NSTimeZone.localTimeZone.name.UTF8String ?: "UTC");
	}
}

bool iosIsActive(void) {
	@autoreleasepool {
		followApplication();
		return isActive;
	}
}

void iosShowingCode(bool on, double brightness) {
	dispatch_async(dispatch_get_main_queue(), ^{
		followApplication();
		showingCode = on;
		codeBrightness = brightness;
		UIApplication.sharedApplication.idleTimerDisabled = on;
		setBrightness();
	});
}

char *iosProtect(const char *folder) {
	@autoreleasepool {
		followApplication();
		NSURL *url = [NSURL fileURLWithFileSystemRepresentation:folder isDirectory:YES relativeToURL:nil];
		NSError *error = nil;
		if ([url setResourceValue:@YES forKey:NSURLIsExcludedFromBackupKey error:&error]) return NULL;
		return strdup(error.localizedDescription.UTF8String ?: "iOS gave no reason");
	}
}
