package rig

import (
	"errors"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

var errNoFolders = errors.New("a browser has no folders: give the rig a store for each app")

func openPhoneFolder(string, phone.Config) (*phone.Phone, error) { return nil, errNoFolders }

func openWorkstationFolder(string, workstation.Config) (*workstation.Workstation, error) {
	return nil, errNoFolders
}
