// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "device.h"
#include "endpoint.h"
#include "make.h"
#include "objects.h"
#include "raw.h"
#include "wait.h"

static const union ibv_gid group = { .raw = { 0xff, 2, [15] = 1 } };
static char memory[5000];

struct ibv_context *open_idle(void)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct ibv_gid_entry entry;

	wait_until(!ibv_query_gid_ex(ctx, 1, GID_V1 + 1, &entry, 0));
	return ctx;
}

int make_dmabuf(uint8_t **view)
{
	struct udmabuf_create create = { memfd_create("dmabuf", MFD_ALLOW_SEALING),
					 .size = BUFFER_SIZE };
	int device = open("/dev/udmabuf", O_RDWR), fd = -1;

	if (!ftruncate(create.memfd, BUFFER_SIZE) &&
	    !fcntl(create.memfd, F_ADD_SEALS, F_SEAL_SHRINK))
		fd = ioctl(device, UDMABUF_CREATE, &create);
	if (view)
		*view = mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, create.memfd,
			     0);
	close(create.memfd);
	close(device);
	return fd;
}

/* The MR's iova and address differ in page offset, so it needs a KLM mkey over a second mkey. */
static bool make_memory(struct objects *all)
{
	int fd = make_dmabuf(NULL);
	bool made = make(all->pd, ibv_alloc_pd(all->ctx)) &&
		    make(all->mr, ibv_reg_mr_iova(all->pd, memory, sizeof(memory),
						  (uintptr_t)memory + 1, 0)) &&
		    make(all->mw, ibv_alloc_mw(all->pd, IBV_MW_TYPE_2)) &&
		    (fd < 0 || make(all->dmabuf_mr, ibv_reg_dmabuf_mr(all->pd, 0, 100, 0, fd, 0)) ||
		     errno == EPROTONOSUPPORT);

	close(fd);
	return made;
}

static struct ibv_qp *create_qp(struct objects *all, enum ibv_qp_type type, struct ibv_srq *srq)
{
	struct ibv_qp_init_attr attr = { NULL, all->cq, all->cq, srq, { 4, 4, 1, 1 }, type };

	return ibv_create_qp(all->pd, &attr);
}

static bool make_queues(struct objects *all)
{
	struct ibv_ah_attr path = { .grh.dgid = group, .is_global = 1, .port_num = 1 };
	struct ibv_srq_init_attr srq = { .attr = { 4, 1 } };

	if (!make(all->channel, ibv_create_comp_channel(all->ctx)) ||
	    !make(all->cq, ibv_create_cq(all->ctx, 4, NULL, all->channel, 0)) ||
	    !make(all->ah, ibv_create_ah(all->pd, &path)) ||
	    !make(all->srq, ibv_create_srq(all->pd, &srq)) ||
	    !make(all->qp, create_qp(all, IBV_QPT_UD, all->srq)) ||
	    !make(all->rc, create_qp(all, IBV_QPT_RC, NULL)))
		return false;
	all->attached = !ibv_attach_mcast(all->qp, &group, 0);
	return all->attached;
}

static bool make_xrc(struct objects *all)
{
	struct ibv_xrcd_init_attr xrcd = { IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1,
					   O_CREAT };
	struct ibv_srq_init_attr_ex srq = {
		NULL, { 4, 1 }, 15, IBV_SRQT_XRC, all->pd, .cq = all->cq
	};
	struct ibv_qp_init_attr_ex target = { .qp_type = IBV_QPT_XRC_RECV,
					      .comp_mask = IBV_QP_INIT_ATTR_XRCD };
	struct ibv_qp_open_attr alias = { IBV_QP_OPEN_ATTR_RESERVED - 1,
					  .qp_type = IBV_QPT_XRC_RECV };

	if (!make(all->xrcd, ibv_open_xrcd(all->ctx, &xrcd)))
		return false;
	srq.xrcd = all->xrcd;
	target.xrcd = all->xrcd;
	alias.xrcd = all->xrcd;
	if (!make(all->xrc_srq, ibv_create_srq_ex(all->ctx, &srq)) ||
	    !make(all->target, ibv_create_qp_ex(all->ctx, &target)))
		return false;
	alias.qp_num = all->target->qp_num;
	return make(all->alias, ibv_open_qp(all->ctx, &alias));
}

static bool make_raw(struct objects *all)
{
	static uint8_t key[40];
	struct ibv_wq_init_attr wq = { NULL, IBV_WQT_RQ, 4, 1, all->pd, all->cq };
	struct ibv_rwq_ind_table_init_attr table = { 0, &all->wq };
	struct ibv_qp_init_attr_ex rss = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE |
			     IBV_QP_INIT_ATTR_RX_HASH,
		.pd = all->pd,
		.rx_hash_conf = { IBV_RX_HASH_FUNC_TOEPLITZ, sizeof(key), key,
				  IBV_RX_HASH_SRC_IPV4 },
	};
	struct raw_rule rule = raw_rule(0);
	struct ibv_flow_spec ipv4 = { .ipv4_ext = { IBV_FLOW_SPEC_IPV4_EXT,
						    sizeof(ipv4.ipv4_ext) } };
	struct ibv_flow_spec udp = { .tcp_udp = { IBV_FLOW_SPEC_UDP, sizeof(udp.tcp_udp) } };
	struct ibv_flow_spec tag = { .flow_tag = { IBV_FLOW_SPEC_ACTION_TAG,
						   sizeof(tag.flow_tag) } };

	raw_rule_add(&rule, ipv4);
	raw_rule_add(&rule, udp);
	raw_rule_add(&rule, tag);
	if (!make(all->raw, create_qp(all, IBV_QPT_RAW_PACKET, NULL)) ||
	    !make(all->wq, ibv_create_wq(all->ctx, &wq)) ||
	    !make(all->table, ibv_create_rwq_ind_table(all->ctx, &table)))
		return false;
	rss.rwq_ind_tbl = all->table;
	return make(all->rss, ibv_create_qp_ex(all->ctx, &rss)) &&
	       make(all->flow, ibv_create_flow(all->rss, &rule.attr));
}

bool try_to_make(struct ibv_context *ctx, struct objects *all)
{
	*all = (struct objects){ ctx };
	return make_memory(all) && make_queues(all) && make_xrc(all) && make_raw(all);
}

static int query_device(struct ibv_context *ctx)
{
	struct ibv_device_attr_ex device;
	struct ibv_gid_entry gids[64];
	struct ibv_port_attr port;
	uint64_t speed;

	return !!ibv_query_device_ex(ctx, NULL, &device) + !!ibv_query_port(ctx, 1, &port) +
	       !!ibv_query_gid_ex(ctx, 1, GID_V1, gids, 0) + !!query_speed(ctx, 1, &speed) +
	       (ibv_query_gid_table(ctx, gids, ARRAY_SIZE(gids), 0) < 0);
}

/* Each QP goes as far as RTS, with itself for a peer, and back. */
static int walk_states(struct ibv_qp *qp)
{
	struct endpoint ep = { qp->context, .qp = qp, .gid_index = GID_V1 };
	struct ibv_qp_attr attr = { IBV_QPS_ERR };
	struct ibv_qp_init_attr init;
	int failures = !!try_to_connect(&ep, &ep);

	failures += !!ibv_modify_qp(qp, &attr, IBV_QP_STATE);
	failures += !!ibv_query_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV, &init);
	attr.qp_state = IBV_QPS_RESET;
	return failures + !!ibv_modify_qp(qp, &attr, IBV_QP_STATE);
}

static int use_memory(struct objects *all)
{
	struct ibv_mr *imported = ibv_import_mr(all->pd, all->mr->handle);
	struct ibv_mr *mr = ibv_reg_mr(all->pd, memory, sizeof(memory), IBV_ACCESS_LOCAL_WRITE);
	int failures = !imported + !mr;

	if (imported)
		ibv_unimport_mr(imported);
	if (!mr)
		return failures;
	failures += !!ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, ALL_ACCESS);
	failures += !!ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, memory, 100, 0);
	/*
	 * An injected fault may fail the first try. The MR must still go, or its PD would stay
	 * busy.
	 */
	return failures + (ibv_dereg_mr(mr) ? 1 + !!ibv_dereg_mr(mr) : 0);
}

int try_to_use(struct objects *all)
{
	struct ibv_modify_cq_attr moderation = { IBV_CQ_ATTR_MODERATE, { 2, 10 } };
	struct ibv_wq_attr ready = { IBV_WQ_ATTR_STATE, IBV_WQS_RDY };
	struct ibv_srq_attr srq = { .srq_limit = 1 };
	int failures = query_device(all->ctx);

	if (!all->rc)
		return failures;
	failures += use_memory(all) + walk_states(all->qp) + walk_states(all->rc);
	failures += !!ibv_resize_cq(all->cq, 100) + !!ibv_modify_cq(all->cq, &moderation);
	failures += !!ibv_modify_srq(all->srq, &srq, IBV_SRQ_LIMIT);
	failures += !!ibv_query_srq(all->srq, &srq);
	if (all->wq)
		failures += walk_states(all->raw) + !!ibv_modify_wq(all->wq, &ready);
	return failures;
}

/* libmlx5's ibv_destroy_qp() crashes on a QP that it has only opened. */
static int close_alias(struct ibv_qp *qp)
{
	struct ib_uverbs_destroy_qp_resp resp;
	struct {
		struct ib_uverbs_cmd_hdr hdr;
		struct ib_uverbs_destroy_qp body;
	} cmd = { { IB_USER_VERBS_CMD_DESTROY_QP, sizeof(cmd) / 4, sizeof(resp) / 4 },
		  { (uintptr_t)&resp, qp->handle } };

	return write(qp->context->cmd_fd, &cmd, sizeof(cmd)) < 0 ? errno : 0;
}

int try_to_destroy(const struct objects *all, int err)
{
	int wrong = 0;

	destroy(ibv_destroy_flow, all->flow);
	destroy(ibv_destroy_qp, all->rss);
	destroy(ibv_destroy_rwq_ind_table, all->table);
	destroy(ibv_destroy_wq, all->wq);
	destroy(ibv_destroy_qp, all->raw);
	destroy(close_alias, all->alias);
	destroy(ibv_destroy_qp, all->target);
	destroy(ibv_destroy_srq, all->xrc_srq);
	destroy(ibv_close_xrcd, all->xrcd);
	wrong += all->attached && ibv_detach_mcast(all->qp, &group, 0) != err;
	destroy(ibv_destroy_qp, all->rc);
	destroy(ibv_destroy_qp, all->qp);
	destroy(ibv_destroy_srq, all->srq);
	destroy(ibv_destroy_ah, all->ah);
	destroy(ibv_destroy_cq, all->cq);
	destroy(ibv_dereg_mr, all->dmabuf_mr);
	destroy(ibv_dealloc_mw, all->mw);
	destroy(ibv_dereg_mr, all->mr);
	destroy(ibv_dealloc_pd, all->pd);
	/* The library keeps a channel whose CQ it could not destroy. */
	if (all->channel && ibv_destroy_comp_channel(all->channel))
		close(all->channel->fd);
	return wrong;
}
