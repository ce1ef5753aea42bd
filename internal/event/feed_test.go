package event

import (
	"slices"
	"testing"
)

func TestSlowWatcherGetsOnlyTheLatest(t *testing.T) {
	var f Feed[int]
	var seen []int
	for value := range f.Watch(t.Context()) {
		seen = append(seen, value)
		if value != 0 {
			break
		}
		f.Set(1)
		f.Set(2)
	}
	if !slices.Equal(seen, []int{0, 2}) || f.Get() != 2 {
		t.Fatalf("saw %v, holds %d", seen, f.Get())
	}
}
