//go:build guest

package devices

import (
	"bytes"
	"image"
	"strings"
	"testing"
	"unsafe"

	"github.com/blackjack/webcam"
	"golang.org/x/sys/unix"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// sightLine is a virtual camera that sees what is written to a display node, as PAL video in YUYV.
type sightLine struct{ displayNode, cameraNode string }

var (
	toWebcam = sightLine{"/dev/video1", "/dev/video0"}
	toPhone  = sightLine{"/dev/video5", "/dev/video4"}
	pal      = image.Rect(0, 0, 720, 576)
)

func (l sightLine) openCamera(string) (camera.Source, error) { return camera.Open(l.cameraNode) }

// display puts whichever code is current in front of the camera, until the test ends.
func (l sightLine) display(t *testing.T, current func() qrwire.Frame) {
	cam, err := webcam.OpenWithCloseOnExec(l.cameraNode)
	must(t, err)
	defer cam.Close()
	for id, setting := range cam.GetControls() {
		switch {
		case setting.Name == "Loop Video":
			must(t, cam.SetControl(id, 1))
		case strings.HasPrefix(setting.Name, "OSD Text"):
			must(t, cam.SetControl(id, setting.Max)) // none
		}
	}
	out := openOutput(t, l.displayNode)

	stopped := make(chan struct{})
	t.Cleanup(func() { <-stopped })
	go func() {
		defer close(stopped)
		var shown qrwire.Frame
		yuyv := render(shown)
		for t.Context().Err() == nil {
			if code := current(); code != shown {
				shown, yuyv = code, render(code)
			}
			if err := out.play(yuyv); err != nil {
				t.Error(err)
				return
			}
		}
	}()
}

// output streams to a V4L2 output node. The driver does not take plain writes.
type output struct {
	fd     int
	frames [2][]byte
}

const videoOutput = 2 // V4L2_BUF_TYPE_VIDEO_OUTPUT

// buffer is struct v4l2_buffer on x86-64.
type buffer struct {
	index, kind, bytesUsed uint32
	_                      [12]uint32
	memory, offset, _      uint32
	length                 uint32
	_                      [3]uint32
}

func openOutput(t *testing.T, node string) *output {
	fd, err := unix.Open(node, unix.O_RDWR|unix.O_CLOEXEC, 0)
	must(t, err)
	t.Cleanup(func() { unix.Close(fd) })
	out := &output{fd: fd}
	request := [5]uint32{uint32(len(out.frames)), videoOutput, webcam.V4L2_MEMORY_MMAP}
	must(t, control(fd, webcam.VIDIOC_REQBUFS, &request))
	for i := range out.frames {
		b := buffer{index: uint32(i), kind: videoOutput, memory: webcam.V4L2_MEMORY_MMAP}
		must(t, control(fd, webcam.VIDIOC_QUERYBUF, &b))
		out.frames[i], err = unix.Mmap(fd, int64(b.offset),
			int(b.length), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		must(t, err)
		t.Cleanup(func() { must(t, unix.Munmap(out.frames[i])) })
		b.bytesUsed = b.length
		must(t, control(fd, webcam.VIDIOC_QBUF, &b))
	}
	must(t, control(fd, webcam.VIDIOC_STREAMON, &[1]uint32{videoOutput}))
	return out
}

// play waits until the driver wants a frame, and gives it this one.
func (o *output) play(yuyv []byte) error {
	b := buffer{kind: videoOutput, memory: webcam.V4L2_MEMORY_MMAP}
	if err := control(o.fd, webcam.VIDIOC_DQBUF, &b); err != nil {
		return err
	}
	copy(o.frames[b.index], yuyv)
	return control(o.fd, webcam.VIDIOC_QBUF, &b)
}

func control[T any](fd int, request uintptr, argument *T) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(argument)))
		switch errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

// render puts a code in the middle of a dark view.
func render(code qrwire.Frame) []byte {
	const black, neutral = 16, 128
	yuyv := bytes.Repeat([]byte{black, neutral}, pal.Dx()*pal.Dy())
	if code.Text == "" {
		return yuyv
	}
	picture := code.Enlarged(pal.Dy() / code.Picture().Rect.Dy())
	corner := pal.Size().Sub(picture.Rect.Size()).Div(2)
	for y := range picture.Rect.Dy() {
		row := yuyv[2*((corner.Y+y)*pal.Dx()+corner.X):]
		for x, shade := range picture.Pix[y*picture.Stride:][:picture.Rect.Dx()] {
			row[2*x] = byte(black + int(shade)*219/255)
		}
	}
	return yuyv
}
