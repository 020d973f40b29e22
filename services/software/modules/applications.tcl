#%Module
# Offers as a module each directory that `use` offers, unless the admin has written a modulefile for it.

foreach tree {{@TREE@} /usr/local/mpi} {
	foreach bin [glob -nocomplain -types d -tails -directory $tree */bin */*/bin] {
		set name [file dirname $bin]
		if {![file isfile [file join {@TREE@} modulefiles $name]]} {
			module-virtual $name /etc/muster-modules/application
		}
	}
}
