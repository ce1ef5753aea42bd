//go:build cgo

#define COBJMACROS
#include <dshow.h>

static HRESULT bindIfNamed(IMoniker *camera, const wchar_t *wanted, HRESULT otherwise) {
	LPOLESTR name;
	if (FAILED(IMoniker_GetDisplayName(camera, NULL, NULL, &name))) return otherwise;
	int differs = wcscmp(name, wanted);
	CoTaskMemFree(name);
	if (differs) return otherwise;

	IBaseFilter *filter = NULL;
	HRESULT result = IMoniker_BindToObject(camera, NULL, NULL, &IID_IBaseFilter, (void **)&filter);
	if (!filter) return FAILED(result) ? result : E_POINTER;
	IBaseFilter_Release(filter);
	return result;
}

// bindCamera makes the camera's capture filter and lets it go again. It returns an HRESULT.
long bindCamera(const wchar_t *name) {
	CoInitializeEx(NULL, COINIT_MULTITHREADED); // never undone, since the library uses these threads too
	ICreateDevEnum *devices;
	HRESULT result = CoCreateInstance(
		&CLSID_SystemDeviceEnum, NULL, CLSCTX_INPROC_SERVER, &IID_ICreateDevEnum, (void **)&devices);
	if (FAILED(result)) return result;

	result = HRESULT_FROM_WIN32(ERROR_NOT_FOUND);
	IEnumMoniker *cameras;
	if (ICreateDevEnum_CreateClassEnumerator(devices, &CLSID_VideoInputDeviceCategory, &cameras, 0) == S_OK) {
		IMoniker *camera;
		while (IEnumMoniker_Next(cameras, 1, &camera, NULL) == S_OK) {
			result = bindIfNamed(camera, name, result);
			IMoniker_Release(camera);
		}
		IEnumMoniker_Release(cameras);
	}
	ICreateDevEnum_Release(devices);
	return result;
}
