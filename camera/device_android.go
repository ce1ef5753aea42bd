package camera

// Devices lists the phone's two sides.
func Devices() ([]Device, error) { return phoneDevices(), nil }

// Open starts the Back or Front camera; "" is the back. It asks for permission
// once in each run of the app. Next waits for the answer, and reports most failures.
func Open(id string) (Source, error) { return openAndroid(id) }
