package racks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

const maxDrivers = 16

var (
	driverName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,31}$`)
	// serialPorts are the I/O addresses of COM1 to COM4.
	serialPorts = []int{0x3f8, 0x2f8, 0x3e8, 0x2e8}
	// serialSpeeds are those that both the loader and the kernel can set.
	serialSpeeds = []int{9600, 19200, 38400, 57600, 115200}
)

// Loader is the settings of [boot] and of a group that a node needs before it has a root.
type Loader struct {
	Drivers     []string `toml:"drivers"`
	SerialPort  *int     `toml:"serial_port"` // 1 is COM1
	SerialSpeed *int     `toml:"serial_speed"`
}

// IsSet says whether the site asks anything of the loader.
func (l Loader) IsSet() bool {
	return len(l.Drivers) > 0 || l.SerialPort != nil || l.SerialSpeed != nil
}

// SerialAddress gives the I/O address of the serial port, which must be set.
func (l Loader) SerialAddress() int { return serialPorts[*l.SerialPort-1] }

// over has the drivers of both, and takes from other what l leaves unset.
func (l Loader) over(other Loader) Loader {
	drivers := slices.Clone(l.Drivers)
	for _, driver := range other.Drivers {
		if !slices.Contains(drivers, driver) {
			drivers = append(drivers, driver)
		}
	}
	return Loader{drivers, cmp.Or(l.SerialPort, other.SerialPort), cmp.Or(l.SerialSpeed, other.SerialSpeed)}
}

func (l Loader) check() error {
	if len(l.Drivers) > maxDrivers {
		return fmt.Errorf("%d drivers are more than the limit of %d", len(l.Drivers), maxDrivers)
	}
	for _, driver := range l.Drivers {
		if !driverName.MatchString(driver) {
			return fmt.Errorf("drivers: %.80q is not a driver's name, such as bnxt or mlx4en", driver)
		}
	}
	if port := l.SerialPort; port != nil && (*port < 1 || *port > len(serialPorts)) {
		return fmt.Errorf("serial_port %d is not from 1 to %d: 1 is COM1, which FreeBSD calls ttyu0", *port, len(serialPorts))
	}
	if speed := l.SerialSpeed; speed != nil && !slices.Contains(serialSpeeds, *speed) {
		return fmt.Errorf("serial_speed %d is not one of %v", *speed, serialSpeeds)
	}
	return nil
}
