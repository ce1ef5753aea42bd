// All that a Go program may ask of the browser. Package browser is the other half.
export { draw, listen } from "./draw.js";
export { openCamera } from "./camera.js";
export { createPasskey, usePasskey } from "./passkeys.js";
export { openRecords } from "./records.js";
export { chooseStrap, listenToStrap } from "./strap.js";

export function installed() {
	return matchMedia("(display-mode: standalone)").matches;
}

/** @param {(visible: boolean) => void} changed */
export function watchVisibility(changed) {
	const tell = () => changed(document.visibilityState === "visible");
	document.addEventListener("visibilitychange", tell);
	addEventListener("pagehide", () => changed(false));
	addEventListener("pageshow", tell);
	tell();
}

/** @param {string} title @param {string} text */
export function say(title, text) {
	const [heading, paragraph, main] = ["h1", "p", "main"].map((tag) => document.createElement(tag));
	heading.textContent = title;
	paragraph.textContent = text;
	main.className = "notice";
	main.append(heading, paragraph);
	document.body.replaceChildren(main);
}

let failed = false;

/** Says the first reason only. @param {string} reason */
export function fail(reason) {
	if (!failed) {
		failed = true;
		say("Pulse QR cannot run", reason);
	}
}
