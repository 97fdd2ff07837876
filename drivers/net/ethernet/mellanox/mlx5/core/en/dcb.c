// SPDX-License-Identifier: GPL-2.0
/* The port's QoS for dcb(8) and lldpad, in the terms of IEEE 802.1Qaz. The host runs DCBX. */
#include <linux/rtnetlink.h>
#include <net/dcbnl.h>

#include "en/card_stats.h"
#include "en/en.h"

#define WHOLE 100 /* percent */
#define VENDOR_GROUP 7
#define KBPS_PER_100_MBPS 100000
#define KBPS_PER_GBPS 1000000
#define MAX_CABLE_METERS 1000

/* dcbnl has no room for a reason, and some versions of dcb(8) do not even show the error. */
static int refuse(struct net_device *netdev, const char *why)
{
	netdev_warn(netdev, "DCB setting refused: %s\n", why);
	return -EINVAL;
}

/* Copy the settings, if the port has that part of them. */
static int get_settings(struct net_device *netdev, enum mlx5_qos_part part,
			struct mlx5_qos_settings *qos)
{
	int err = mlx5_qos_check(mlx5e_dev(netdev), part);

	if (!err)
		*qos = mlx5e_dev(netdev)->qos.now;
	return err;
}

/* Until the user has chosen, the algorithms are what firmware's groups and shares suggest. */
static int get_ets(struct net_device *netdev, struct ieee_ets *ets)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);
	struct mlx5_qos_settings qos;
	int err = get_settings(netdev, MLX5_QOS_TCS, &qos);

	if (err)
		return err;
	ets->ets_cap = mlx5_qos_num_tcs(priv->dev);
	memcpy(ets->prio_tc, qos.tc_of, sizeof(qos.tc_of));
	for (u32 tc = 0; tc < ets->ets_cap; tc++) {
		const struct mlx5_tc *class = &qos.tcs[tc];

		if (qos.has_algorithms)
			ets->tc_tsa[tc] = class->algorithm;
		else if (class->percent < WHOLE)
			ets->tc_tsa[tc] = IEEE_8021QAZ_TSA_ETS;
		else if (class->group == VENDOR_GROUP)
			ets->tc_tsa[tc] = IEEE_8021QAZ_TSA_VENDOR;
		if (ets->tc_tsa[tc] == IEEE_8021QAZ_TSA_ETS && !class->takes_leftovers)
			ets->tc_tx_bw[tc] = class->percent;
	}
	return 0;
}

/*
 * From the lowest group up: the TCs of ETS that have no share and take what is left, those that
 * have one, and each strict TC by itself. The shares within a group add up to the whole.
 */
static bool arrange_tcs(const struct ieee_ets *ets, u32 num_tcs, struct mlx5_tc *tcs)
{
	u32 idle = 0, sum = 0, left = WHOLE, shared_group, strict_group;

	for (u32 tc = 0; tc < num_tcs; tc++) {
		idle += ets->tc_tsa[tc] == IEEE_8021QAZ_TSA_ETS && !ets->tc_tx_bw[tc];
		sum += ets->tc_tsa[tc] == IEEE_8021QAZ_TSA_ETS ? ets->tc_tx_bw[tc] : 0;
	}
	if ((sum || idle) && sum != WHOLE)
		return false;
	shared_group = !!idle;
	strict_group = shared_group + !!sum;

	for (u32 tc = 0; tc < num_tcs; tc++) {
		struct mlx5_tc *class = &tcs[tc];

		class->algorithm = ets->tc_tsa[tc];
		class->takes_leftovers = false;
		class->percent = WHOLE;
		if (class->algorithm == IEEE_8021QAZ_TSA_VENDOR) {
			class->group = VENDOR_GROUP;
		} else if (class->algorithm == IEEE_8021QAZ_TSA_STRICT) {
			class->group = strict_group++;
		} else if (class->algorithm != IEEE_8021QAZ_TSA_ETS) {
			return false;
		} else if (ets->tc_tx_bw[tc]) {
			class->group = shared_group;
			class->percent = ets->tc_tx_bw[tc];
		} else {
			class->group = 0;
			class->takes_leftovers = true;
			class->percent = left / idle--;
			left -= class->percent;
		}
	}
	return true;
}

static int set_ets(struct net_device *netdev, struct ieee_ets *ets)
{
	u32 num_tcs = mlx5_qos_num_tcs(mlx5e_dev(netdev));
	struct mlx5_qos_settings qos;
	int err = get_settings(netdev, MLX5_QOS_TCS, &qos);

	if (err)
		return err;
	for (u32 priority = 0; priority < MLX5_PRIORITIES; priority++) {
		if (ets->prio_tc[priority] >= num_tcs)
			return refuse(netdev, "the port has no such TC");
		qos.tc_of[priority] = ets->prio_tc[priority];
	}
	qos.has_algorithms = true;
	if (!arrange_tcs(ets, num_tcs, qos.tcs))
		return refuse(netdev, "a TC is strict, vendor or ets, and those of ets share 100%");
	return mlx5_qos_change(mlx5e_dev(netdev), MLX5_QOS_TCS, &qos);
}

static u64 unit_kbps(u8 units)
{
	if (units == MLX5_RATE_UNLIMITED)
		return 0;
	return units == MLX5_RATE_GBPS ? KBPS_PER_GBPS : KBPS_PER_100_MBPS;
}

static int get_maxrate(struct net_device *netdev, struct ieee_maxrate *maxrate)
{
	struct mlx5_qos_settings qos;
	int err = get_settings(netdev, MLX5_QOS_TCS, &qos);

	for (u32 tc = 0; !err && tc < MLX5_TCS; tc++)
		maxrate->tc_maxrate[tc] = qos.tcs[tc].rate * unit_kbps(qos.tcs[tc].rate_units);
	return err;
}

static int set_maxrate(struct net_device *netdev, struct ieee_maxrate *maxrate)
{
	struct mlx5_qos_settings qos;
	int err = get_settings(netdev, MLX5_QOS_TCS, &qos);

	if (err)
		return err;
	for (u32 tc = 0; tc < MLX5_TCS; tc++) {
		u64 kbps = maxrate->tc_maxrate[tc];
		u8 units = kbps > U8_MAX * KBPS_PER_100_MBPS ? MLX5_RATE_GBPS : MLX5_RATE_100_MBPS;

		if (kbps > U8_MAX * KBPS_PER_GBPS)
			return refuse(netdev, "a limit is at most 255 Gb/s");
		qos.tcs[tc].rate_units = kbps ? units : MLX5_RATE_UNLIMITED;
		qos.tcs[tc].rate = kbps ? max(kbps / unit_kbps(units), 1) : 0;
	}
	return mlx5_qos_change(mlx5e_dev(netdev), MLX5_QOS_TCS, &qos);
}

static int get_pfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	union mlx5e_counter_set answer;
	struct mlx5_qos_settings qos;
	int err = get_settings(netdev, MLX5_QOS_PAUSE, &qos);

	if (err)
		return err;
	pfc->pfc_cap = mlx5_qos_num_tcs(priv->dev);
	pfc->pfc_en = qos.pfc;
	pfc->delay = qos.cable_meters;
	if (qos.pfc)
		mlx5e_card_stats_update(priv, (unsigned long)qos.pfc << FROM_PRIORITY);
	for (u32 priority = 0; priority < MLX5_PRIORITIES; priority++) {
		mlx5e_card_stats_copy(priv, FROM_PRIORITY + priority, &answer);
		pfc->requests[priority] = mlx5e_counter64(&answer, PRIORITY(tx_pause));
		pfc->indications[priority] = mlx5e_counter64(&answer, PRIORITY(rx_pause));
	}
	return 0;
}

/* As under upstream's driver, the delay is the cable's length in meters, and 0 keeps that. */
static int set_pfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct mlx5_core_dev *dev = mlx5e_dev(netdev);
	struct mlx5_qos_settings qos;
	int err = get_settings(netdev, MLX5_QOS_PAUSE, &qos);
	bool changes;

	if (err || pfc->delay > MAX_CABLE_METERS)
		return err ?: refuse(netdev, "the delay is a length of at most 1000 meters");
	changes = qos.pfc != pfc->pfc_en;
	qos.pfc = pfc->pfc_en;
	qos.cable_meters = pfc->delay ?: qos.cable_meters;
	if (qos.pfc) {
		qos.rx_pause = false;
		qos.tx_pause = false;
	}
	err = mlx5_qos_change(dev, MLX5_QOS_PAUSE, &qos);
	if (!err && changes)
		err = mlx5_port_toggle(dev);
	return err;
}

static int get_dscp(struct net_device *netdev, const struct dcb_app *app,
		    struct mlx5_qos_settings *qos)
{
	if (app->selector != IEEE_8021QAZ_APP_SEL_DSCP || app->protocol >= MLX5_DSCPS ||
	    app->priority >= MLX5_PRIORITIES)
		return refuse(netdev, "an entry maps a DSCP to a priority");
	return get_settings(netdev, MLX5_QOS_DSCP, qos);
}

/* A DSCP has one priority, so a new entry replaces the old. */
static int set_app(struct net_device *netdev, struct dcb_app *app)
{
	struct mlx5_qos_settings qos;
	struct dcb_app old = *app;
	int err = get_dscp(netdev, app, &qos);

	if (err)
		return err;
	old.priority = qos.dscp_priority[app->protocol];
	qos.dscp_priority[app->protocol] = app->priority;
	qos.listed_dscps |= BIT_ULL(app->protocol);
	err = mlx5_qos_change(mlx5e_dev(netdev), MLX5_QOS_DSCP, &qos);
	if (err)
		return err;
	dcb_ieee_delapp(netdev, &old);
	return dcb_ieee_setapp(netdev, app);
}

static int del_app(struct net_device *netdev, struct dcb_app *app)
{
	struct mlx5_qos_settings qos;
	int err = get_dscp(netdev, app, &qos);

	if (err)
		return err;
	if (!(qos.listed_dscps & BIT_ULL(app->protocol)) ||
	    qos.dscp_priority[app->protocol] != app->priority)
		return -ENOENT;
	qos.dscp_priority[app->protocol] = 0;
	qos.listed_dscps &= ~BIT_ULL(app->protocol);
	err = mlx5_qos_change(mlx5e_dev(netdev), MLX5_QOS_DSCP, &qos);
	if (!err)
		dcb_ieee_delapp(netdev, app);
	return err;
}

static int get_buffer(struct net_device *netdev, struct dcbnl_buffer *buffer)
{
	struct mlx5_qos_settings qos;
	int err = get_settings(netdev, MLX5_QOS_BUFFERS, &qos);

	if (err)
		return err;
	memcpy(buffer->prio2buffer, qos.buffer_of, sizeof(qos.buffer_of));
	memcpy(buffer->buffer_size, qos.buffer_bytes, sizeof(qos.buffer_bytes));
	buffer->total_size = qos.total_bytes;
	return 0;
}

static int set_buffer(struct net_device *netdev, struct dcbnl_buffer *buffer)
{
	struct mlx5_qos_settings qos;
	int err = get_settings(netdev, MLX5_QOS_BUFFERS, &qos);
	u64 sum = 0;

	if (err)
		return err;
	for (u32 i = 0; i < MLX5_BUFFERS; i++) {
		qos.buffer_bytes[i] = round_down(buffer->buffer_size[i], MLX5_CELL_SIZE);
		sum += qos.buffer_bytes[i];
	}
	for (u32 priority = 0; priority < MLX5_PRIORITIES; priority++) {
		u8 index = buffer->prio2buffer[priority];

		if (index >= MLX5_BUFFERS || !qos.buffer_bytes[index])
			return refuse(netdev, "a priority needs a buffer that has a size");
		qos.buffer_of[priority] = index;
	}
	if (sum > qos.total_bytes)
		return refuse(netdev, "the buffers exceed their total size");
	return mlx5_qos_change(mlx5e_dev(netdev), MLX5_QOS_BUFFERS, &qos);
}

static u8 get_dcbx(struct net_device *netdev)
{
	return DCB_CAP_DCBX_HOST | DCB_CAP_DCBX_VER_IEEE;
}

/* Returns 1 for a mode that we lack. */
static u8 set_dcbx(struct net_device *netdev, u8 mode)
{
	return !(mode & DCB_CAP_DCBX_HOST) || mode & ~get_dcbx(netdev);
}

static const struct dcbnl_rtnl_ops dcb_ops = {
	.ieee_getets = get_ets,
	.ieee_setets = set_ets,
	.ieee_getmaxrate = get_maxrate,
	.ieee_setmaxrate = set_maxrate,
	.ieee_getpfc = get_pfc,
	.ieee_setpfc = set_pfc,
	.ieee_setapp = set_app,
	.ieee_delapp = del_app,
	.dcbnl_getbuffer = get_buffer,
	.dcbnl_setbuffer = set_buffer,
	.getdcbx = get_dcbx,
	.setdcbx = set_dcbx,
};

/* The kernel keeps the table of DSCPs by interface index, so this follows the registration. */
void mlx5e_dcb_register(struct mlx5e_priv *priv)
{
	const struct mlx5_qos *qos = &priv->dev->qos;

	if (!qos->present)
		return;
	rtnl_lock();
	priv->netdev->dcbnl_ops = &dcb_ops;
	for (u32 dscp = 0; dscp < MLX5_DSCPS; dscp++)
		if (qos->now.listed_dscps & BIT_ULL(dscp))
			dcb_ieee_setapp(priv->netdev,
					&(struct dcb_app){ IEEE_8021QAZ_APP_SEL_DSCP,
							   qos->now.dscp_priority[dscp], dscp });
	rtnl_unlock();
}
