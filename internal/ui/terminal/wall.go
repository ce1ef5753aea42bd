package terminal

import (
	"image"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

// pictureRoom is what a --screen picture has for a wall: a monitor's worth, since it may be shown on one.
var pictureRoom = qrwire.Room{Width: 1920, Height: 1080, Finest: 2}

// room is what the page leaves for a wall on a terminal of this size, without its details.
func (p *Page) room(columns, rows int) qrwire.Room {
	return qrwire.Room{Width: columns - 1, Height: 2 * (rows - 1 - height(p.shortened(columns, 0), columns))}
}

// picture is the page's wall if the room holds it, and otherwise its frame.
func (p *Page) picture(room qrwire.Room) *image.Gray {
	if p.Wall != nil && p.Wall.Modules().X <= room.Width && p.Wall.Modules().Y <= room.Height {
		return p.Wall.Picture()
	}
	return p.Frame.Picture()
}

// roomFor is where the page's wall goes: the picture file if there is one, and otherwise the terminal.
func (a App[V]) roomFor(pg Page, p *painter) qrwire.Room {
	if columns, rows := p.size(); columns > 0 && a.Mirror == "" {
		return pg.room(columns, rows)
	}
	return pictureRoom
}
