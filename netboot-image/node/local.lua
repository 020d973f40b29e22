-- loader.lua runs this once it has read loader.conf.  Left alone, the loader
-- would wait at its prompt when the kernel does not load.

local config = require("config")
local core = require("core")

-- An admin who turns the menu back on wants the prompt too.
if not core.isMenuSkipped() then
	return
end

if config.loadelf() then
	core.loadEntropy()
	loader.perform("boot")
end
print("muster: boot failed: the kernel did not load; rebooting in 10 seconds")
loader.delay(10 * 1000 * 1000)
loader.perform("reboot")
