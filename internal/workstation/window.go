package workstation

import "errors"

// OnRaise is how a window says that it is there, and how to bring it forward.
func (w *Workstation) OnRaise(raise func()) { w.raise.Store(&raise) }

// Raise brings the window forward, for a second launch.
func (w *Workstation) Raise() error {
	raise := w.raise.Load()
	if raise == nil {
		return errors.New("the running app has no window")
	}
	(*raise)()
	return nil
}

// Notification is the text of a desktop notification, or empty while no request waits. The desktop
// stores it and may read it as markup, so it has names and never the act.
func (v View) Notification() string {
	if v.Act == nil {
		return ""
	}
	return v.Act.Delegate + " asks to use " + v.Act.Form.Route + ". Read it on your phone."
}

// QuitWarning says what quitting would do. It is empty while there is no gate to stop.
func (v View) QuitWarning() string {
	const afterwards = "Agents can ask for nothing until you start Pulse QR again."
	switch {
	case v.Running > 0:
		return "An approved act is still running, and quitting may leave its outcome unknown. " + afterwards
	case v.Act != nil || v.Queued > 0:
		return "A request is waiting, and quitting refuses it. " + afterwards
	case v.Unlocked():
		return afterwards
	}
	return ""
}

// Busy reports whether a request waits or runs.
func (v View) Busy() bool { return v.Act != nil || v.Queued > 0 || v.Running > 0 }
