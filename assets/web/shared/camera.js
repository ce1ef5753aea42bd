// Gray frames from getUserMedia.

/** A camera that gives no frame for this many milliseconds has failed. */
const patience = 10_000;

/** @type {MediaStream | null} */
let current = null;

/** @type {HTMLVideoElement[]} */
let previews = [];

/** Makes every preview on the page show the open camera, and those that have left it let go. */
export function showPreviews() {
	previews.filter((video) => !video.isConnected).forEach((video) => video.srcObject = null);
	previews = [...document.querySelectorAll("video")].filter((video) => video.dataset.part === "preview");
	for (const video of previews) {
		if (video.srcObject !== current) {
			Object.assign(video, { muted: true, playsInline: true, autoplay: true, srcObject: current });
		}
	}
}

/** @typedef {{pixels: Uint8Array, width: number, height: number}} Gray */

/** Takes the green of four-byte pixels, in place. @param {Uint8Array} pixels @param {number} count */
function keepGreen(pixels, count) {
	for (let i = 0; i < count; i++) {
		pixels[i] = pixels[4 * i + 1];
	}
}

let buffer = new Uint8Array();

/** The first plane of a YUV frame is the gray picture. @param {HTMLVideoElement} video @returns {Promise<Gray>} */
async function copyFrame(video) {
	const frame = new VideoFrame(video);
	try {
		const { width, height } = /** @type {DOMRectReadOnly} */ (frame.visibleRect);
		if (buffer.length < frame.allocationSize()) {
			buffer = new Uint8Array(frame.allocationSize());
		}
		await frame.copyTo(buffer);
		if (/^(RGB|BGR)/.test(String(frame.format))) {
			keepGreen(buffer, width * height);
		}
		return { pixels: buffer.subarray(0, width * height), width, height };
	} finally {
		frame.close();
	}
}

/** This is far slower than copyFrame. @param {HTMLVideoElement} video @param {HTMLCanvasElement} canvas */
function paintFrame(video, canvas) {
	const { videoWidth: width, videoHeight: height } = video;
	Object.assign(canvas, { width, height });
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
	context.drawImage(video, 0, 0);
	const pixels = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
	keepGreen(pixels, width * height);
	return { pixels: pixels.subarray(0, width * height), width, height };
}

/**
 * WebKit announces few frames of a video that it does not paint, so this waits only so long.
 * @param {HTMLVideoElement} video @param {number} limit @returns {Promise<boolean>} whether one was announced.
 */
function nextFrame(video, limit) {
	return new Promise((resolve) => {
		const request = video.requestVideoFrameCallback(() => {
			clearTimeout(timer);
			resolve(true);
		});
		const timer = setTimeout(() => {
			video.cancelVideoFrameCallback(request);
			resolve(false);
		}, limit);
	});
}

/** @param {boolean} front */
export async function openCamera(front) {
	const facingMode = front ? "user" : "environment";
	const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode, width: 1920, height: 1080 } });
	// Previews come and go with their screens. This one stays, as some browsers play only what is in the page.
	const video = Object.assign(document.createElement("video"),
		{ className: "source", ariaHidden: "true", muted: true, playsInline: true, autoplay: true, srcObject: stream });
	document.documentElement.append(video);
	current = stream;
	showPreviews();

	/** @type {HTMLCanvasElement | undefined} Set once this browser has failed to copy a frame. */
	let canvas;
	let announced = true;
	return {
		/** @returns {Promise<Gray>} */
		async next() {
			const deadline = performance.now() + patience;
			do {
				if (!stream.active || performance.now() > deadline) {
					throw new Error("it gives no pictures");
				}
				if (video.paused) {
					video.play().catch(() => {}); // the deadline reports it
				}
				announced = await nextFrame(video, announced ? 250 : 50);
			} while (video.readyState < video.HAVE_CURRENT_DATA || stream.getVideoTracks()[0].muted);
			if (!canvas) {
				try {
					return await copyFrame(video);
				} catch {
					canvas = document.createElement("canvas");
				}
			}
			return paintFrame(video, canvas);
		},
		close() {
			stream.getTracks().forEach((track) => track.stop());
			Object.assign(video, { srcObject: null });
			video.remove();
			current = null;
			showPreviews();
		},
	};
}
