#import <Foundation/Foundation.h>
#import <LocalAuthentication/LocalAuthentication.h>
#import <Security/Security.h>
#include "native_ios.h"

static NSMutableDictionary *itemNamed(const char *name) {
	NSMutableDictionary *item = [NSMutableDictionary dictionary];
	item[(__bridge id)kSecClass] = (__bridge id)kSecClassGenericPassword;
	item[(__bridge id)kSecAttrService] = @"Pulse QR";
	// Latin-1 decodes any bytes, so a damaged name cannot leave this nil and match every item.
	item[(__bridge id)kSecAttrAccount] = [NSString stringWithCString:name encoding:NSISOLatin1StringEncoding];
	return item;
}

bool iosHasPasscode(void) {
	@autoreleasepool {
		NSError *error = nil;
		return [[LAContext new] canEvaluatePolicy:LAPolicyDeviceOwnerAuthentication error:&error] ||
			error.code != LAErrorPasscodeNotSet;
	}
}

// Such an item is in no backup, never leaves this phone, and goes if the passcode is removed.
int32_t iosStore(const char *name, const void *secret, int length) {
	@autoreleasepool {
		id access = CFBridgingRelease(SecAccessControlCreateWithFlags(
			kCFAllocatorDefault, kSecAttrAccessibleWhenPasscodeSetThisDeviceOnly, kSecAccessControlUserPresence, NULL));
		if (!access) return errSecParam;
		NSMutableDictionary *item = itemNamed(name);
		item[(__bridge id)kSecAttrAccessControl] = access;
		item[(__bridge id)kSecValueData] = [NSData dataWithBytes:secret length:length];
		return SecItemAdd((__bridge CFDictionaryRef)item, NULL);
	}
}

void *iosNewPrompt(const char *reason) {
	@autoreleasepool {
		LAContext *prompt = [LAContext new];
		prompt.localizedReason = @(reason);
		return (__bridge_retained void *)prompt;
	}
}

void iosCancelPrompt(void *prompt) {
	@autoreleasepool {
		[(__bridge LAContext *)prompt invalidate];
	}
}

void iosFreePrompt(void *prompt) {
	@autoreleasepool {
		CFRelease(prompt);
	}
}

int32_t iosLoad(const char *name, void *prompt, void **secret, int *length) {
	@autoreleasepool {
		NSMutableDictionary *query = itemNamed(name);
		query[(__bridge id)kSecReturnData] = @YES;
		query[(__bridge id)kSecUseAuthenticationContext] = (__bridge LAContext *)prompt;
		CFTypeRef found = NULL;
		OSStatus status = SecItemCopyMatching((__bridge CFDictionaryRef)query, &found);
		NSData *data = CFBridgingRelease(found);
		*length = (int)data.length;
		*secret = malloc(data.length + 1);
		if (!*secret) return errSecAllocate;
		[data getBytes:*secret length:data.length];
		return status;
	}
}
