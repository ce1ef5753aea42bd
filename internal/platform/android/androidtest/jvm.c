//go:build jvm

#include <jni.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

void Java_org_golang_app_Relay_send(JNIEnv *, jclass, jint, jstring, jint, jint, jobject);

static atomic_int warnings;

int takeWarnings(void) { return atomic_exchange(&warnings, 0); }

static jint print(FILE *file, const char *format, va_list args) {
	char line[1024];
	int length = vsnprintf(line, sizeof line, format, args);
	if (strstr(line, "WARNING")) warnings++;
	fputs(line, stderr);
	return length;
}

// bootJVM starts a JVM that checks every JNI call, and launches the activity in it.
int bootJVM(char *classPath, char *libraryPath) {
	JavaVMOption options[] = {
		{classPath}, {libraryPath}, {"-Xcheck:jni"}, {"-Xverify:remote"}, {"-Xint"}, {"-Xrs"}, {"vfprintf", print}};
	JavaVMInitArgs args = {JNI_VERSION_1_6, sizeof options / sizeof *options, options};
	JNINativeMethod send = {"send", "(ILjava/lang/String;IILjava/lang/Object;)V", Java_org_golang_app_Relay_send};
	JavaVM *vm;
	JNIEnv *env;
	if (JNI_CreateJavaVM(&vm, (void **)&env, &args) != JNI_OK) return 0;

	jclass relay = (*env)->FindClass(env, "org/golang/app/Relay");
	jclass phone =
		relay && (*env)->RegisterNatives(env, relay, &send, 1) == JNI_OK ? (*env)->FindClass(env, "sim/Phone") : NULL;
	if (phone) (*env)->CallStaticVoidMethod(env, phone, (*env)->GetStaticMethodID(env, phone, "launch", "()V"));
	int ok = !(*env)->ExceptionCheck(env);
	(*env)->ExceptionDescribe(env);
	(*vm)->DetachCurrentThread(vm);
	return ok;
}
