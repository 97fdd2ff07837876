# SPDX-License-Identifier: GPL-2.0
#
# Read our headers. With make=move, print a macro for each of their types and enumerators that
# gives the name a prefix. With make=free, print an #undef for those, and for their own macros.

function found(name, prefix)
{
	if (make == "free")
		print "#undef " name
	else if (prefix)
		print "#define " name " " prefix name
}

/^(struct|enum) [a-z0-9_]+ \{/ { found($2, "upstream_") }
/^\t(IB|RDMA)_[A-Z0-9_]+( = |,|$)/ { sub(/,/, "", $1); found($1, "UPSTREAM_") }
/^#define (IB|RDMA)_/ { sub(/\(.*/, "", $2); found($2, "") }
