// Package pulse is the signed grammar of PULSE-1: canonical JSON, keys, and
// every object that an owner, an executor or a delegate signs.
//
// Fill in an object and [Sign] it. [Canonical] gives its one text, and [Parse]
// reads wire text strictly. [Verify] checks grammar and signature, and nothing
// else: whether an act may run is for package gate to say.
//
// [Policy] and [Pulse] are PULSE-1's own bytes. The objects under the
// PULSE-QR-1 schemas stand where the profile leans on HAP-1, with which they
// are not compatible.
package pulse
