/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The objects of Ethernet queues. A send queue (SQ) sends through a TIS. Flow
 * rules lead to a TIR, which names one receive queue (RQ) or hashes over a table
 * of them (RQT). Each is destroyed with mlx5_cmd_simple_as(), under the uid
 * that made it. All of this may sleep.
 */
#ifndef _LINUX_MLX5_TRANSPORT_H
#define _LINUX_MLX5_TRANSPORT_H

#include <linux/mlx5/fields.h>

#define MLX5_RSS_KEY_SIZE 40

struct mlx5_core_dev;
struct mlx5_info;

/* Fill in a zeroed CREATE_MKEY for a physical address (PA) mkey, which covers all DMA addresses. */
void mlx5_pa_mkey_encode(void *in, u32 pd);

int __must_check mlx5_transport_domain_alloc(struct mlx5_core_dev *dev, u16 uid, u32 *domain);
int mlx5_set_local_loopback(struct mlx5_core_dev *dev, bool on);

/* In a LAG, @affinity is the port to send on, from 1, or 0 for the function's own. */
int __must_check mlx5_tis_create(struct mlx5_core_dev *dev, u16 uid, u32 domain, u8 affinity,
				 bool never_fail_over, u32 *tis);

/* @count is a power of two, and stays the same. */
int __must_check mlx5_rqt_create(struct mlx5_core_dev *dev, u16 uid, const u32 *rqs, u32 count,
				 u32 *rqt);
int __must_check mlx5_rqt_modify(struct mlx5_core_dev *dev, u32 rqt, const u32 *rqs, u32 count);

/* Firmware's bits */
enum {
	MLX5_HASH_SRC_IP = BIT(0),
	MLX5_HASH_DST_IP = BIT(1),
	MLX5_HASH_SRC_PORT = BIT(2),
	MLX5_HASH_DST_PORT = BIT(3),
};

/**
 * struct mlx5_rss - a Toeplitz hash
 * @key: MLX5_RSS_KEY_SIZE bytes
 * @fields: MLX5_HASH_*; with none, all frames go to one queue
 * @ipv6: the addresses are IPv6's
 * @udp: the ports are UDP's
 */
struct mlx5_rss {
	const u8 *key;
	u32 fields;
	bool ipv6;
	bool udp;
};

int __must_check mlx5_tir_create(struct mlx5_core_dev *dev, u16 uid, u32 domain, u32 rq, u32 *tir);
int __must_check mlx5_tir_create_rss(struct mlx5_core_dev *dev, u16 uid, u32 domain, u32 rqt,
				     const struct mlx5_rss *rss, u32 *tir);
int mlx5_tir_set_rss(struct mlx5_core_dev *dev, u32 tir, const struct mlx5_rss *rss);
int mlx5_tir_set_self_loopback(struct mlx5_core_dev *dev, u16 uid, u32 tir, u8 allowed);

/**
 * struct mlx5_wq_attr - what an SQ and an RQ have in common
 * @pd: the protection domain
 * @cq: the completion queue
 * @user_index: appears in each completion
 * @record: the DMA address of the doorbell record
 * @log_size: of the number of entries
 * @log_stride: of an entry's bytes; 6 for an SQ
 * @log_page: of the bytes in each of the ring's pages
 * @page_offset: where the ring starts in the first, in 64ths of a page
 */
struct mlx5_wq_attr {
	u32 pd;
	u32 cq;
	u32 user_index;
	u64 record;
	u8 log_size;
	u8 log_stride;
	u8 log_page;
	u8 page_offset;
};

enum {
	MLX5_RQ_STRIP_VLAN = BIT(0),
	MLX5_RQ_SCATTER_FCS = BIT(1),
	MLX5_RQ_DELAY_DROP = BIT(2), /* see mlx5_delay_drop_get() */
};

/* Fill in a zeroed CREATE_SQ or CREATE_RQ. The caller adds the list of pages and sends it. */
void mlx5_sq_encode(const struct mlx5_info *info, void *in, const struct mlx5_wq_attr *attr,
		    u32 uar, u32 tis);
void mlx5_rq_encode(const struct mlx5_info *info, void *in, const struct mlx5_wq_attr *attr,
		    u32 flags, u8 counter_set);

/* Firmware's numbers. A queue starts in reset. */
enum mlx5_wq_state {
	MLX5_WQ_RESET = 0,
	MLX5_WQ_READY = 1,
	MLX5_WQ_ERROR = 3,
};

int mlx5_sq_set_state(struct mlx5_core_dev *dev, u16 uid, u32 sq, enum mlx5_wq_state from,
		      enum mlx5_wq_state to);
int mlx5_rq_set_state(struct mlx5_core_dev *dev, u16 uid, u32 rq, enum mlx5_wq_state from,
		      enum mlx5_wq_state to);

/* Hold one reference for each RQ that has MLX5_RQ_DELAY_DROP. */
bool mlx5_delay_drop_supported(const struct mlx5_core_dev *dev);
int __must_check mlx5_delay_drop_get(struct mlx5_core_dev *dev);
void mlx5_delay_drop_put(struct mlx5_core_dev *dev);

#endif
