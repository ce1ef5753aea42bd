//go:build android || jvm

package android

// #include "wrappers.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// Env makes Java calls on one thread. It, and every Object that it returns, is
// valid only until the function that was given it returns.
type Env struct {
	jni *C.JNIEnv
	err error
}

// Exception is a Java exception as text, followed by its causes.
type Exception string

func (e Exception) Error() string { return "Android reported " + string(e) }

// Threw reports whether err is a Java exception whose class, message or causes mention text.
func Threw(err error, text string) bool {
	thrown, ok := errors.AsType[Exception](err)
	return ok && strings.Contains(string(thrown), text)
}

// Do runs calls on this goroutine, and returns the first failure.
func Do(calls func(*Env)) error {
	vm := javaVM()
	if vm == nil {
		return errors.New("the app was started without its own activity: build it with make apk")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	jni := C.jniCurrent(vm)
	if jni == nil {
		jni = C.jniAttach(vm)
		if jni == nil {
			return errors.New("the Java runtime refused a new thread: restart the app")
		}
		defer C.jniDetach(vm)
	}
	return inFrame(jni, calls)
}

// inFrame frees every local reference that calls makes.
func inFrame(jni *C.JNIEnv, calls func(*Env)) error {
	env := &Env{jni: jni}
	C.jniPushFrame(jni)
	if env.ok() {
		defer C.jniPopFrame(jni)
		calls(env)
	}
	return env.err
}

// Fail ends the calls with err, unless they have failed already.
func (e *Env) Fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// ok takes any pending exception, since JNI allows no call while there is one.
func (e *Env) ok() bool {
	if thrown := Object(C.jniTakeException(e.jni)); thrown != Null {
		e.Fail(describe(e.jni, thrown))
	}
	return e.err == nil
}

func describe(jni *C.JNIEnv, thrown Object) Exception {
	const maxCauses = 4
	env := &Env{jni: jni}
	var causes []string
	for thrown != Null && len(causes) < maxCauses {
		class := C.jniClassOf(jni, C.ref(thrown))
		causes = append(causes, env.String(env.quietly(thrown, class, "toString", "()Ljava/lang/String;")))
		thrown = env.quietly(thrown, class, "getCause", "()Ljava/lang/Throwable;")
	}
	return Exception(strings.Join(causes, ", caused by "))
}

// quietly calls a getter, and gives Null in place of any exception.
func (e *Env) quietly(target Object, class C.ref, name, signature string) Object {
	var result C.int64_t
	if id := C.jniMethod(e.jni, class, 0, cString(name), cString(signature)); id != 0 {
		result = C.jniCall(e.jni, C.ref(target), 0, id, 'L', new(C.uint64_t))
	}
	if C.jniTakeException(e.jni) != 0 {
		return Null
	}
	return Object(result)
}

// Call calls a method such as "getName()Ljava/lang/String;". An argument is an
// Object, int, bool, string, []string or []byte.
func (e *Env) Call(target Object, method string, args ...any) Object {
	if !e.present(target, method) {
		return Null
	}
	return e.invoke(target, Object(C.jniClassOf(e.jni, C.ref(target))), 0, method, args)
}

// Static calls a static method of a class such as "java.util.UUID".
func (e *Env) Static(className, method string, args ...any) Object {
	class := e.class(className)
	return e.invoke(class, class, 1, method, args)
}

// New calls the constructor with a signature such as "(I)V".
func (e *Env) New(className, signature string, args ...any) Object {
	class := e.class(className)
	id, values := e.prepare(class, 0, "<init>"+signature, args)
	if e.err != nil {
		return Null
	}
	return e.checked(Object(C.jniNew(e.jni, C.ref(class), id, &values[0])))
}

// SetFloat sets a field.
func (e *Env) SetFloat(target Object, field string, value float32) {
	if e.present(target, field) {
		C.jniSetFloat(e.jni, C.ref(target), cString(field), C.float(value))
		e.ok()
	}
}

// Level is the phone's API level.
func (e *Env) Level() int {
	class := e.class("android.os.Build$VERSION")
	if e.err != nil {
		return 0
	}
	return e.checked(Object(C.jniStaticInt(e.jni, C.ref(class), cString("SDK_INT")))).Int()
}

// class asks the app's class loader: on a thread that Go started, FindClass
// would not find the relays.
func (e *Env) class(name string) Object {
	loader := e.Call(e.Activity(), "getClassLoader()Ljava/lang/ClassLoader;")
	return e.Call(loader, "loadClass(Ljava/lang/String;)Ljava/lang/Class;", name)
}

func (e *Env) invoke(target, class Object, static C.int, method string, args []any) Object {
	id, values := e.prepare(class, static, method, args)
	if e.err != nil {
		return Null
	}
	result := method[strings.IndexByte(method, ')')+1]
	return e.checked(Object(C.jniCall(e.jni, C.ref(target), static, id, C.char(result), &values[0])))
}

func (e *Env) prepare(class Object, static C.int, method string, args []any) (id C.ref, values []C.uint64_t) {
	values = make([]C.uint64_t, len(args)+1)
	for i, arg := range args {
		values[i] = C.uint64_t(e.value(arg))
	}
	if e.err == nil {
		name, rest, _ := strings.Cut(method, "(")
		id = C.jniMethod(e.jni, C.ref(class), static, cString(name), cString("("+rest))
		e.ok()
	}
	return id, values
}

// present fails the calls if an object is null, because passing null to JNI would abort the
// process.
func (e *Env) present(target Object, use string) bool {
	if target == Null {
		name, _, _ := strings.Cut(use, "(")
		e.Fail(fmt.Errorf("the system gave nothing to use %s on", name))
	}
	return e.err == nil
}

func (e *Env) checked(result Object) Object {
	if !e.ok() {
		return Null
	}
	return result
}

// cString is valid for the one C call that it is passed to.
func cString(s string) *C.char {
	return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0]))
}
