-- loader.lua runs this once it has read loader.conf.  It takes the site's
-- settings from the head's DHCP reply, sets up the consoles, and boots.
--
-- The settings are words in one private option:
--
--	load=MODULE,...		drivers that the kernel needs to reach its root
--	port=ADDRESS		the serial port
--	speed=BAUD
--	jumbo			the server of the root has jumbo frames

local config = require("config")
local core = require("core")
local hook = require("hook")

-- As in muster's part of /boot/defaults/loader.conf.
local oneFrameRead = "1280"
local largestRead = "16384"

local site = {}
for key, value in (loader.getenv("dhcp.option-224") or ""):gmatch("(%a+)=?(%S*)") do
	site[key] = value
end

local function setConsoles()
	-- The UEFI loader copies this from ACPI's SPCR, if the firmware has one.
	local line = loader.getenv("hw.uart.console")
	local firmwarePort = tonumber((line or ""):match("^db:.*,io:(%w+)") or "")
	local firmwareSpeed = loader.getenv("efi_com_speed")
	local port = tonumber(site.port or "") or firmwarePort or tonumber(loader.getenv("comconsole_port"))

	if site.port or site.speed or not line then
		local speed = site.speed or (line or ""):match("br:([1-9]%d+)") or
		    (firmwareSpeed or ""):match("^[1-9]%d+") or loader.getenv("comconsole_speed")
		line = "io:" .. port .. ",br:" .. speed
		loader.setenv("comconsole_port", tostring(port))
		loader.setenv("comconsole_speed", speed)
	end

	-- Firmware that copies its screen to the port would double each character.
	if not core.isUEFIBoot() then
		loader.setenv("console", "comconsole,vidconsole")
	elseif firmwarePort == port or (firmwareSpeed and not firmwarePort) then
		loader.setenv("console", "efi")
	else
		loader.setenv("console", "efi,comconsole")
	end

	-- Last, since setting the consoles replaces it.
	loader.setenv("hw.uart.console", line)
	loader.setenv("boot_multicons", "YES")
	loader.setenv("boot_serial", "YES")
end

-- A driver that does not load may be one that this node can do without.
local function loadDrivers()
	for module in (site.load or ""):gmatch("[^,]+") do
		print("muster: loading the driver " .. module)
		if loader.perform("load " .. module) ~= 0 then
			print("muster: " .. module .. " did not load: " .. (loader.command_error() or ""))
		end
	end
end

-- loadelf() tries `bootfile` first, and the plain kernel if that fails.  The
-- builder names its gzipped copy of a kernel for that kernel's directory and size.
local function loadKernel()
	local directory = loader.getenv("kernel") or "kernel"
	local plain = "/boot/" .. directory .. "/kernel"
	local file = loader.getenv("bootfile") == "kernel" and lfs.attributes(plain)
	local copy = file and "/boot/compressed/" .. directory .. "-" .. file.size .. "/kernel"
	if not copy or not lfs.attributes(copy .. ".gz") then
		return config.loadelf()
	end

	loader.setenv("bootfile", copy)
	local loaded = config.loadelf()
	loader.setenv("bootfile", "kernel")
	if loader.getenv("kernelname") == copy then
		loader.setenv("kernelname", plain) -- for kern.bootfile
	end
	return loaded
end

-- A large reply comes in fragments as long as the server's frames, and the
-- loader receives no jumbo frame.  Any other size is the admin's.
if not site.jumbo and loader.getenv("nfs.read_size") == oneFrameRead then
	loader.setenv("nfs.read_size", largestRead)
end
if loader.getenv("muster.consoles") ~= "NO" then
	setConsoles()
end
hook.register("kernel.loaded", loadDrivers)

-- An admin who turns the menu back on wants the prompt too.
if not core.isMenuSkipped() then
	return
end

-- Left alone, the loader would wait at its prompt when the kernel does not load.
if loadKernel() then
	core.loadEntropy()
	loader.perform("boot")
end
print("muster: boot failed: the kernel did not load; rebooting in 10 seconds")
loader.delay(10 * 1000 * 1000)
loader.perform("reboot")
