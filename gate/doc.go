// Package gate is the PULSE-1 executor. It lets an effect run only under the
// owner's permit for that exact payload and the newest pulse, at most once.
//
// [Open] a gate on a durable [Store], [Gate.Register] a ticket, and
// [Gate.Connect] for a session. Then, for each act:
//
//  1. [Gate.Challenge] states the act. The delegate signs a request for it, and
//     the owner a permit and a pulse. How they travel is up to the caller.
//  2. [Gate.Accept] takes the pulse.
//  3. [Gate.Execute] consumes challenge, pulse and budget in one write, and calls
//     back with a [Capability]. Prepare there, and do the irreversible step
//     inside [Capability.Dispatch] and nowhere else.
//
// A "no" is a [*Refusal], which has the profile's state. Any other error, from
// the store or the clock, also means no. Nothing consumed is ever refunded.
//
// A Gate is safe for concurrent use. All pulses, revokes and acts of one
// executor must pass through the same Gate, because its fences are in memory.
// Keep the Gate, its store and the effect's credentials away from the delegate.
package gate
