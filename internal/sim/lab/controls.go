package lab

// Control is a button or a switch of the lab's. It has either Press or Switch.
type Control struct {
	Label  string
	Press  func()
	Switch func(on bool)
}

// Controls are what every front end offers, in rows, beside a slider for Blur. The first is the one to start with.
func (l *Lab) Controls() [][]Control {
	return [][]Control{
		{
			{Label: "Ask for a payment", Press: l.Ask},
			{Label: "Sign a commit", Press: l.HiddenChange},
			{Label: "Replay", Press: l.Replay},
			{Label: "Forge", Press: l.Forge},
		},
		{
			{Label: "Let an intent lapse", Press: l.Lapse},
			{Label: "Revoke", Press: l.Revoke},
			{Label: "New ticket", Press: l.Renew},
			{Label: "Skew the clock", Press: l.SkewClock},
		},
		{
			{Label: "Turn the clock back", Switch: l.TurnClockBack},
			{Label: "Cover the lens", Switch: l.Cover},
		},
	}
}
