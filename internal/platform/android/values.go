//go:build android || jvm

package android

// #include "wrappers.h"
import "C"

import (
	"fmt"
	"unicode/utf16"
)

// Object is a Java reference, or the int or boolean that a method returned.
// After a failure, every call returns Null.
type Object int64

// Null is Java's null.
const Null Object = 0

// Int is the result of a method that returns an int.
func (o Object) Int() int { return int(o) }

// Bool is the result of a method that returns a boolean.
func (o Object) Bool() bool { return o != 0 }

// Keep returns a reference that any later Env can use, until Release.
func (e *Env) Keep(object Object) Object {
	return Object(C.jniGlobal(e.jni, C.ref(object)))
}

// Release frees what Keep returned. It works after a failure too.
func (e *Env) Release(kept Object) {
	if kept != Null {
		C.jniDeleteGlobal(e.jni, C.ref(kept))
	}
}

// String reads a Java string. Null gives "".
func (e *Env) String(text Object) string {
	if text == Null {
		return ""
	}
	count := C.jniStringLength(e.jni, C.ref(text))
	units := make([]uint16, count+1)
	C.jniReadString(e.jni, C.ref(text), (*C.uint16_t)(&units[0]), count)
	return string(utf16.Decode(units[:count]))
}

// Bytes reads a Java byte array. Null gives nil.
func (e *Env) Bytes(array Object) []byte {
	if array == Null {
		return nil
	}
	count := C.jniLength(e.jni, C.ref(array))
	bytes := make([]byte, count+1)
	C.jniReadBytes(e.jni, C.ref(array), (*C.uint8_t)(&bytes[0]), count)
	return bytes[:count]
}

// Wipe zeroes a Java byte array that held a secret.
func (e *Env) Wipe(array Object) {
	if array != Null {
		count := C.jniLength(e.jni, C.ref(array))
		C.jniWriteBytes(e.jni, C.ref(array), &make([]C.uint8_t, count+1)[0], count)
	}
}

// NewBytes copies bytes into a Java array.
func (e *Env) NewBytes(bytes []byte) Object {
	if e.err != nil {
		return Null
	}
	array := e.checked(Object(C.jniBytes(e.jni, C.int(len(bytes)))))
	if array != Null && len(bytes) > 0 {
		C.jniWriteBytes(e.jni, C.ref(array), (*C.uint8_t)(&bytes[0]), C.int(len(bytes)))
	}
	return array
}

// value gives the bits of a jvalue on a little-endian processor.
func (e *Env) value(arg any) Object {
	if e.err != nil {
		return Null
	}
	switch arg := arg.(type) {
	case Object:
		return arg
	case int:
		return Object(arg)
	case bool:
		if arg {
			return 1
		}
	case string:
		units := utf16.Encode([]rune(arg + "\x00"))
		return e.checked(Object(C.jniString(e.jni, (*C.uint16_t)(&units[0]), C.int(len(units)-1))))
	case []string:
		return e.newStrings(arg)
	case []byte:
		return e.NewBytes(arg)
	default:
		e.Fail(fmt.Errorf("a %T cannot be passed to Java", arg))
	}
	return Null
}

func (e *Env) newStrings(texts []string) Object {
	class := e.class("java.lang.String")
	if e.err != nil {
		return Null
	}
	array := e.checked(Object(C.jniStrings(e.jni, C.ref(class), C.int(len(texts)))))
	for i, text := range texts {
		if element := e.value(text); e.err == nil {
			C.jniSetElement(e.jni, C.ref(array), C.int(i), C.ref(element))
		}
	}
	return array
}
