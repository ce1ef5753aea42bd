//go:build cgo

package camera

// #cgo LDFLAGS: -lstrmiids -lole32
// #include <stddef.h>
// long bindCamera(const wchar_t *name);
import "C"

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/pion/mediadevices/pkg/driver"
	directshow "github.com/pion/mediadevices/pkg/driver/camera"
	"github.com/pion/mediadevices/pkg/frame"
	"github.com/pion/mediadevices/pkg/prop"
	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// Devices lists the cameras, best first. DirectShow leaves out infrared ones.
func Devices() ([]Device, error) {
	var devices []Device
	for _, cam := range enumerate() {
		devices = append(devices, Device{ID: cam.Info().Label, Name: cmp.Or(cam.Info().Name, "Camera")})
	}
	return devices, nil
}

var enumerating sync.Mutex

// enumerate asks Windows anew, as the library lists cameras only at start-up.
func enumerate() []driver.Driver {
	enumerating.Lock()
	defer enumerating.Unlock()
	manager := driver.GetManager()
	for _, stale := range manager.Query(driver.FilterVideoRecorder()) {
		manager.Delete(stale.ID()) // only unlists it: an open camera streams on
	}
	directshow.Initialize()
	cameras := manager.Query(driver.FilterVideoRecorder())
	// Hardware is named @device:pnp:..., which sorts ahead of virtual cameras' @device:sw:...
	slices.SortFunc(cameras, func(a, b driver.Driver) int { return cmp.Compare(a.Info().Label, b.Info().Label) })
	return cameras
}

func openDevice(id string) (Source, error) {
	if privacyForbids() {
		return nil, fmt.Errorf("%w: in Settings, Privacy & security, Camera, let desktop apps use the camera",
			ErrRefused)
	}
	cameras := enumerate()
	i := slices.IndexFunc(cameras, func(cam driver.Driver) bool { return cam.Info().Label == id })
	if i < 0 {
		return nil, errNoSuchCamera(id)
	}
	cam := cameras[i]
	if err := checkBinding(id); err != nil {
		return nil, err
	}
	if err := cam.Open(); err != nil {
		return nil, fmt.Errorf("the camera did not open (%w): plug it in again, or choose another", err)
	}
	release := sync.OnceFunc(func() { _ = cam.Close() })
	offered := modesOf(cam)
	if len(offered) == 0 {
		release()
		return nil, fmt.Errorf("%w: %s offers none of YUY2, NV12 and MJPEG; choose another",
			ErrMissing, cam.Info().Name)
	}
	best := bestMode(offered)
	reader, err := cam.(driver.VideoRecorder).VideoRecord(prop.Media{
		Video: prop.Video{Width: best.width, Height: best.height, FrameFormat: libraryFormats[best.format]},
	})
	if err != nil { // the library has closed the camera
		return nil, fmt.Errorf("%w: close that program (%w)", ErrBusy, err)
	}

	return startStream(func(ctx context.Context, box *mailbox) error {
		defer release()
		defer context.AfterFunc(ctx, release)() // wakes a waiting Read
		return pump(ctx, box, func() error {
			// An error is a damaged frame or a timeout. Pump notices if they go on.
			if picture, _, err := reader.Read(); err == nil {
				box.put(best.width, best.height, func(dst *image.Gray) bool { return copyPicture(dst, picture) })
			}
			return nil
		})
	}), nil
}

// checkBinding comes before the library's Open, which dereferences null for a camera that will not bind.
func checkBinding(id string) error {
	name, err := windows.UTF16PtrFromString(id)
	if err != nil {
		return errNoSuchCamera(id)
	}
	if result := C.bindCamera((*C.wchar_t)(name)); result < 0 {
		return fmt.Errorf("the camera's driver will not start (error %#x): "+
			"plug it in again, check that no security software blocks it, or choose another", uint32(result))
	}
	return nil
}

var libraryFormats = map[string]frame.Format{
	"YUYV":      frame.FormatYUY2,
	"NV12":      frame.FormatNV12,
	formatMJPEG: frame.FormatMJPEG,
}

func modesOf(cam driver.Driver) []mode {
	// The library gives no rates, so take what USB 2.0 can carry of raw pixels.
	const rawPixelsPerSecond = 640 * 480 * 30
	var modes []mode
	for _, p := range cam.Properties() {
		for format, libraryFormat := range libraryFormats {
			if p.FrameFormat != libraryFormat || p.Width <= 0 || p.Height <= 0 {
				continue
			}
			m := mode{format, p.Width, p.Height, 30}
			if format != formatMJPEG {
				m.fps = rawPixelsPerSecond / float64(p.Width*p.Height)
			}
			modes = append(modes, m)
		}
	}
	return modes
}

// privacyForbids reads the three switches of the camera's privacy page.
func privacyForbids() bool {
	const consent = `Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\webcam`
	denies := func(root registry.Key, path string) bool {
		key, err := registry.OpenKey(root, path, registry.QUERY_VALUE)
		if err != nil {
			return false
		}
		defer key.Close()
		value, _, _ := key.GetStringValue("Value")
		return value == "Deny"
	}
	return denies(registry.LOCAL_MACHINE, consent) || denies(registry.CURRENT_USER, consent) ||
		denies(registry.CURRENT_USER, consent+`\NonPackaged`)
}
