//go:build !android

package camera

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"strings"

	"github.com/blackjack/webcam"
	"golang.org/x/sys/unix"
)

const (
	wantFPS     = 30
	bufferCount = 4
)

func openDevice(id string) (Source, error) {
	n, err := probe(id)
	if err != nil {
		return nil, err
	}
	c, err := startCapture(id, bestMode(n.modes))
	if err != nil {
		return nil, explain(id, err)
	}
	return startStream(c.run), nil
}

// capture is a V4L2 node that is streaming.
type capture struct {
	path   string
	cam    *webcam.Webcam
	layout layout
}

func startCapture(path string, want mode) (_ *capture, err error) {
	cam, err := webcam.OpenWithCloseOnExec(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			cam.Close()
		}
	}()
	width, height := uint32(want.width), uint32(want.height)
	if _, _, _, err := cam.SetImageFormat(pixelFormat(want.format), width, height); err != nil {
		return nil, err
	}
	fd, err := openNode(path) // the library keeps its own descriptor to itself
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	granted, err := queryLayout(fd)
	if err != nil {
		return nil, err
	}
	if !isReadable(granted.format) || granted.width*granted.height > maxPixels {
		return nil, fmt.Errorf("it insists on %q at %d by %d", granted.format, granted.width, granted.height)
	}
	_ = cam.SetFramerate(wantFPS) // many cameras have one fixed rate
	if err := errors.Join(cam.SetBufferCount(bufferCount), cam.StartStreaming()); err != nil {
		return nil, err
	}
	return &capture{path, cam, granted}, nil
}

func (c *capture) run(ctx context.Context, box *mailbox) error {
	defer c.cam.Close()
	shutter := takeShutter(c.cam)
	defer shutter.restore()
	governor := exposureGovernor{set: shutter.set}

	return pump(ctx, box, func() error {
		err := c.withNewest(func(buffer []byte) {
			box.put(c.layout.width, c.layout.height, func(dst *image.Gray) bool {
				ok := c.layout.convert(dst, buffer)
				if ok && shutter.adjustable {
					governor.observe(dst)
				}
				return ok
			})
		})
		if err != nil {
			return explain(c.path, err)
		}
		return nil
	})
}

// withNewest waits up to a second for a frame, and lends the newest one to use.
func (c *capture) withNewest(use func(buffer []byte)) error {
	var timeout *webcam.Timeout
	if err := c.cam.WaitForFrame(1); errors.As(err, &timeout) {
		return nil
	} else if err != nil {
		return err
	}
	buffer, index, err := c.cam.GetFrame()
	if errors.Is(err, unix.EAGAIN) {
		return nil
	} else if err != nil {
		return err
	}
	// A slow decode lets frames queue up. Bounded, as a virtual camera may never run dry.
	for range bufferCount - 1 {
		newer, newerIndex, err := c.cam.GetFrame()
		if err != nil {
			break
		}
		if err := c.cam.ReleaseFrame(index); err != nil {
			return err
		}
		buffer, index = newer, newerIndex
	}
	use(buffer)
	return c.cam.ReleaseFrame(index)
}

// explain turns a driver's error into one that names the fix.
func explain(path string, err error) error {
	// The library flattens some error numbers into text.
	is := func(errno unix.Errno) bool { return strings.HasSuffix(err.Error(), errno.Error()) }
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w: add your user to the group that owns %s (usually video), and log in again",
			ErrRefused, path)
	case is(unix.EBUSY):
		return fmt.Errorf("%w: close that program (fuser -v %s names it)", ErrBusy, path)
	case is(unix.ENODEV), is(unix.ENXIO), is(unix.ENOENT), is(unix.EIO):
		return fmt.Errorf("%w: plug it in again", ErrUnplugged)
	case is(unix.ENOSPC):
		return fmt.Errorf("the USB port has no bandwidth left for %s: plug it into another port", path)
	}
	return fmt.Errorf("the camera %s failed (%w): plug it in again, or choose another", path, err)
}
