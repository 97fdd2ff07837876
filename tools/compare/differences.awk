# SPDX-License-Identifier: GPL-2.0
#
# Read the model's logs of the scenario, and print what only one of the two drivers does:
#
#   SIDE COMMAND                 it sends the command
#   SIDE COMMAND FIELD           it sets the field, in a command that both send
#   SIDE COMMAND FIELD=VALUE     it gives a field that selects something this value or bit
#   SIDE COMMAND before OTHER    within a step it keeps this order, and the other does not
#
# A command's name includes what makes it another command: its register, the type of its QP or
# table, and whether a VF sends it. Other values, such as handles, addresses and sizes, are dropped.

BEGIN {
	milestones = "^(ENABLE_HCA|SET_ISSI|SET_HCA_CAP|INIT_HCA|TEARDOWN_HCA|DISABLE_HCA|(CREATE|DESTROY)_(VPORT_)?LAG)$"
	# These follow from numbers that are 0 by chance, or from where memory happens to lie.
	accidents = "(^|[.])(pd|page_offset|log_page_size|log_wq_pg_sz)$"
	unordered = "^(QUERY_|MANAGE_PAGES)|:read$"
	selectors = "(^|[._])(op_mod|st|type|mode|format|state|status|grp|access_mode_1_0|rx_hash_fn)$"
	masks = "(opt_param_mask|bitmask|field_select|action|match_criteria_enable)$"
	split("rc uc ud xrc", names)
	for (i in names)
		qp_types["0x" (i - 1)] = names[i]
	qp_types["0x8"] = "qp1"
	qp_types["0xc"] = "umr"
	split("nic_rx nic_tx egress_acl ingress_acl fdb sniffer_rx sniffer_tx rdma_rx rdma_tx port_selection", names)
	for (i in names)
		table_types["0x" (i - 1)] = names[i]
}

function value_of(field)
{
	return field in values ? values[field] : "0x0"
}

function variant(command)
{
	if (command ~ /^ACCESS_REG/)
		return value_of("op_mod") == "0x0" ? ":write" : ":read"
	if (command ~ /^(CREATE|RST2INIT|INIT2RTR|RTR2RTS)_QP/)
		return ":" qp_types[value_of("qpc.st")]
	if (command ~ /FLOW_(TABLE|GROUP)/)
		return ":" table_types[value_of("table_type")]
	return ""
}

function note(fact)
{
	does[side, fact] = 1
	facts[fact] = 1
}

function note_bits(prefix, hex,    digit, place, bit)
{
	for (place = 0; place < length(hex) - 2; place++) {
		digit = index("0123456789abcdef", substr(hex, length(hex) - place, 1)) - 1
		for (bit = 0; bit < 4; bit++)
			if (int(digit / 2 ^ bit) % 2)
				note(prefix "=bit" 4 * place + bit)
	}
}

# Only the two sides' first functions are watched for order. The others do the same.
function note_order(command)
{
	if ($1 != "0.0" || command ~ unordered || "function_id" in values)
		return
	sub(/:(rc|uc|ud|xrc|nic_rx|fdb)$/, "", command)
	if (!((side, step, command) in first))
		first[side, step, command] = NR
	last[side, step, command] = NR
	sent[step, command] = 1
}

/^# / {
	split($2, mark, ".")
	side = mark[1]
	step = FILENAME " " mark[2]
	next
}

side == "ours" || side == "stock" {
	split("", values)
	for (i = 3; i <= NF && $i != "->"; i++) {
		split($i, pair, "=")
		gsub(/\[[0-9]+\]/, "", pair[1])
		if (pair[1] !~ accidents)
			values[pair[1]] = pair[2]
	}
	command = $2 variant($2)
	note(command)
	if ($1 ~ /vf/)
		note(command " from a VF")
	if (i <= NF)
		note(command " refused")
	note_order(command)
	for (field in values) {
		if (field ~ masks)
			note_bits(command " " field, values[field])
		else
			note(command " " field (field ~ selectors ? "=" values[field] : ""))
	}
}

function keeps(side, step, earlier, later)
{
	return last[side, step, earlier] < first[side, step, later]
}

function both_send(step, command)
{
	return ("ours", step, command) in first && ("stock", step, command) in first
}

# A LAG forms while the netdevs open, in no fixed order. The XRC domain stands for the RDMA device.
function has_order(milestone, other)
{
	return milestone !~ /LAG/ || other ~ /(LAG|XRCD)$/
}

function compare_order(step, earlier, later,    ours)
{
	ours = keeps("ours", step, earlier, later)
	if (ours != keeps("stock", step, earlier, later))
		print ours ? "ours" : "stock", earlier, "before", later
}

END {
	for (fact in facts) {
		split(fact, words, " ")
		ours = ("ours", fact) in does
		if (ours != (("stock", fact) in does) && (fact == words[1] || (ours ? "stock" : "ours", words[1]) in does))
			print ours ? "ours" : "stock", fact
	}
	for (one in sent) {
		split(one, a, SUBSEP)
		if (a[2] !~ milestones || !both_send(a[1], a[2]))
			continue
		for (other in sent) {
			split(other, b, SUBSEP)
			if (b[1] != a[1] || b[2] == a[2] || !has_order(a[2], b[2]) || !both_send(b[1], b[2]))
				continue
			compare_order(a[1], a[2], b[2])
			compare_order(a[1], b[2], a[2])
		}
	}
}
