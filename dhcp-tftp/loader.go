package dhcptftp

import (
	"fmt"
	"slices"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

// optionRoom is what a DHCP reply has left for the root path, the node's name and the loader's settings.
// The loader does not ask for a large reply, so the options have 308 bytes, and the others take the rest.
const optionRoom = 250

// loaderSettings gives the words that netboot-image/node/local.lua reads, such as "load=if_bnxt port=0x2f8 speed=57600 jumbo".
func loaderSettings(site *racks.Site, image string, chosen racks.Loader, jumbo bool) string {
	var modules, words []string
	for _, driver := range chosen.Drivers {
		for _, module := range service.DriverModules(site, image, driver) {
			if !slices.Contains(modules, module) {
				modules = append(modules, module)
			}
		}
	}
	if len(modules) > 0 {
		words = append(words, "load="+strings.Join(modules, ","))
	}
	if chosen.SerialPort != nil {
		words = append(words, fmt.Sprintf("port=%#x", chosen.SerialAddress()))
	}
	if chosen.SerialSpeed != nil {
		words = append(words, fmt.Sprintf("speed=%d", *chosen.SerialSpeed))
	}
	if jumbo {
		words = append(words, "jumbo")
	}
	return strings.Join(words, " ")
}
