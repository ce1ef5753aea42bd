"""Read gray frames from standard input with zxing-cpp, and answer each with a JSON line."""

import json
import struct
import sys
import time

import zxingcpp  # type: ignore[import-not-found]


def main() -> None:
    frames = sys.stdin.buffer
    while header := frames.read(8):
        width, height = struct.unpack("<II", header)
        frame = memoryview(frames.read(width * height)).cast("B", (height, width))
        start = time.thread_time_ns()
        codes = zxingcpp.read_barcodes(
            frame,
            formats=zxingcpp.BarcodeFormat.QRCode,
            text_mode=zxingcpp.TextMode.Plain,
        )
        spent = time.thread_time_ns() - start
        answer = {"Texts": [code.text for code in codes], "CPU": spent}
        print(json.dumps(answer), flush=True)


main()
