// Answers one JSON line with another, using the real BC-UR library.
//   {"message": base64, "fragment": 400, "count": 9} -> {"parts": [...], "need": 3}
//   {"parts": [...]}                                 -> {"message": base64}, or {} if incomplete
"use strict";
const readline = require("node:readline");
const { UR, URDecoder, UREncoder } = require("@ngraveio/bc-ur");

function encode({ message, fragment, count }) {
  const encoder = new UREncoder(UR.fromBuffer(Buffer.from(message, "base64")), fragment);
  // Wallets show parts in upper case, which QR codes pack more tightly.
  const parts = Array.from({ length: count }, () => encoder.nextPart().toUpperCase());
  return { parts, need: encoder.fragmentsLength };
}

function decode({ parts }) {
  const decoder = new URDecoder();
  parts.forEach((part) => decoder.receivePart(part));
  return decoder.isSuccess() ? { message: decoder.resultUR().decodeCBOR().toString("base64") } : {};
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  console.log(JSON.stringify(request.parts ? decode(request) : encode(request)));
});
