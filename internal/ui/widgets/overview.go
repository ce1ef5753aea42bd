package widgets

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/overview"
	"github.com/pulse-qr/pulse-qr/internal/act/reading"
	"github.com/pulse-qr/pulse-qr/internal/ui/words"
)

// The parts of an overview. Those that return a list return none when they have nothing to say.

// Lead is an act's headline, in the largest type that leaves room for its warnings.
func Lead(lead overview.Lead) fyne.CanvasObject {
	sizes := map[words.Size]func(string) *Text{words.Heading: Heading, words.Title: Title, words.Hero: Hero}
	mainSize, objectSize := words.LeadSizes(lead)
	main, object := sizes[mainSize], sizes[objectSize]
	column := Column(0, main(Legible(lead.Main)))
	if lead.Object != "" {
		rest := object(strings.TrimPrefix(lead.Link+" "+Isolate(Legible(lead.Object)), " "))
		if lead.FixedWidth {
			rest.Mono()
		}
		column.Add(rest)
	}
	return column
}

// Warnings are banners, in red for an alarm.
func Warnings(warnings []overview.Warning) (banners []fyne.CanvasObject) {
	for _, warning := range warnings {
		tone := Warn
		if warning.Alarm {
			tone = Bad
		}
		banner := NewBanner().Set(tone, Legible(warning.Text))
		banner.content = Pad(8, Row(8, banner.icon, Grow(banner.text)))
		if warning.Alarm {
			banner.text.Toned(Bad)
		}
		banners = append(banners, banner)
	}
	return banners
}

// NotShown names what has no text, above any control that acknowledges it.
func NotShown(names []string, acknowledgement ...fyne.CanvasObject) []fyne.CanvasObject {
	if len(names) == 0 {
		return nil
	}
	column := Column(2, Row(8, widget.NewIcon(Warn.Icon()), Grow(Strong(overview.NotShownTitle))))
	for _, name := range names {
		column.Add(Body(Legible(name)))
	}
	column.Objects = append(column.Objects, acknowledgement...)
	return []fyne.CanvasObject{Tint(Warn, 10, Pad(8, column))}
}

// Why is the delegate's own word, in a frame that sets it apart from all that the gate says.
func Why(why string) []fyne.CanvasObject {
	if why == "" {
		return nil
	}
	quoted := Column(2, Caption(overview.WhyTitle), Body("“"+Isolate(Legible(why))+"”").Toned(Muted))
	return []fyne.CanvasObject{Tint(Muted, 10, Pad(8, quoted))}
}

// Findings are a card of titles, each over its rows.
func Findings(findings []overview.Finding) []fyne.CanvasObject {
	if len(findings) == 0 {
		return nil
	}
	if len(findings) == 1 && findings[0].Rows == nil {
		return []fyne.CanvasObject{Row(8, widget.NewIcon(Accent.Icon()), Grow(Body(findings[0].Title)))}
	}
	column := Column(10)
	for _, finding := range findings {
		title := Strong(finding.Title)
		if finding.Warns {
			title.Toned(Warn)
		}
		rows := Column(2, title)
		for _, row := range finding.Rows {
			rows.Add(Body(Legible(row)))
		}
		column.Add(rows)
	}
	return []fyne.CanvasObject{Surface(Pad(Gap, column))}
}

// Contents is a card of the ways into an overview's book. pressable makes a button of a row.
// open gets the place to read from, or nil for the list of files.
func Contents(
	o *overview.Overview, pressable func(row fyne.CanvasObject, tapped func()) *fyne.Container,
	open func(*reading.Place),
) []fyne.CanvasObject {
	column := Column(0)
	add := func(text fyne.CanvasObject, place *reading.Place) {
		next := widget.NewIcon(theme.NewColoredResource(theme.NavigateNextIcon(), ColorMuted))
		row := container.New(layout.NewCustomPaddedLayout(6, 6, Gap, 8), Row(8, Grow(text), next))
		column.Objects = append(column.Objects, pressable(row, func() { open(place) })) // Add would lay out again
	}
	for _, entry := range o.Contents {
		add(Column(0, Strong(Legible(entry.Title)).Toned(Accent), Caption(Legible(entry.Detail))), &entry.Place)
	}
	if o.MoreContents != "" {
		add(Strong(o.MoreContents).Toned(Accent), nil)
	}
	if len(column.Objects) == 0 {
		return nil
	}
	return []fyne.CanvasObject{Surface(column)}
}
