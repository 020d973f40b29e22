package platform

// Consoles is conserver and powerman.
type Consoles struct {
	PowermanDevices              string // the directory of powerman's scripts for power controllers
	Conserver                    Daemon
	ConserverUser, ConserverLogs string
}

var freeBSDConsoles = Consoles{
	PowermanDevices: "/usr/local/etc/powerman",
	Conserver:       Daemon{"conserver", "/usr/local/etc/conserver.cf"},
	ConserverUser:   "root",
	ConserverLogs:   "/var/log/consoles",
}

var debianConsoles = Consoles{
	PowermanDevices: "/etc/powerman",
	Conserver:       Daemon{"conserver-server", "/etc/conserver/conserver.cf"},
	ConserverUser:   "conservr",
	ConserverLogs:   "/var/log/conserver",
}
