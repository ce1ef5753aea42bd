// Package devices tests the product against real Linux drivers: V4L2 with the
// kernel's virtual camera, and BlueZ with virtual controllers and a simulated
// strap. The tests have the guest build tag, and run only inside the virtual
// machine that make test-devices boots.
package devices
