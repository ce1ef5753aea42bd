// Package zxing runs zxing-cpp, the scanner that the benchmarks compare with.
// It looks for QR codes only, and otherwise has its default settings.
package zxing

import (
	"bufio"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"time"
)

//go:embed reader.py
var script string

// Reader is one running copy. It is not safe for concurrent use.
type Reader struct {
	process *exec.Cmd
	input   io.WriteCloser
	answers *json.Decoder
}

// Start runs it in the given Python, which must have the zxingcpp module.
func Start(python string) (*Reader, error) {
	process := exec.Command(python, "-c", script)
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, fmt.Errorf("starting zxing-cpp: %w", err)
	}
	return &Reader{process, input, json.NewDecoder(output)}, nil
}

// Read returns a frame's texts, and the processor time from its pixels to them.
func (r *Reader) Read(frame *image.Gray) (texts []string, cpu time.Duration, err error) {
	size := frame.Rect.Size()
	out := bufio.NewWriterSize(r.input, 1<<16) // keeps its first error for Flush
	_ = binary.Write(out, binary.LittleEndian, [2]uint32{uint32(size.X), uint32(size.Y)})
	for y := range size.Y {
		_, _ = out.Write(frame.Pix[y*frame.Stride:][:size.X])
	}
	var answer struct {
		Texts []string
		CPU   time.Duration
	}
	err = out.Flush()
	if err == nil {
		err = r.answers.Decode(&answer)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("zxing-cpp stopped: %w", err)
	}
	return answer.Texts, answer.CPU, nil
}

// Close ends the process.
func (r *Reader) Close() error {
	r.input.Close()
	return r.process.Wait()
}
