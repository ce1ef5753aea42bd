// A heart rate strap, through Web Bluetooth. Its notifications go to Go as they are.

/** @type {Map<string, BluetoothDevice>} */
const chosen = new Map();

export async function chooseStrap() {
	if (!navigator.bluetooth) {
		throw new DOMException("no Web Bluetooth", "NotSupportedError");
	}
	const device = await navigator.bluetooth.requestDevice({ filters: [{ services: ["heart_rate"] }] });
	chosen.set(device.id, device);
	return device.id;
}

/**
 * Resolves once the link is lost.
 * @param {string} id @param {(data: Uint8Array) => void} notified @param {AbortSignal} signal
 */
export async function listenToStrap(id, notified, signal) {
	const device = /** @type {BluetoothDevice} */ (chosen.get(id));
	const server = /** @type {BluetoothRemoteGATTServer} */ (device.gatt);
	signal.addEventListener("abort", () => server.disconnect());
	await server.connect();
	const lost = new Promise((resolve) => device.addEventListener("gattserverdisconnected", resolve, { once: true }));
	const service = await server.getPrimaryService("heart_rate");
	const measurement = await service.getCharacteristic("heart_rate_measurement");
	/** @type {EventTarget} */ (measurement).addEventListener("characteristicvaluechanged", () => {
		const { buffer, byteOffset, byteLength } = /** @type {DataView} */ (measurement.value);
		notified(new Uint8Array(buffer, byteOffset, byteLength));
	}, { signal });
	await measurement.startNotifications();
	await lost;
}
