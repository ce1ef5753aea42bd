// WebAuthn. Every answer goes to Go as it is.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** @param {unknown} buffer */
function bytes(buffer) {
	return buffer ? new Uint8Array(/** @type {ArrayBuffer} */ (buffer)) : null;
}

function credentials() {
	if (!globalThis.PublicKeyCredential) {
		throw new DOMException("no WebAuthn", "NotSupportedError");
	}
	return navigator.credentials;
}

/** @param {string} name @param {Bytes} userID @param {Bytes} challenge */
export async function createPasskey(name, userID, challenge) {
	const es256 = -7;
	const credential = /** @type {PublicKeyCredential} */ (await credentials().create({
		publicKey: {
			rp: { name },
			user: { id: userID, name, displayName: name },
			challenge,
			pubKeyCredParams: [{ type: "public-key", alg: es256 }],
			authenticatorSelection: { userVerification: "required", residentKey: "preferred" },
			extensions: { prf: {} },
		},
	}));
	const response = /** @type {AuthenticatorAttestationResponse} */ (credential.response);
	return { id: bytes(credential.rawId), publicKey: bytes(response.getPublicKey()) };
}

/** @param {Bytes} id @param {Bytes} challenge @param {Bytes | null} prfInput */
export async function usePasskey(id, challenge, prfInput) {
	const credential = /** @type {PublicKeyCredential} */ (await credentials().get({
		publicKey: {
			challenge,
			allowCredentials: [{ type: "public-key", id }],
			userVerification: "required",
			extensions: prfInput ? { prf: { eval: { first: prfInput } } } : {},
		},
	}));
	const response = /** @type {AuthenticatorAssertionResponse} */ (credential.response);
	return {
		authenticatorData: bytes(response.authenticatorData),
		clientDataJSON: bytes(response.clientDataJSON),
		signature: bytes(response.signature),
		prf: bytes(credential.getClientExtensionResults().prf?.results?.first),
	};
}
