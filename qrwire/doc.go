// Package qrwire carries messages from a screen to a camera as QR codes.
//
// A [Sender] turns a message into an endless schedule of frames. Show each
// [Frame]'s picture for its Hold, then ask for the next. A short message starts
// as one frame; a long one is erasure coded, so that any K distinct frames
// finish it. Nothing comes back from the camera, so the schedule by itself
// cycles through coarser frames and dimmer whites until the caller stops.
//
// Give a [Receiver] every text a scanner reads. It ignores foreign codes and
// returns each message once it is whole, and again while its frames keep
// coming.
//
// A blob of up to 4 MiB is a [Bulk], which a [WallSender] shows beside a
// message as walls of many codes. It is encrypted, and its key must reach
// [Receiver.Expect] in secret, such as inside that message.
//
// A message's checksums catch accidents, not forgery: sign what must be trusted. The
// package has no clock, and its types are for one goroutine at a time.
// docs/frames.md specifies the format.
package qrwire
