// Our scanner and zxing-wasm in one page, on the same frames, by the processor time of its main thread.
import fs from "node:fs";
import path from "node:path";
import { launch } from "../../test/web/chromium.js";
import { bin, serve } from "../../test/web/desk.js";

const folder = path.join(bin, "bench");
/** Enough that the cost of asking the page, which is timed with them, is slight. */
const framesAtOnce = 60;

async function prepare() {
	const go = new Go();
	void go.run((await WebAssembly.instantiateStreaming(fetch("scanner.wasm"), go.importObject)).instance);
	const zxing = globalThis.ZXingWASM;
	await zxing.prepareZXingModule({ overrides: { locateFile: (name) => name }, fireImmediately: true });
	const fastest = {
		formats: ["QRCode"], maxNumberOfSymbols: 1,
		tryHarder: false, tryRotate: false, tryInvert: false, tryDownscale: false,
	};
	globalThis.readers = {
		ours: ({ gray, width, height, first }) => globalThis.scanOurs(gray, width, height, first),
		theirs: async ({ image }) => (await zxing.readBarcodes(image, fastest))[0]?.text ?? "",
	};
}

/** Each reader gets the pixels as its interface takes them. That is not timed. */
async function load(frames) {
	globalThis.loaded = await Promise.all(frames.map(async (frame) => {
		const gray = new Uint8Array(await (await fetch(frame.file)).arrayBuffer());
		const image = new ImageData(frame.width, frame.height);
		const pixels = new Uint32Array(image.data.buffer);
		for (let i = 0; i < gray.length; i++) {
			pixels[i] = 0xff000000 | gray[i] * 0x010101;
		}
		return { ...frame, gray, image };
	}));
}

async function readAll(name) {
	const texts = [];
	for (const frame of globalThis.loaded) {
		texts.push(await globalThis.readers[name](frame));
	}
	return texts;
}

export async function scanning(judge) {
	fs.writeFileSync(path.join(folder, "index.html"),
		'<script src="wasm_exec.js"></script><script src="index.js"></script>');
	const [server, browser] = await Promise.all([serve(folder), launch()]);
	try {
		const [page] = await browser.pages();
		await page.goto(server.url);
		await page.evaluate(prepare);
		const devtools = await page.createCDPSession();
		await devtools.send("Performance.enable");
		const threadTime = async () =>
			(await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value;

		async function measure(frames) {
			const tallies = { ours: { read: 0, wrong: 0, ms: 0 }, theirs: { read: 0, wrong: 0, ms: 0 } };
			for (let at = 0; at < frames.length; at += framesAtOnce) {
				await page.evaluate(load, frames.slice(at, at + framesAtOnce));
				for (const [name, tally] of Object.entries(tallies)) {
					const before = await threadTime();
					const texts = await page.evaluate(readAll, name);
					tally.ms += (await threadTime() - before) * 1000 / frames.length;
					tally.read += texts.filter((text, i) => text === frames[at + i].text).length;
					tally.wrong += texts.filter((text, i) => text && text !== frames[at + i].text).length;
				}
			}
			return tallies;
		}

		const rows = JSON.parse(fs.readFileSync(path.join(folder, "frames.json")));
		await measure(rows.cold); // so that the browser has optimised both programs, as after some seconds of filming
		for (const [row, goal] of [["cold", 2], ["video", 6]]) {
			const { ours, theirs } = await measure(rows[row]);
			const [native, speed] = [rows[row].filter((frame) => frame.native).length, theirs.ms / ours.ms];
			judge(`scanning ${row}`,
				`read ${ours.read} of ${rows[row].length} (native ${native}) in ${ours.ms.toFixed(2)} ms each; ` +
				`zxing-wasm ${theirs.read} in ${theirs.ms.toFixed(2)} ms; ${speed.toFixed(1)}x (${goal}x)`,
				ours.read >= native && ours.wrong === 0 && speed >= goal);
		}
	} finally {
		await Promise.all([browser.close(), server.stop()]);
	}
}
