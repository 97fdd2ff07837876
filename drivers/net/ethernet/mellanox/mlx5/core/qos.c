// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>

#include "dev.h"
#include "fw/reg.h"
#include "qos.h"

#define TRUST_PCP 1
#define TRUST_DSCP 2
#define DSCP_CHANGES BIT(15) /* in an entry of QPDPM, whose low bits are the priority */
#define DEFAULT_CABLE_METERS 7

/* PBMC also lists two buffers that are firmware's own. */
#define ALL_BUFFERS 10

/* From a buffer's XOFF threshold until the partner has stopped, without the cable */
#define PAUSE_RESPONSE_NS 2500
#define ROUND_TRIP_NS_PER_METER 10

#define TC(reg, tc) mlx5_addr(qetc_reg, reg, tc_configuration[tc])
#define BUFFER(reg, index) mlx5_addr(pbmc_reg, reg, buffer[index])

/* All these registers name the port in the same field. */
#define read_reg(dev, name, reg)                               \
	(mlx5_set(pfcc_reg, reg, local_port, MLX5_LOCAL_PORT), \
	 mlx5_reg_read_quietly(dev, MLX5_ACCESS_##name, reg, sizeof(reg)))
#define write_reg(dev, name, reg)                              \
	(mlx5_set(pfcc_reg, reg, local_port, MLX5_LOCAL_PORT), \
	 mlx5_reg_write(dev, MLX5_ACCESS_##name, reg, sizeof(reg)))

static int read_pause(struct mlx5_core_dev *dev, struct mlx5_qos_settings *qos)
{
	__be32 pfcc[mlx5_words(pfcc_reg)] = {};
	int err = read_reg(dev, PFCC, pfcc);

	qos->rx_pause = mlx5_get(pfcc_reg, pfcc, pprx);
	qos->tx_pause = mlx5_get(pfcc_reg, pfcc, pptx);
	qos->pfc = mlx5_get(pfcc_reg, pfcc, pfctx);
	qos->cable_meters = DEFAULT_CABLE_METERS;
	return err;
}

static int write_pause(struct mlx5_core_dev *dev, const struct mlx5_qos_settings *qos)
{
	__be32 pfcc[mlx5_words(pfcc_reg)] = {};

	mlx5_set(pfcc_reg, pfcc, pprx, qos->rx_pause);
	mlx5_set(pfcc_reg, pfcc, pptx, qos->tx_pause);
	mlx5_set(pfcc_reg, pfcc, prio_mask_rx, U8_MAX);
	mlx5_set(pfcc_reg, pfcc, prio_mask_tx, U8_MAX);
	mlx5_set(pfcc_reg, pfcc, pfcrx, qos->pfc);
	mlx5_set(pfcc_reg, pfcc, pfctx, qos->pfc);
	return write_reg(dev, PFCC, pfcc);
}

static int read_tcs(struct mlx5_core_dev *dev, struct mlx5_qos_settings *qos)
{
	__be32 qetcr[mlx5_words(qetc_reg)] = {}, qtct[mlx5_words(qtct_reg)] = {};
	int err = mlx5_cap(&dev->info, ets) ? read_reg(dev, QETCR, qetcr) : -EOPNOTSUPP;

	for (u32 tc = 0; tc < MLX5_TCS; tc++)
		qos->tcs[tc] = (struct mlx5_tc){
			.group = mlx5_get(ets_tcn_config_reg, TC(qetcr, tc), group),
			.percent = mlx5_get(ets_tcn_config_reg, TC(qetcr, tc), bw_allocation),
			.rate_units = mlx5_get(ets_tcn_config_reg, TC(qetcr, tc), max_bw_units),
			.rate = mlx5_get(ets_tcn_config_reg, TC(qetcr, tc), max_bw_value),
		};
	for (u32 priority = 0; !err && priority < MLX5_PRIORITIES; priority++) {
		mlx5_set(qtct_reg, qtct, prio, priority);
		err = read_reg(dev, QTCT, qtct);
		qos->tc_of[priority] = mlx5_get(qtct_reg, qtct, tclass);
	}
	return err;
}

static int write_tcs(struct mlx5_core_dev *dev, const struct mlx5_qos_settings *qos)
{
	__be32 qetcr[mlx5_words(qetc_reg)] = {}, qtct[mlx5_words(qtct_reg)] = {};
	int err;

	for (u32 tc = 0; tc < mlx5_qos_num_tcs(dev); tc++) {
		void *config = TC(qetcr, tc);

		mlx5_set(ets_tcn_config_reg, config, g, 1);
		mlx5_set(ets_tcn_config_reg, config, b, 1);
		mlx5_set(ets_tcn_config_reg, config, r, 1);
		mlx5_set(ets_tcn_config_reg, config, group, qos->tcs[tc].group);
		mlx5_set(ets_tcn_config_reg, config, bw_allocation, qos->tcs[tc].percent);
		mlx5_set(ets_tcn_config_reg, config, max_bw_units, qos->tcs[tc].rate_units);
		mlx5_set(ets_tcn_config_reg, config, max_bw_value, qos->tcs[tc].rate);
	}
	err = write_reg(dev, QETCR, qetcr);
	for (u32 priority = 0; !err && priority < MLX5_PRIORITIES; priority++) {
		mlx5_set(qtct_reg, qtct, prio, priority);
		mlx5_set(qtct_reg, qtct, tclass, qos->tc_of[priority]);
		err = write_reg(dev, QTCT, qtct);
	}
	return err;
}

static int read_dscp(struct mlx5_core_dev *dev, struct mlx5_qos_settings *qos)
{
	__be32 qpts[mlx5_words(qpts_reg)] = {}, qpdpm[mlx5_words(qpdpm_reg)] = {};
	const __be16 *entries = mlx5_addr(qpdpm_reg, qpdpm, dscp);
	int err = mlx5_cap(&dev->info, qcam_reg) ? read_reg(dev, QPTS, qpts) : -EOPNOTSUPP;

	if (!err)
		err = read_reg(dev, QPDPM, qpdpm);
	qos->listed_dscps = mlx5_get(qpts_reg, qpts, trust_state) == TRUST_DSCP ? U64_MAX : 0;
	for (u32 dscp = 0; dscp < MLX5_DSCPS; dscp++)
		qos->dscp_priority[dscp] = be16_to_cpu(entries[dscp]) % MLX5_PRIORITIES;
	return err;
}

static int write_dscp(struct mlx5_core_dev *dev, const struct mlx5_qos_settings *qos)
{
	__be32 qpts[mlx5_words(qpts_reg)] = {}, qpdpm[mlx5_words(qpdpm_reg)] = {};
	__be16 *entries = mlx5_addr(qpdpm_reg, qpdpm, dscp);

	for (u32 dscp = 0; dscp < MLX5_DSCPS; dscp++)
		entries[dscp] = cpu_to_be16(DSCP_CHANGES | qos->dscp_priority[dscp]);
	mlx5_set(qpts_reg, qpts, trust_state, qos->listed_dscps ? TRUST_DSCP : TRUST_PCP);
	return write_reg(dev, QPDPM, qpdpm) ?: write_reg(dev, QPTS, qpts);
}

/* A card with SBCAM shares its memory among pools, which would have to be resized as well. */
static bool has_buffers(const struct mlx5_core_dev *dev)
{
	return mlx5_get(pcam_reg, dev->port.pcam,
			port_access_reg_cap_mask.regs_5000_to_507f.pbmc) &&
	       mlx5_get(pcam_reg, dev->port.pcam,
			port_access_reg_cap_mask.regs_5000_to_507f.pptb) &&
	       !mlx5_cap(&dev->info, sbcam_reg);
}

static int read_buffers(struct mlx5_core_dev *dev, struct mlx5_qos_settings *qos)
{
	__be32 pbmc[mlx5_words(pbmc_reg)] = {}, pptb[mlx5_words(pptb_reg)] = {};
	int err = has_buffers(dev) ? read_reg(dev, PBMC, pbmc) : -EOPNOTSUPP;

	if (!err)
		err = read_reg(dev, PPTB, pptb);
	if (err)
		return err;
	qos->total_bytes = mlx5_get(pbmc_reg, pbmc, port_buffer_size) * MLX5_CELL_SIZE;
	for (u32 i = 0; i < ALL_BUFFERS; i++) {
		u32 bytes = mlx5_get(bufferx_reg, BUFFER(pbmc, i), size) * MLX5_CELL_SIZE;

		if (i < MLX5_BUFFERS)
			qos->buffer_bytes[i] = bytes;
		else
			qos->total_bytes -= min(bytes, qos->total_bytes);
	}
	for (u32 priority = 0; priority < MLX5_PRIORITIES; priority++)
		qos->buffer_of[priority] = (mlx5_get(pptb_reg, pptb, prio_x_buff) >> 4 * priority) %
					   MLX5_BUFFERS;
	return 0;
}

/*
 * What can still arrive after a buffer has asked for a pause. Each end may first finish a frame.
 * The link's speed and MTU can change later, so this takes the greatest.
 */
static u32 headroom(const struct mlx5_core_dev *dev, const struct mlx5_qos_settings *qos)
{
	u32 ns = PAUSE_RESPONSE_NS + ROUND_TRIP_NS_PER_METER * qos->cable_meters;
	struct mlx5_link fastest;

	mlx5_link_set_speed(&fastest, dev->port.link.supported, 0, 0);
	return ns * (fastest.mbps / SPEED_1000) / BITS_PER_BYTE + 2 * dev->port.max_mtu;
}

static bool is_lossless(const struct mlx5_qos_settings *qos, u32 buffer)
{
	for (u32 priority = 0; priority < MLX5_PRIORITIES; priority++)
		if (qos->buffer_of[priority] == buffer &&
		    (qos->tx_pause || qos->pfc & BIT(priority)))
			return true;
	return false;
}

static int write_buffers(struct mlx5_core_dev *dev, const struct mlx5_qos_settings *qos)
{
	__be32 pbmc[mlx5_words(pbmc_reg)] = {}, pptb[mlx5_words(pptb_reg)] = {};
	u32 map = 0, reserve = headroom(dev, qos), least = reserve + 2 * dev->port.max_mtu;
	int err = read_reg(dev, PBMC, pbmc);

	mlx5_set(pbmc_reg, pbmc, port_buffer_size, 0);
	for (u32 i = 0; i < MLX5_BUFFERS; i++) {
		bool lossless = is_lossless(qos, i);
		u32 xoff = lossless ? qos->buffer_bytes[i] - reserve : 0;
		u32 xon = lossless ? xoff - dev->port.max_mtu : 0;

		if (lossless && qos->buffer_bytes[i] < least) {
			mlx5_err(dev, "refused: lossless buffer %u needs %u bytes\n", i, least);
			return -EINVAL;
		}
		mlx5_set(bufferx_reg, BUFFER(pbmc, i), lossy, !lossless);
		mlx5_set(bufferx_reg, BUFFER(pbmc, i), size, qos->buffer_bytes[i] / MLX5_CELL_SIZE);
		mlx5_set(bufferx_reg, BUFFER(pbmc, i), xoff_threshold, xoff / MLX5_CELL_SIZE);
		mlx5_set(bufferx_reg, BUFFER(pbmc, i), xon_threshold, xon / MLX5_CELL_SIZE);
	}
	if (!err)
		err = write_reg(dev, PBMC, pbmc) ?: read_reg(dev, PPTB, pptb);

	for (u32 priority = 0; priority < MLX5_PRIORITIES; priority++)
		map |= qos->buffer_of[priority] << 4 * priority;
	mlx5_set(pptb_reg, pptb, pm, U8_MAX);
	mlx5_set(pptb_reg, pptb, prio_x_buff, map);
	return err ?: write_reg(dev, PPTB, pptb);
}

static const struct {
	int (*read)(struct mlx5_core_dev *dev, struct mlx5_qos_settings *qos);
	int (*write)(struct mlx5_core_dev *dev, const struct mlx5_qos_settings *qos);
} parts[MLX5_QOS_PARTS] = {
	[MLX5_QOS_PAUSE] = { read_pause, write_pause },
	[MLX5_QOS_TCS] = { read_tcs, write_tcs },
	[MLX5_QOS_DSCP] = { read_dscp, write_dscp },
	[MLX5_QOS_BUFFERS] = { read_buffers, write_buffers },
};

u32 mlx5_qos_num_tcs(const struct mlx5_core_dev *dev)
{
	return min_not_zero(mlx5_cap(&dev->info, max_tc), (u32)MLX5_TCS);
}

/* A port lacks the parts whose registers firmware does not know. */
int mlx5_qos_start(struct mlx5_core_dev *dev)
{
	struct mlx5_qos *qos = &dev->qos;

	for (u32 part = 0; dev->kind == MLX5_PF && part < MLX5_QOS_PARTS; part++) {
		int err = test_bit(part, &qos->chosen) ? parts[part].write(dev, &qos->now) :
							 parts[part].read(dev, &qos->now);

		if (err && err != -EINVAL && err != -EOPNOTSUPP)
			return err;
		__assign_bit(part, &qos->present, !err);
	}
	return 0;
}

/* Whether that part of the settings can be read or changed now */
int mlx5_qos_check(const struct mlx5_core_dev *dev, enum mlx5_qos_part part)
{
	ASSERT_RTNL();
	if (!netif_device_present(dev->netdev))
		return -ENODEV;
	return test_bit(part, &dev->qos.present) ? 0 : -EOPNOTSUPP;
}

static int write_part(struct mlx5_core_dev *dev, enum mlx5_qos_part part,
		      struct mlx5_qos_settings *qos)
{
	int err = parts[part].write(dev, qos);

	if (err || part != MLX5_QOS_PAUSE || !test_bit(MLX5_QOS_BUFFERS, &dev->qos.present))
		return err;
	return test_bit(MLX5_QOS_BUFFERS, &dev->qos.chosen) ? write_buffers(dev, qos) :
							      read_buffers(dev, qos);
}

/* @wanted differs from the present settings only in @part. On failure nothing has changed. */
int mlx5_qos_change(struct mlx5_core_dev *dev, enum mlx5_qos_part part,
		    const struct mlx5_qos_settings *wanted)
{
	struct mlx5_qos_settings new = *wanted;
	int err = mlx5_qos_check(dev, part);

	if (err)
		return err;
	err = write_part(dev, part, &new);
	if (err) {
		/* Writing the old buffers would take them from firmware. */
		if (part != MLX5_QOS_BUFFERS || test_bit(part, &dev->qos.chosen))
			write_part(dev, part, &dev->qos.now);
		return err;
	}
	dev->qos.now = new;
	__set_bit(part, &dev->qos.chosen);
	return 0;
}
