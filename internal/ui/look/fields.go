package look

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/payload"
)

// Field is a whole text under its label.
func Field(label, text string) *fyne.Container {
	value := Body(text)
	if strings.Contains(text, "\n") {
		value.Mono()
	}
	return Column(0, Caption(label), value)
}

// Fields shows an act's lines, and then each line of its batch. Build it once an act, and put it in a scroll.
func Fields(lines []payload.Line, batch [][]payload.Line) *fyne.Container {
	column := Column(10)
	for _, line := range lines {
		column.Objects = append(column.Objects, Field(line.Label, line.Text))
	}
	for i, row := range batch {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = cell.Label + ": " + cell.Text
		}
		column.Objects = append(column.Objects,
			Column(0, Caption(fmt.Sprintf("Line %d of %d", i+1, len(batch))), Body(strings.Join(cells, "\n"))))
	}
	return column
}
