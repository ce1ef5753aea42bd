package workstationui

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/agentaccount"
)

// connectAgent starts from the operator's own routes, or else from the practice route.
func (u *ui) connectAgent() {
	name := u.newInput("Name", "As the phone will show it, such as assistant")
	var own, builtIn []workstation.RouteView
	for _, r := range u.view.Routes {
		if r.Path == "" {
			builtIn = append(builtIn, r)
		} else {
			own = append(own, r)
		}
	}
	routes := slices.Concat(own, builtIn)
	list, ticked := u.routeChecks(routes, func(route string) bool {
		isIt := func(r workstation.RouteView) bool { return r.Form.Route == route }
		return slices.ContainsFunc(routes[:max(len(own), 1)], isIt)
	})
	var connected string
	u.open(u.newForm(form{
		title: "Connect an AI agent", action: "Make its account",
		intro: "The agent gets an account of its own on this computer, so the system will ask for your rights. " +
			"Then you grant its ticket on the phone.",
		fields: []fyne.CanvasObject{name, widgets.NewBanner().Set(widgets.Warn, workstation.AgentLimit)},
		beside: widgets.Column(8, widgets.Strong("It may ask for"), widgets.Grow(widgets.NewReader(0, list, nil))),
		prepare: func() func() error {
			name, routes := name.text(), ticked()
			return func() (err error) {
				connected, err = agentaccount.Connect(u.w, name, routes)
				return err
			}
		},
		done: func() { u.showAgent(connected) },
	}))
}

// showAgent has the Now page show an agent's configuration, where the phone can still scan its ticket's receipt.
func (u *ui) showAgent(name string) {
	u.agent = name
	u.showError(nil)
	u.turnTo(nowTab)
}

// agentTask takes the place of a prompt that asks for nothing urgent.
func (u *ui) agentTask(v workstation.View, topic workstation.Topic) (task, bool) {
	i := slices.IndexFunc(v.Delegates, func(d workstation.DelegateView) bool { return d.Name == u.agent })
	if i < 0 || topic < workstation.TopicResult || topic == workstation.TopicRunning {
		return task{}, false
	}
	d := v.Delegates[i]
	prompt, account := v.AgentPrompt(d), agentaccount.For(d.Name, u.w.Dir())
	configuration := account.MCPConfiguration()
	copyIt := action{label: "Copy the configuration", primary: !d.Connected, do: func() {
		fyne.CurrentApp().Clipboard().SetContent(configuration)
		u.tell("Copied. Paste it into the agent's MCP settings.")
	}}
	done := action{label: "Done", primary: d.Connected, do: func() { u.showAgent("") }}
	t := task{
		key: prompt.Title + prompt.Text, tone: widgets.Accent, status: prompt.Status, actions: []action{copyIt, done},
		build: func() fyne.CanvasObject {
			column := promptColumn(prompt)
			column.Add(widgets.Well(widgets.Pad(8, widgets.Caption(configuration).Mono().Toned(widgets.Plain))))
			column.Add(widgets.Caption("Its account is " + account.User() + ". " + workstation.AgentLimit))
			return column
		},
	}
	if d.Connected {
		t.tone, t.actions = widgets.Good, []action{done, copyIt}
	}
	return t, true
}

// agentRow is for the card of a delegate that has an agent's account, and nil for any other.
func (u *ui) agentRow(d workstation.DelegateView) fyne.CanvasObject {
	account := agentaccount.For(d.Name, u.w.Dir())
	if !account.Exists() {
		return nil
	}
	return setting(u.view.AgentPrompt(d).Status, "An AI agent, with the account "+account.User()+".",
		widgets.NewButton("MCP configuration", nil, func() { u.showAgent(d.Name) }))
}
