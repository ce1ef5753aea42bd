//go:build !js

package rig

import (
	phonedisk "github.com/pulse-qr/pulse-qr/internal/phone/diskstore"
	workstationdisk "github.com/pulse-qr/pulse-qr/internal/workstation/diskstore"
)

var (
	openPhoneFolder       = phonedisk.OpenPhone
	openWorkstationFolder = workstationdisk.OpenWorkstation
)
