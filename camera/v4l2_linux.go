//go:build !android

package camera

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"unsafe"

	"github.com/blackjack/webcam"
	"github.com/blackjack/webcam/ioctl"
	"github.com/pion/mediadevices/pkg/frame"
	"golang.org/x/sys/unix"
)

// The webcam library reads a whole device's capabilities, not its node's, and
// returns the size that was asked for, not the one granted. These two queries,
// laid out as in linux/videodev2.h, fill those gaps.

type capability struct {
	_          [16]byte // driver
	card       [32]byte
	busInfo    [32]byte
	_          [2]uint32 // version, capabilities
	deviceCaps uint32
	_          [3]uint32
}

func queryCapability(fd int) (capability, error) {
	var c capability
	err := control(fd, webcam.VIDIOC_QUERYCAP, unsafe.Pointer(&c))
	return c, err
}

func (c capability) streamsVideo() bool {
	const need = webcam.V4L2_CAP_VIDEO_CAPTURE | webcam.V4L2_CAP_STREAMING
	// V4L2_CAP_IO_MC: such a node gives nothing until a media graph is set up. Intel's IPU6 lists dozens.
	const mediaControlled = 0x20000000
	return c.deviceCaps&(need|mediaControlled) == need
}

// layout is how the driver arranges a frame in its buffers.
type layout struct {
	mode
	rowStride int
}

func queryLayout(fd int) (layout, error) {
	var format struct {
		kind                                    uint32
		_                                       [0]uintptr // the union that follows holds pointers
		width, height, pixels, _, bytesInOneRow uint32
		_                                       [180]byte
	}
	format.kind = webcam.V4L2_BUF_TYPE_VIDEO_CAPTURE
	err := control(fd, ioctl.IoRW('V', 4, unsafe.Sizeof(format)), unsafe.Pointer(&format)) // VIDIOC_G_FMT
	granted := mode{
		format: fourCC(webcam.PixelFormat(format.pixels)),
		width:  int(format.width),
		height: int(format.height),
	}
	return layout{granted, int(format.bytesInOneRow)}, err
}

func control(fd int, request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}

func fourCC(format webcam.PixelFormat) string {
	return string(binary.LittleEndian.AppendUint32(nil, uint32(format)))
}

func pixelFormat(fourCC string) webcam.PixelFormat {
	return webcam.PixelFormat(binary.LittleEndian.Uint32([]byte(fourCC)))
}

const formatGrey = "GREY"

// rawFormats says where each uncompressed format keeps its brightness.
var rawFormats = map[string]struct{ offset, pixelStride int }{
	formatGrey: {0, 1}, "NV12": {0, 1}, "NV21": {0, 1}, "YU12": {0, 1}, "YV12": {0, 1},
	"YUYV": {0, 2}, "YVYU": {0, 2}, "UYVY": {1, 2},
}

func isJPEG(format string) bool { return format == formatMJPEG || format == "JPEG" }

func isReadable(format string) bool {
	_, raw := rawFormats[format]
	return raw || isJPEG(format)
}

// convert fills dst from one buffer. It reports false for a short or damaged
// frame, which USB cameras send now and then.
func (l layout) convert(dst *image.Gray, buffer []byte) bool {
	if isJPEG(l.format) {
		return decodeMJPEG(dst, buffer)
	}
	raw := rawFormats[l.format]
	// Some virtual cameras leave the stride at zero.
	rowStride := max(l.rowStride, l.width*raw.pixelStride)
	return len(buffer) > raw.offset && copyLuma(dst, buffer[raw.offset:], rowStride, raw.pixelStride)
}

func decodeMJPEG(dst *image.Gray, buffer []byte) bool {
	config, err := jpeg.DecodeConfig(bytes.NewReader(buffer))
	if err != nil || image.Pt(config.Width, config.Height) != dst.Rect.Size() {
		return false
	}
	// Unlike image/jpeg, this decoder supplies the Huffman tables that many cameras leave out.
	decoder, err := frame.NewDecoder(frame.FormatMJPEG)
	if err != nil {
		return false
	}
	picture, _, err := decoder.Decode(buffer, config.Width, config.Height)
	return err == nil && copyPicture(dst, picture)
}
