// Starts the page: installs it for use offline, and runs its Go program.
import * as host from "./host.js";

/** How long a reloaded page may take to let go of its lock, in milliseconds. */
const reloadTime = 1000;
const cacheName = new URL(".", location.href).pathname + document.documentElement.dataset.release;

/** Waits until no other tab runs this page, and then keeps others out for as long as this one lives. */
function beAlone() {
	const refusal = setTimeout(host.say, reloadTime, "Pulse QR is open in another tab", "Use that one, or close it.");
	return new Promise((resolve, reject) => {
		navigator.locks.request(new URL(".", location.href).pathname, () => {
			clearTimeout(refusal);
			resolve(undefined);
			return new Promise(() => {});
		}).catch(reject);
	});
}

/** The page may open no connection, so its program comes from the cache that the service worker fills. */
async function installedProgram() {
	const cached = () => caches.match("program.wasm", { cacheName });
	const program = await cached();
	if (program) {
		return program;
	}
	// A new address installs it afresh, also over a worker that has lost its cache.
	const { installing } = await navigator.serviceWorker.register(`sw.js?${Date.now()}`);
	while (installing?.state === "installing") {
		await new Promise((resolve) => installing.addEventListener("statechange", resolve, { once: true }));
	}
	return await cached() ?? Promise.reject(new Error("It could not be downloaded whole. Reload the page."));
}

async function start() {
	if (window.top !== window) {
		throw new Error("It does not run inside another page. Open it by itself.");
	}
	if (!isSecureContext || !navigator.serviceWorker || !navigator.locks) {
		throw new Error("It needs an https address, and a recent browser that is not in private mode.");
	}
	await beAlone();
	Object.assign(globalThis, { pulseHost: host });
	const go = new Go();
	const { instance } = await WebAssembly.instantiateStreaming(installedProgram(), go.importObject);
	await go.run(instance);
	host.fail("It has stopped. Reload the page.");
}

start().catch((error) => host.fail(error.message));
