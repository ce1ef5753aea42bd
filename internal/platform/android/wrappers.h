// cgo cannot call through JNI's function tables, so each call has a wrapper.
// References cross as integers, which Go's collector leaves alone.
#pragma once
#include <jni.h>
#include <stdint.h>

typedef uintptr_t ref;

JavaVM *jniVM(JNIEnv *env);
JNIEnv *jniCurrent(JavaVM *vm);
JNIEnv *jniAttach(JavaVM *vm);
void jniDetach(JavaVM *vm);
void jniPushFrame(JNIEnv *env);
void jniPopFrame(JNIEnv *env);
ref jniTakeException(JNIEnv *env);

ref jniGlobal(JNIEnv *env, ref object);
ref jniLocal(JNIEnv *env, ref object);
void jniDeleteGlobal(JNIEnv *env, ref object);

ref jniClassOf(JNIEnv *env, ref object);
ref jniMethod(JNIEnv *env, ref class, int isStatic, const char *name, const char *signature);
ref jniNew(JNIEnv *env, ref class, ref constructor, const uint64_t *args);
// result is the first letter of the return type. Only V, Z, I and references are known.
int64_t jniCall(JNIEnv *env, ref target, int isStatic, ref method, char result, const uint64_t *args);
int32_t jniStaticInt(JNIEnv *env, ref class, const char *name);
void jniSetFloat(JNIEnv *env, ref object, const char *name, float value);

ref jniString(JNIEnv *env, const uint16_t *units, int count);
int jniStringLength(JNIEnv *env, ref string);
void jniReadString(JNIEnv *env, ref string, uint16_t *units, int count);
ref jniStrings(JNIEnv *env, ref stringClass, int count);
void jniSetElement(JNIEnv *env, ref array, int index, ref element);
ref jniBytes(JNIEnv *env, int count);
int jniLength(JNIEnv *env, ref array);
void jniWriteBytes(JNIEnv *env, ref array, const uint8_t *bytes, int count);
void jniReadBytes(JNIEnv *env, ref array, uint8_t *bytes, int count);
