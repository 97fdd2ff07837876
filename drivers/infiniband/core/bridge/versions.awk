# SPDX-License-Identifier: GPL-2.0
#
# Read a kernel's Module.symvers, and then nm's list of an object. Give each of the object's
# exports the version that it has in that kernel, in the form that modpost reads.

NR == FNR { version[$2] = $1; next }

sub(/^__export_symbol_/, "", $3) {
	if (!($3 in version)) {
		print "The kernel's Module.symvers does not have " $3 "." >"/dev/stderr"
		exit 1
	}
	print "#SYMVER", $3, version[$3]
}
