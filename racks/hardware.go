package racks

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const maxLabel = 80

// Hardware is what the site says about racks, power and equipment other than nodes.
type Hardware struct {
	Racks       map[string]Rack       `toml:"racks"` // by number
	Equipment   []Equipment           `toml:"equipment"`
	Controllers map[string]Controller `toml:"controllers"`
	Power       Power                 `toml:"power"`
}

// Rack is a [racks.N] table. A rack needs none.
type Rack struct {
	Height int `toml:"height"` // in units; as tall as its contents if zero
}

// Place is where an item is mounted: Height units from Unit upwards.
type Place struct {
	Rack   int `toml:"rack"`
	Unit   int `toml:"unit"`
	Height int `toml:"height"` // one if zero
}

// Top is the highest unit that the item fills.
func (p Place) Top() int { return p.Unit + max(p.Height, 1) - 1 }

// Equipment is an [[equipment]] table: anything in a rack that is neither node nor controller.
type Equipment struct {
	Place
	Label  string `toml:"label"`
	Outlet string `toml:"outlet"`
}

// Controller is a [controllers.NAME] table: a switched power strip that powerman drives.
type Controller struct {
	Place
	Model   string `toml:"model"`   // one of powerman's scripts without .dev, or the path of one
	Address string `toml:"address"` // HOST:PORT, or a serial device
	Serial  string `toml:"serial"`  // such as 9600,8n1
}

// Power is the [power] table.
type Power struct {
	User        string   `toml:"user"`        // of the BMCs
	Cipher      int      `toml:"cipher"`      // IPMI's cipher suite; ipmitool's choice if zero
	BMCTimeout  Interval `toml:"bmc_timeout"` // for each answer of a Redfish BMC
	Firmware    Firmware `toml:"firmware"`    // for a boot from the network that a BMC orders
	Batch       int      `toml:"batch"`       // nodes of a circuit that start together
	Stagger     Interval `toml:"stagger"`
	BootTimeout Interval `toml:"boot_timeout"` // for each stage of a boot
	Retries     int      `toml:"retries"`
	Consoles    bool     `toml:"consoles"` // whether apply manages conserver

	Saving PowerSaving `toml:"saving"`
}

// Firmware is the mode in which a machine boots. The empty one leaves that open.
type Firmware string

// The values of Firmware.
const (
	UEFI Firmware = "uefi"
	BIOS Firmware = "bios"
)

// Check refuses any other value, as that of the named setting or flag.
func (f Firmware) Check(name string) error {
	if f != "" && f != UEFI && f != BIOS {
		return fmt.Errorf("%s %q is neither %s nor %s", name, f, UEFI, BIOS)
	}
	return nil
}

// Interval is a length of time, written as in "90s" or "5m".
type Interval struct{ time.Duration }

// UnmarshalText refuses a bare number, whose unit would be a guess.
func (i *Interval) UnmarshalText(text []byte) (err error) {
	if i.Duration, err = time.ParseDuration(string(text)); err != nil || i.Duration < 0 {
		return fmt.Errorf(`%q is not a length of time such as "2s" or "5m"`, text)
	}
	return nil
}

var defaultHardware = Hardware{Power: Power{
	User: "admin", Batch: 8, Stagger: Interval{time.Second}, BootTimeout: Interval{5 * time.Minute}, Retries: 2, Consoles: true,
	BMCTimeout: Interval{time.Minute}, Saving: defaultPowerSaving,
}}

var serialSettings = regexp.MustCompile(`^[0-9]{3,6},[78][neo][12]$`)

func (h Hardware) check() error {
	for _, name := range SortedKeys(h.Racks) {
		if number, _ := strconv.Atoi(name); number < 1 || number > maxRack || strconv.Itoa(number) != name {
			return fmt.Errorf("[racks.%s]: a rack is named by its number, from 1 to %d, as in [racks.3]", name, maxRack)
		}
		if height := h.Racks[name].Height; height < 0 || height > maxUnit {
			return fmt.Errorf("[racks.%s]: height %d is not from 1 to %d", name, height, maxUnit)
		}
	}
	for i, item := range h.Equipment {
		if err := item.check(); err != nil {
			return fmt.Errorf("[[equipment]] number %d: %w", i+1, err)
		}
	}
	for _, name := range SortedKeys(h.Controllers) {
		if err := cmp.Or(CheckLabel("a controller", name), h.Controllers[name].check()); err != nil {
			return fmt.Errorf("[controllers.%s]: %w", name, err)
		}
	}
	return h.Power.check()
}

func (p Place) check() error {
	switch {
	case p.Rack < 0 || p.Rack > maxRack:
		return fmt.Errorf("rack %d is not from 1 to %d", p.Rack, maxRack)
	case p.Unit < 0 || p.Unit > maxUnit || p.Height < 0 || p.Height > maxUnit:
		return fmt.Errorf("unit and height must be from 1 to %d", maxUnit)
	case p.Unit != 0 && p.Rack == 0:
		return fmt.Errorf("unit %d needs a rack", p.Unit)
	}
	return nil
}

func (e Equipment) check() error {
	if strings.TrimSpace(e.Label) == "" || utf8.RuneCountInString(e.Label) > maxLabel || strings.ContainsFunc(e.Label, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return fmt.Errorf("it needs a label, one line of up to %d characters", maxLabel)
	}
	if e.Rack == 0 {
		return fmt.Errorf("%q needs a rack", e.Label)
	}
	_, err := cleanOutlets(e.Outlet)
	return cmp.Or(err, e.Place.check())
}

func (c Controller) check() error {
	badModel := CheckLabel("a model", c.Model)
	if strings.HasPrefix(c.Model, "/") {
		badModel = CheckPath("model", c.Model)
	}
	_, badAddress := cleanPort(c.Address)
	if c.Serial != "" && !serialSettings.MatchString(c.Serial) {
		return fmt.Errorf("serial %q is not like 9600,8n1", c.Serial)
	}
	return cmp.Or(badModel, badAddress, c.Place.check())
}

func (p Power) check() error {
	switch {
	case p.Cipher < 0 || p.Cipher > 17:
		return fmt.Errorf("power.cipher %d is not an IPMI cipher suite; 3 and 17 are the usual ones", p.Cipher)
	case p.Batch < 1 || p.Retries < 0 || p.BootTimeout.Duration < time.Second:
		return fmt.Errorf("power.batch must be at least 1, power.retries at least 0, and power.boot_timeout at least 1s")
	case p.BMCTimeout.Duration < time.Second:
		return fmt.Errorf("power.bmc_timeout must be at least 1s")
	}
	return cmp.Or(CheckLabel("power.user", p.User), p.Firmware.Check("power.firmware"), p.Saving.check())
}
