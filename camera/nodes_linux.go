//go:build !android

package camera

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/blackjack/webcam"
	"golang.org/x/sys/unix"
)

// Devices lists the cameras, best first, without metadata, infrared and media-controller nodes.
func Devices() ([]Device, error) {
	paths, _ := filepath.Glob("/dev/video*") // fails only on a bad pattern
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	var nodes []node
	var refused error
	for _, path := range paths {
		if n, err := probe(path); err == nil {
			nodes = append(nodes, n)
		} else if errors.Is(err, ErrRefused) {
			refused = err
		}
	}
	var devices []Device
	for _, n := range rank(nodes) {
		devices = append(devices, Device{ID: stableName(n.path), Name: n.name})
	}
	if len(devices) == 0 {
		return nil, refused
	}
	return devices, nil
}

// node is a device file that streams video in a format that can be read.
type node struct {
	path, name, bus string
	modes           []mode
}

func openNode(path string) (int, error) {
	return unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
}

// probe asks what a node offers. It changes nothing, so it works on a busy camera.
func probe(path string) (node, error) {
	fd, err := openNode(path)
	if errors.Is(err, fs.ErrNotExist) {
		return node{}, errNoSuchCamera(path)
	}
	if err != nil {
		return node{}, explain(path, err)
	}
	defer unix.Close(fd)
	caps, err := queryCapability(fd)
	if err != nil || !caps.streamsVideo() {
		return node{}, fmt.Errorf("%w: %s does not capture video; choose another", ErrMissing, path)
	}
	cam, err := webcam.OpenWithCloseOnExec(path)
	if err != nil {
		return node{}, explain(path, err)
	}
	defer cam.Close()

	current, err := queryLayout(fd)
	if err != nil {
		return node{}, explain(path, err)
	}
	n := node{path: path, name: unix.ByteSliceToString(caps.card[:]), bus: unix.ByteSliceToString(caps.busInfo[:])}
	for format := range cam.GetSupportedFormats() {
		if isReadable(fourCC(format)) {
			n.modes = append(n.modes, modesOf(cam, format, current.mode)...)
		}
	}
	if len(n.modes) == 0 {
		return node{}, fmt.Errorf("%w: %s offers none of YUYV, NV12, GREY and MJPEG; choose another", ErrMissing, path)
	}
	// The formats came from a map. This order settles ties the same way each time.
	slices.SortStableFunc(n.modes, func(a, b mode) int {
		return cmp.Or(prefer(a.format == "YUYV", b.format == "YUYV"), cmp.Compare(a.format, b.format))
	})
	return n, nil
}

func modesOf(cam *webcam.Webcam, format webcam.PixelFormat, current mode) []mode {
	sizes := cam.GetSupportedFrameSizes(format)
	if len(sizes) == 0 {
		return []mode{{fourCC(format), current.width, current.height, wantFPS}} // the signal sets the size
	}
	var modes []mode
	for _, size := range sizes {
		// Where the driver names a range, ask for the wanted size: it grants the nearest.
		width := min(max(wantWidth, size.MinWidth), cmp.Or(size.MaxWidth, wantWidth))
		height := min(max(wantHeight, size.MinHeight), cmp.Or(size.MaxHeight, wantHeight))
		fastest := 0.0
		for _, interval := range cam.GetSupportedFramerates(format, width, height) {
			fastest = max(fastest, float64(interval.MinDenominator)/float64(max(1, interval.MinNumerator)))
		}
		modes = append(modes, mode{fourCC(format), int(width), int(height), cmp.Or(fastest, wantFPS)})
	}
	return modes
}

// The kernel cuts names to 31 bytes, which often leaves "Integrated I".
var infraredName = regexp.MustCompile(`(?i)\bIR\b|infrared|: Integrated I$`)

// rank drops the infrared nodes, which cannot see a screen, and puts the best first.
func rank(nodes []node) []node {
	ranked := slices.DeleteFunc(slices.Clone(nodes), func(n node) bool {
		// Gray alone may be a monochrome camera. Beside a colour node, it is face unlock.
		besideColour := slices.ContainsFunc(nodes, func(o node) bool { return o.bus == n.bus && o.hasColour() })
		return !n.hasColour() && (besideColour || infraredName.MatchString(n.name))
	})
	slices.SortStableFunc(ranked, func(a, b node) int {
		return cmp.Or(
			prefer(!infraredName.MatchString(a.name), !infraredName.MatchString(b.name)),
			cmp.Compare(bestMode(a.modes).misfit(), bestMode(b.modes).misfit()),
		)
	})
	return ranked
}

func (n node) hasColour() bool {
	return slices.ContainsFunc(n.modes, func(m mode) bool { return m.format != formatGrey })
}

// stableName is udev's name for a node, which unlike its number survives replugging.
func stableName(path string) string {
	links, _ := filepath.Glob("/dev/v4l/by-id/*")
	for _, link := range links {
		if target, err := filepath.EvalSymlinks(link); err == nil && target == path {
			return link
		}
	}
	return path
}
