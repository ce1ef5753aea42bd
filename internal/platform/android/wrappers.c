//go:build android || jvm

#include "wrappers.h"
#include "_cgo_export.h"

JNIEXPORT void JNICALL Java_org_golang_app_Relay_send(
	JNIEnv *env, jclass class, jint listener, jstring name, jint status, jint state, jobject payload) {
	relayEvent(env, listener, (ref)name, status, state, (ref)payload);
}

JavaVM *jniVM(JNIEnv *env) {
	JavaVM *vm = NULL;
	(*env)->GetJavaVM(env, &vm);
	return vm;
}

JNIEnv *jniCurrent(JavaVM *vm) {
	JNIEnv *env = NULL;
	return (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6) == JNI_OK ? env : NULL;
}

JNIEnv *jniAttach(JavaVM *vm) {
	JNIEnv *env = NULL;
	return (*vm)->AttachCurrentThread(vm, (void *)&env, NULL) == JNI_OK ? env : NULL;
}

void jniDetach(JavaVM *vm) { (*vm)->DetachCurrentThread(vm); }
void jniPushFrame(JNIEnv *env) { (*env)->PushLocalFrame(env, 256); }
void jniPopFrame(JNIEnv *env) { (*env)->PopLocalFrame(env, NULL); }

ref jniTakeException(JNIEnv *env) {
	if (!(*env)->ExceptionCheck(env)) return 0;
	jthrowable thrown = (*env)->ExceptionOccurred(env);
	(*env)->ExceptionClear(env);
	return (ref)thrown;
}

ref jniGlobal(JNIEnv *env, ref object) { return (ref)(*env)->NewGlobalRef(env, (jobject)object); }
ref jniLocal(JNIEnv *env, ref object) { return (ref)(*env)->NewLocalRef(env, (jobject)object); }
void jniDeleteGlobal(JNIEnv *env, ref object) { (*env)->DeleteGlobalRef(env, (jobject)object); }

ref jniClassOf(JNIEnv *env, ref object) { return (ref)(*env)->GetObjectClass(env, (jobject)object); }

ref jniMethod(JNIEnv *env, ref class, int isStatic, const char *name, const char *signature) {
	if (isStatic) return (ref)(*env)->GetStaticMethodID(env, (jclass)class, name, signature);
	return (ref)(*env)->GetMethodID(env, (jclass)class, name, signature);
}

ref jniNew(JNIEnv *env, ref class, ref constructor, const uint64_t *args) {
	return (ref)(*env)->NewObjectA(env, (jclass)class, (jmethodID)constructor, (const jvalue *)args);
}

#define CALL(Type) \
	(isStatic ? (*env)->CallStatic##Type##MethodA : (*env)->Call##Type##MethodA)( \
		env, (jobject)target, (jmethodID)method, (const jvalue *)args)

int64_t jniCall(JNIEnv *env, ref target, int isStatic, ref method, char result, const uint64_t *args) {
	switch (result) {
	case 'V':
		CALL(Void);
		return 0;
	case 'Z':
		return CALL(Boolean);
	case 'I':
		return CALL(Int);
	default:
		return (int64_t)CALL(Object);
	}
}

int32_t jniStaticInt(JNIEnv *env, ref class, const char *name) {
	jfieldID field = (*env)->GetStaticFieldID(env, (jclass)class, name, "I");
	return field ? (*env)->GetStaticIntField(env, (jclass)class, field) : 0;
}

void jniSetFloat(JNIEnv *env, ref object, const char *name, float value) {
	jfieldID field = (*env)->GetFieldID(env, (jclass)jniClassOf(env, object), name, "F");
	if (field) (*env)->SetFloatField(env, (jobject)object, field, value);
}

ref jniString(JNIEnv *env, const uint16_t *units, int count) { return (ref)(*env)->NewString(env, units, count); }
int jniStringLength(JNIEnv *env, ref string) { return (*env)->GetStringLength(env, (jstring)string); }
void jniReadString(JNIEnv *env, ref string, uint16_t *units, int count) {
	(*env)->GetStringRegion(env, (jstring)string, 0, count, units);
}
ref jniStrings(JNIEnv *env, ref stringClass, int count) {
	return (ref)(*env)->NewObjectArray(env, count, (jclass)stringClass, NULL);
}
void jniSetElement(JNIEnv *env, ref array, int index, ref element) {
	(*env)->SetObjectArrayElement(env, (jobjectArray)array, index, (jobject)element);
}
ref jniBytes(JNIEnv *env, int count) { return (ref)(*env)->NewByteArray(env, count); }
int jniLength(JNIEnv *env, ref array) { return (*env)->GetArrayLength(env, (jarray)array); }
void jniWriteBytes(JNIEnv *env, ref array, const uint8_t *bytes, int count) {
	(*env)->SetByteArrayRegion(env, (jbyteArray)array, 0, count, (const jbyte *)bytes);
}
void jniReadBytes(JNIEnv *env, ref array, uint8_t *bytes, int count) {
	(*env)->GetByteArrayRegion(env, (jbyteArray)array, 0, count, (jbyte *)bytes);
}
