// SPDX-License-Identifier: GPL-2.0
/* Commands for the objects of Ethernet queues, which the netdev and raw verbs share. */
#include <linux/mlx5/transport.h>
#include <linux/slab.h>

#include "dev.h"

#define NO_QP 0xffffff

void mlx5_pa_mkey_encode(void *in, u32 pd)
{
	void *context = mlx5_addr(create_mkey_in, in, memory_key_mkey_entry);

	mlx5_set(mkc, context, access_mode_1_0, MLX5_MKC_ACCESS_MODE_PA);
	mlx5_set(mkc, context, lr, 1);
	mlx5_set(mkc, context, lw, 1);
	mlx5_set(mkc, context, length64, 1);
	mlx5_set(mkc, context, pd, pd);
	mlx5_set(mkc, context, qpn, NO_QP);
}
EXPORT_SYMBOL_GPL(mlx5_pa_mkey_encode);

int mlx5_transport_domain_alloc(struct mlx5_core_dev *dev, u16 uid, u32 *domain)
{
	__be32 in[mlx5_words(alloc_transport_domain_in)] = {};

	mlx5_cmd_set_uid(in, uid);
	return mlx5_cmd_create(dev, MLX5_CMD_OP_ALLOC_TRANSPORT_DOMAIN, in, sizeof(in), domain);
}
EXPORT_SYMBOL_GPL(mlx5_transport_domain_alloc);

int mlx5_tis_create(struct mlx5_core_dev *dev, u16 uid, u32 domain, u8 affinity,
		    bool never_fail_over, u32 *tis)
{
	__be32 in[mlx5_words(create_tis_in)] = {};

	mlx5_cmd_set_uid(in, uid);
	mlx5_set(create_tis_in, in, ctx.transport_domain, domain);
	mlx5_set(create_tis_in, in, ctx.lag_tx_port_affinity, affinity);
	mlx5_set(create_tis_in, in, ctx.strict_lag_tx_port_affinity, never_fail_over);
	return mlx5_cmd_create(dev, MLX5_CMD_OP_CREATE_TIS, in, sizeof(in), tis);
}
EXPORT_SYMBOL_GPL(mlx5_tis_create);

/* CREATE_RQT and MODIFY_RQT have the table's context in the same place. */
static_assert(mlx5_bytes(create_rqt_in) == mlx5_bytes(modify_rqt_in));

static size_t rqt_message_size(u32 count)
{
	return mlx5_bytes(create_rqt_in) + count * sizeof(__be32);
}

static void *rqt_message(const u32 *rqs, u32 count)
{
	void *in = kvzalloc(rqt_message_size(count), GFP_KERNEL);

	if (!in)
		return NULL;
	mlx5_set(create_rqt_in, in, rqt_context.rqt_actual_size, count);
	cpu_to_be32_array(in + mlx5_bytes(create_rqt_in), rqs, count);
	return in;
}

int mlx5_rqt_create(struct mlx5_core_dev *dev, u16 uid, const u32 *rqs, u32 count, u32 *rqt)
{
	void *in __free(kvfree) = rqt_message(rqs, count);

	if (!in)
		return -ENOMEM;
	mlx5_cmd_set_uid(in, uid);
	mlx5_set(create_rqt_in, in, rqt_context.rqt_max_size, count);
	return mlx5_cmd_create(dev, MLX5_CMD_OP_CREATE_RQT, in, rqt_message_size(count), rqt);
}
EXPORT_SYMBOL_GPL(mlx5_rqt_create);

int mlx5_rqt_modify(struct mlx5_core_dev *dev, u32 rqt, const u32 *rqs, u32 count)
{
	void *in __free(kvfree) = rqt_message(rqs, count);

	if (!in)
		return -ENOMEM;
	mlx5_set(modify_rqt_in, in, rqtn, rqt);
	mlx5_set(modify_rqt_in, in, bitmask.rqn_list, 1);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_RQT, in, rqt_message_size(count));
}
EXPORT_SYMBOL_GPL(mlx5_rqt_modify);

static void encode_rss(void *context, const struct mlx5_rss *rss)
{
	void *selector = mlx5_addr(tirc, context, rx_hash_field_selector_outer);

	mlx5_set(tirc, context, rx_hash_fn, MLX5_RX_HASH_FN_TOEPLITZ);
	memcpy(mlx5_addr(tirc, context, rx_hash_toeplitz_key), rss->key, MLX5_RSS_KEY_SIZE);
	mlx5_set(rx_hash_field_select, selector, l3_prot_type, rss->ipv6);
	mlx5_set(rx_hash_field_select, selector, l4_prot_type, rss->udp);
	mlx5_set(rx_hash_field_select, selector, selected_fields, rss->fields);
}

static int create_tir(struct mlx5_core_dev *dev, u16 uid, void *in, u32 domain, u32 *tir)
{
	mlx5_cmd_set_uid(in, uid);
	mlx5_set(create_tir_in, in, ctx.transport_domain, domain);
	return mlx5_cmd_create(dev, MLX5_CMD_OP_CREATE_TIR, in, mlx5_bytes(create_tir_in), tir);
}

int mlx5_tir_create(struct mlx5_core_dev *dev, u16 uid, u32 domain, u32 rq, u32 *tir)
{
	__be32 in[mlx5_words(create_tir_in)] = {};

	mlx5_set(create_tir_in, in, ctx.disp_type, MLX5_TIRC_DISP_TYPE_DIRECT);
	mlx5_set(create_tir_in, in, ctx.inline_rqn, rq);
	return create_tir(dev, uid, in, domain, tir);
}
EXPORT_SYMBOL_GPL(mlx5_tir_create);

int mlx5_tir_create_rss(struct mlx5_core_dev *dev, u16 uid, u32 domain, u32 rqt,
			const struct mlx5_rss *rss, u32 *tir)
{
	__be32 in[mlx5_words(create_tir_in)] = {};

	mlx5_set(create_tir_in, in, ctx.disp_type, MLX5_TIRC_DISP_TYPE_INDIRECT);
	mlx5_set(create_tir_in, in, ctx.indirect_table, rqt);
	encode_rss(mlx5_addr(create_tir_in, in, ctx), rss);
	return create_tir(dev, uid, in, domain, tir);
}
EXPORT_SYMBOL_GPL(mlx5_tir_create_rss);

int mlx5_tir_set_rss(struct mlx5_core_dev *dev, u32 tir, const struct mlx5_rss *rss)
{
	__be32 in[mlx5_words(modify_tir_in)] = {};

	mlx5_set(modify_tir_in, in, tirn, tir);
	mlx5_set(modify_tir_in, in, bitmask.hash, 1);
	encode_rss(mlx5_addr(modify_tir_in, in, ctx), rss);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_TIR, in, sizeof(in));
}
EXPORT_SYMBOL_GPL(mlx5_tir_set_rss);

/**
 * mlx5_tir_set_self_loopback() - choose which frames of its own transport domain a TIR takes
 * @dev: a function that has the capability self_lb_en_modifiable
 * @uid: the TIR's
 * @tir: the TIR
 * @allowed: a mask of MLX5_TIRC_SELF_LB_BLOCK_*, whose bits allow in spite of their names
 *
 * A TIR knows only the SQs that its domain had when it was made, or at the last such call.
 *
 * Return: 0 or an error, as from mlx5_cmd_execute().
 */
int mlx5_tir_set_self_loopback(struct mlx5_core_dev *dev, u16 uid, u32 tir, u8 allowed)
{
	__be32 in[mlx5_words(modify_tir_in)] = {};

	mlx5_set(modify_tir_in, in, tirn, tir);
	mlx5_cmd_set_uid(in, uid);
	mlx5_set(modify_tir_in, in, bitmask.self_lb_en, 1);
	mlx5_set(modify_tir_in, in, ctx.self_lb_block, allowed);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_TIR, in, sizeof(in));
}
EXPORT_SYMBOL_GPL(mlx5_tir_set_self_loopback);

static void encode_wq(void *wq, const struct mlx5_wq_attr *attr)
{
	mlx5_set(wq, wq, wq_type, MLX5_WQ_WQ_TYPE_WQ_CYCLIC);
	mlx5_set(wq, wq, pd, attr->pd);
	mlx5_set64(wq, wq, dbr_addr, attr->record);
	mlx5_set(wq, wq, log_wq_sz, attr->log_size);
	mlx5_set(wq, wq, log_wq_stride, attr->log_stride);
	mlx5_set(wq, wq, log_wq_pg_sz, attr->log_page - MLX5_PAGE_SHIFT);
	mlx5_set(wq, wq, page_offset, attr->page_offset);
}

void mlx5_sq_encode(const struct mlx5_info *info, void *in, const struct mlx5_wq_attr *attr,
		    u32 uar, u32 tis)
{
	void *context = mlx5_addr(create_sq_in, in, ctx);

	mlx5_set(sqc, context, flush_in_error_en, 1);
	mlx5_set(sqc, context, ts_format, mlx5_ts_format(mlx5_cap(info, sq_ts_format)));
	mlx5_set(sqc, context, user_index, attr->user_index);
	mlx5_set(sqc, context, cqn, attr->cq);
	mlx5_set(sqc, context, tis_lst_sz, 1);
	mlx5_set(sqc, context, tis_num_0, tis);
	mlx5_set(sqc, context, wq.uar_page, uar);
	encode_wq(mlx5_addr(sqc, context, wq), attr);
}
EXPORT_SYMBOL_GPL(mlx5_sq_encode);

void mlx5_rq_encode(const struct mlx5_info *info, void *in, const struct mlx5_wq_attr *attr,
		    u32 flags, u8 counter_set)
{
	void *context = mlx5_addr(create_rq_in, in, ctx);

	mlx5_set(rqc, context, flush_in_error_en, 1);
	mlx5_set(rqc, context, vsd, !(flags & MLX5_RQ_STRIP_VLAN));
	mlx5_set(rqc, context, scatter_fcs, !!(flags & MLX5_RQ_SCATTER_FCS));
	mlx5_set(rqc, context, delay_drop_en, !!(flags & MLX5_RQ_DELAY_DROP));
	mlx5_set(rqc, context, ts_format, mlx5_ts_format(mlx5_cap(info, rq_ts_format)));
	mlx5_set(rqc, context, user_index, attr->user_index);
	mlx5_set(rqc, context, cqn, attr->cq);
	mlx5_set(rqc, context, counter_set_id, counter_set);
	encode_wq(mlx5_addr(rqc, context, wq), attr);
}
EXPORT_SYMBOL_GPL(mlx5_rq_encode);

int mlx5_sq_set_state(struct mlx5_core_dev *dev, u16 uid, u32 sq, enum mlx5_wq_state from,
		      enum mlx5_wq_state to)
{
	__be32 in[mlx5_words(modify_sq_in)] = {};

	mlx5_cmd_set_uid(in, uid);
	mlx5_set(modify_sq_in, in, sqn, sq);
	mlx5_set(modify_sq_in, in, sq_state, from);
	mlx5_set(modify_sq_in, in, ctx.state, to);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_SQ, in, sizeof(in));
}
EXPORT_SYMBOL_GPL(mlx5_sq_set_state);

int mlx5_rq_set_state(struct mlx5_core_dev *dev, u16 uid, u32 rq, enum mlx5_wq_state from,
		      enum mlx5_wq_state to)
{
	__be32 in[mlx5_words(modify_rq_in)] = {};

	mlx5_cmd_set_uid(in, uid);
	mlx5_set(modify_rq_in, in, rqn, rq);
	mlx5_set(modify_rq_in, in, rq_state, from);
	mlx5_set(modify_rq_in, in, ctx.state, to);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_RQ, in, sizeof(in));
}
EXPORT_SYMBOL_GPL(mlx5_rq_set_state);
