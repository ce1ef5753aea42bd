// Package android calls Android's Java API from Go, and follows the app's activity.
//
// [Do] runs a function with an [Env], on which Java methods are named as JNI
// names them. The first exception makes the remaining calls do nothing, and
// comes back as Do's error:
//
//	err := android.Do(func(env *android.Env) {
//		secure = env.Call(env.Service("keyguard"), "isDeviceSecure()Z").Bool()
//	})
//
// Java calls back through the relay classes in packaging/android/smali, which
// hold no logic: each passes an [Event] to the function given to [Listen].
//
// The tag "jvm" builds the package for a desktop JVM, where package
// androidtest simulates the phone.
package android
