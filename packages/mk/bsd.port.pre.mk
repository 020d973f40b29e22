# Nothing is needed before the port goes on; see bsd.port.mk.
