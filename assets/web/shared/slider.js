// A slider is a range input, so that keys and screen readers work it too. Only a whole stroke counts:
// neither a tap on its track, a flick, the End key nor a cancelled touch.

/** The most that one move may add, of 100. */
const longestMove = 40;
const keyMove = 20;

/** @type {WeakMap<HTMLInputElement, number>} */
const reached = new WeakMap();
/** @type {{slider: HTMLInputElement, pointer: number, spoiled: boolean} | undefined} */
let stroke;

/** @param {EventTarget | null} target @returns {target is HTMLInputElement} */
function isSlider(target) {
	return target instanceof HTMLInputElement && target.classList.contains("slider");
}

/** @param {HTMLInputElement} slider @param {number} value */
function moveTo(slider, value) {
	slider.valueAsNumber = value;
	reached.set(slider, slider.valueAsNumber);
}

/** @param {(slider: HTMLElement) => void} slid */
export function watchSliders(slid) {
	/** @param {HTMLInputElement} slider @param {boolean} counts */
	const release = (slider, counts) => {
		if (counts && reached.get(slider) === 100) {
			slid(slider);
		}
		moveTo(slider, 0);
	};
	/** @param {HTMLInputElement} slider @param {number} value */
	const move = (slider, value) => {
		const jumped = value - (reached.get(slider) ?? 0) > longestMove;
		if (stroke) {
			stroke.spoiled ||= jumped;
		}
		moveTo(slider, jumped || stroke?.spoiled ? 0 : value);
		if (!stroke && reached.get(slider) === 100) {
			release(slider, true);
		}
	};
	document.addEventListener("pointerdown", ({ target, pointerId, offsetX }) => {
		if (stroke) {
			stroke.spoiled = true;
		} else if (isSlider(target)) {
			// The knob is as wide as the slider is high.
			stroke = { slider: target, pointer: pointerId, spoiled: offsetX > target.clientHeight };
		}
	});
	for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
		document.addEventListener(type, ({ pointerId }) => {
			if (stroke?.pointer === pointerId) {
				release(stroke.slider, type === "pointerup" && !stroke.spoiled);
				stroke = undefined;
			}
		});
	}
	addEventListener("resize", () => stroke && (stroke.spoiled = true));
	addEventListener("input", ({ target }) => isSlider(target) && move(target, target.valueAsNumber));
	document.addEventListener("keydown", (event) => {
		if (isSlider(event.target) && event.key !== "Tab") {
			event.preventDefault();
			// A held key would run on into the next act's slider.
			const step = event.key === "ArrowRight" && !event.repeat;
			move(event.target, step ? event.target.valueAsNumber + keyMove : 0);
		}
	});
}
