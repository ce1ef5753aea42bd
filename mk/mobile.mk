.PHONY: apk ios macos test-android

apk:
	@scripts/need aapt android-framework-res apksigner zipalign libsmali-java llvm zip unzip
	@STAMP='$(STAMP)' packaging/android/build "$(CACHE)" "$(APP_VERSION)" dist/pulse-qr-phone.apk

ios:
	@STAMP='$(STAMP)' packaging/ios/build "$(APP_VERSION)" dist/pulse-qr-phone.ipa

macos:
	@STAMP='$(STAMP)' packaging/macos/build "$(APP_VERSION)" dist

# Runs the Android code on a desktop JVM, against a simulated phone.
JDK = $(abspath $(dir $(realpath $(shell command -v javac)))..)
JVM_FLAGS = CGO_CFLAGS="-I$(JDK)/include -I$(JDK)/include/linux -I$(CURDIR)/packaging/android/debian/include" \
	CGO_LDFLAGS="-L$(JDK)/lib/server -Wl,-rpath,$(JDK)/lib/server"
test-android: android-test-tools
	$(JVM_FLAGS) go test -count=1 -tags jvm -run Android \
		./camera ./internal/platform/android ./internal/platform/mobileos ./internal/phone/heartrate

.PHONY: android-test-tools
android-test-tools:
	@scripts/need gcc libc6-dev default-jdk-headless libsmali-java enjarify
