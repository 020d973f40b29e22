#%Module
# The modulefile of every application that has none of its own. It does what `use` does.

set app [file join {@TREE@} [module-info name]]
if {![file isdirectory $app/bin]} {
	set app /usr/local/mpi/[module-info name]
}
module-whatis "The programs in $app/bin"
prepend-path PATH $app/bin

if {[file isfile $app/env.sh]} {
	pushenv APPS {@TREE@}
	pushenv APP $app
	source-sh sh $app/env.sh
}
