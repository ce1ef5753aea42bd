package heartrate

// NewRadio returns the phone's Bluetooth.
func NewRadio() Radio { return androidRadio{} }
