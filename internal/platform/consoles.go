package platform

// Consoles is conserver and powerman.
type Consoles struct {
	PowermanDevices              string // the directory of powerman's scripts for power controllers
	Conserver                    Daemon
	ConserverUser, ConserverLogs string
	ConserverIPMITool            string // how conserver runs ipmitool
}

var freeBSDConsoles = Consoles{
	PowermanDevices:   "/usr/local/etc/powerman",
	Conserver:         Daemon{"conserver", "/usr/local/etc/conserver.cf"},
	ConserverUser:     "root",
	ConserverLogs:     "/var/log/consoles",
	ConserverIPMITool: "/usr/local/bin/ipmitool", // at boot, rc leaves /usr/local out of the PATH
}

var debianConsoles = Consoles{
	PowermanDevices:   "/etc/powerman",
	Conserver:         Daemon{"conserver-server", "/etc/conserver/conserver.cf"},
	ConserverUser:     "conservr",
	ConserverLogs:     "/var/log/conserver",
	ConserverIPMITool: "ipmitool",
}
