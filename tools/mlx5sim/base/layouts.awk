# SPDX-License-Identifier: GPL-2.0
#
# Read the kernel's mlx5_ifc.h, and print the tables of base/layout.h. Only names come from here;
# the compiler works out where each field lies. Of a union, the first member stands for all.

BEGIN { print "#include \"ifc.h\"\n#include \"layout.h\"\n" }

function add(type, declarator,    name, member, dimensions, element, count, inner)
{
	name = declarator
	sub(/[[;].*/, "", name)
	member = "((" container " *)0)->" name
	# The last dimension of an array of u8 is a width in bits.
	dimensions = gsub(/\[/, "[", declarator) - (type == "")
	element = dimensions > 0 ? member "[0]" : member
	count = dimensions > 0 ? "sizeof(" member ") / sizeof(" element ")" : 1
	if (declarator ~ /^[^[]*\[(0|0x0)?\]/)
		count = 0
	inner = type in is_listed ? type "_fields" : "NULL"
	if (name != "" && name != "opcode" && (dimensions > 0 || count != 0))
		fields = fields sprintf("\t{ \"%s\", offsetof(%s, %s), sizeof(%s), %s, %s },\n",
					name, container, name, element, count, inner)
}

function short_name(type)
{
	gsub(/^mlx5_ifc_|_bits$/, "", type)
	return type
}

/^(struct|union) mlx5_ifc_[A-Za-z0-9_]+_bits *\{/ {
	sub(/\{/, "")
	container = $1 " " $2
	is_union = $1 == "union"
	layout = short_name($2)
	fields = ""
	next
}

!container { next }

# What is declared within a structure has few users, and none that matter here.
/\{/ { depth++ }
depth { depth -= /\}/; next }

/^\}/ {
	if (layout !~ /_out$/) {
		printf "static const struct layout_field %s_fields[] = {\n%s\t{}\n};\n", layout, fields
		index_rows = index_rows sprintf("\t{ \"%s\", %s_fields },\n", layout, layout)
		is_listed[layout] = 1
	}
	container = ""
}

is_union && fields { next }
$1 == "u8" { add("", $2) }
$1 == "struct" || $1 == "union" { add(short_name($2), $3) }

END { printf "const struct named_layout named_layouts[] = {\n%s\t{}\n};\n", index_rows }
