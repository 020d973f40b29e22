# Upstream's libraries, then only the plugins in PLUGINS.
all:
	$(MAKE) -C gl
	$(MAKE) -C lib libmonitoringplug.a
	$(MAKE) -C plugins $(PLUGINS)

.PHONY: all
