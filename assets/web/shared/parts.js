// The elements that need more than attributes. Each is named by its data-part.

/** @typedef {(element: HTMLElement, value?: string) => void} Report */

const codeRooms = new ResizeObserver(() => document.querySelectorAll("canvas[data-part=code]").forEach(paintCode));

/** @param {HTMLElement} element */
function code(element) {
	paintCode(element);
	codeRooms.disconnect();
	codeRooms.observe(/** @type {Element} */ (element.parentElement));
}

/** Its content is its modules' grays, in base64. @param {Element} element */
function paintCode(element) {
	const canvas = /** @type {HTMLCanvasElement} */ (element);
	const grays = Uint8Array.from(atob(canvas.textContent ?? ""), (char) => char.charCodeAt(0));
	const modules = Math.sqrt(grays.length);
	const room = /** @type {HTMLElement} */ (canvas.parentElement).getBoundingClientRect();
	const side = Math.max(modules, Math.floor(Math.min(room.width, room.height) * devicePixelRatio));
	const scale = Math.floor(side / modules);
	const margin = Math.floor((side - scale * modules) / 2);
	if (canvas.hasAttribute("width") && canvas.width === side) {
		return;
	}
	canvas.width = canvas.height = side;
	canvas.style.width = `${side / devicePixelRatio}px`;
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	context.fillStyle = `rgb(${grays[0]} ${grays[0]} ${grays[0]})`;
	context.fillRect(0, 0, side, side);
	context.fillStyle = "black";
	grays.forEach((gray, i) => {
		if (gray === 0) {
			context.fillRect(margin + i % modules * scale, margin + Math.floor(i / modules) * scale, scale, scale);
		}
	});
}

/** @param {HTMLElement} element @param {Report} report */
function end(element, report) {
	const observer = new IntersectionObserver((entries) => {
		if (entries.some((entry) => entry.isIntersecting)) {
			observer.disconnect();
			report(element);
		}
	});
	observer.observe(element);
}

/** @type {Map<string | undefined, number>} Where the latest screens were scrolled to. */
const places = new Map();

/**
 * Keeps its place while another screen shows, and reports which of its lines are in view.
 * @param {HTMLElement} element @param {Report} report
 */
function scroller(element, report) {
	const lines = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("[data-from]")]);
	const moved = () => {
		if (!element.isConnected) {
			return;
		}
		places.delete(element.dataset.place);
		places.set(element.dataset.place, element.scrollTop);
		[...places.keys()].slice(0, -32).forEach((place) => places.delete(place));
		const { top, bottom } = element.getBoundingClientRect();
		const first = lines.find((line) => line.getBoundingClientRect().bottom > top + 1);
		const last = lines.findLast((line) => line.getBoundingClientRect().top < bottom - 1);
		if (first && last) {
			report(element, `${first.dataset.from} ${last.dataset.to}`);
		}
	};
	const place = places.get(element.dataset.place);
	if (place === undefined) {
		element.querySelector("[data-start]")?.scrollIntoView();
	} else {
		element.scrollTop = place;
	}
	element.addEventListener("scroll", moved, { passive: true });
	moved();
}

/** @type {Record<string, (element: HTMLElement, report: Report) => void>} */
const parts = { code, end, scroller };

/** @param {HTMLElement} element @param {Report} report */
export function startPart(element, report) {
	parts[element.dataset.part ?? ""]?.(element, report);
}
