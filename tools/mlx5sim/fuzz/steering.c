// SPDX-License-Identifier: GPL-2.0
/* The way to the receive queues: the e-switch, a sniffer, two tables and RSS. */
#include <netinet/in.h>

#include "fuzz.h"

#define TYPE_RECEIVE 0
#define TYPE_SWITCH 4
#define TYPE_SNIFF_RECEIVED 5
#define TYPE_SNIFF_SENT 6

void choose_hash(u8 *tir_context)
{
	u8 *select = AT(tirc, tir_context, rx_hash_field_selector_outer);
	u8 choice = take(1);

	SET(tirc, tir_context, rx_hash_fn, MLX5_RX_HASH_FN_TOEPLITZ - below(3));
	SET(tirc, tir_context, rx_hash_symmetric, choice);
	SET(rx_hash_field_select, select, l3_prot_type, choice >> 1);
	SET(rx_hash_field_select, select, l4_prot_type, choice >> 2);
	SET(rx_hash_field_select, select, selected_fields, choice >> 3);
	memset(AT(tirc, tir_context, rx_hash_toeplitz_key), 0x6d,
	       IFC_WIDTH(tirc, rx_hash_toeplitz_key) / 8);
}

static u32 create_hashing_tir(void)
{
	u8 *context = AT(create_rqt_in, rig_command(MLX5_CMD_OP_CREATE_RQT), rqt_context);
	u32 rqt;

	SET(rqtc, context, rqt_max_size, 4);
	SET(rqtc, context, rqt_actual_size, ARRAY_SIZE(world.rqs));
	for (size_t i = 0; i < ARRAY_SIZE(world.rqs); i++)
		store_be(context + IFC_BYTES(rqtc) + 4 * i, 4, world.rqs[i].id);
	rqt = rig_must(HOME->fn);

	context = AT(create_tir_in, rig_command(MLX5_CMD_OP_CREATE_TIR), ctx);
	SET(tirc, context, disp_type, MLX5_TIRC_DISP_TYPE_INDIRECT);
	SET(tirc, context, indirect_table, rqt);
	SET(tirc, context, transport_domain, HOME->transport_domain);
	SET(tirc, context, self_lb_block, take(1));
	choose_hash(context);
	return rig_must(HOME->fn);
}

static void add_rule(struct nic_table table, struct nic_rule rule)
{
	if (one_in(2))
		RULE_MATCH(&rule, outer_headers.ip_protocol, IPPROTO_UDP);
	else if (one_in(2))
		RULE_MATCH(&rule, outer_headers.cvlan_tag, 1);
	else
		RULE_MATCH(&rule, outer_headers.ip_version, 6);
	assert_int_equal(nic_add_rule(table, &rule), STATUS_OK);
}

void steering_create(void)
{
	struct nic_table first, last;

	for (size_t i = 0; i < ARRAY_SIZE(world.rqs); i++) {
		u8 choice = take(1);
		struct rq_options options = { .log_size = 3,
					      .strip_vlan = choice & 1,
					      .scatter_fcs = choice & 2,
					      .delay_drop = choice & 4,
					      .compresses = choice & 8,
					      .strides = choice & 16,
					      .empty = choice >> 3 == 0x1f };

		nic_create_rq(&world.rqs[i], HOME, options);
	}
	SET(set_delay_drop_params_in, rig_command(MLX5_CMD_OP_SET_DELAY_DROP_PARAMS),
	    delay_drop_timeout, below(4));
	rig_must(HOME->fn);

	last = nic_catch_all(HOME->fn, TYPE_RECEIVE, create_hashing_tir());
	first = nic_create_table(HOME->fn, TYPE_RECEIVE, 1, last.id);
	add_rule(first, (struct nic_rule){ .tirs = { world.rqs[0].tir }, .table = last.id, 7 });
	nic_set_root(first);
	if (one_in(4))
		nic_catch_all(HOME->fn, ONE_OF(TYPE_SNIFF_RECEIVED, TYPE_SNIFF_SENT),
			      world.rqs[1].tir);
	if (one_in(8)) {
		first = nic_create_table(HOME->fn, TYPE_SWITCH, 0, 0);
		add_rule(first, (struct nic_rule){});
		nic_set_root(first);
	}
}
