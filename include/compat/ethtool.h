/* SPDX-License-Identifier: GPL-2.0 */
/* Requests that later kernels put to operations of their own, and not to {get,set}_rxnfc() */
#ifndef _COMPAT_ETHTOOL_H
#define _COMPAT_ETHTOOL_H

#include <compat/probed.h>
#include <linux/ethtool.h>
#include <linux/netdevice.h>

#ifdef HAVE_ETHTOOL_GET_RX_RING_COUNT
static inline u32 compat_get_rx_ring_count(struct net_device *netdev)
{
	struct ethtool_rxnfc query = { .cmd = ETHTOOL_GRXRINGS };

	return netdev->ethtool_ops->get_rxnfc(netdev, &query, NULL) ? 0 : query.data;
}

#define __COMPAT_RX_RING_COUNT .get_rx_ring_count = compat_get_rx_ring_count,
#else
#define __COMPAT_RX_RING_COUNT
#endif

#ifdef HAVE_ETHTOOL_GET_RXFH_FIELDS
static inline int compat_get_rxfh_fields(struct net_device *netdev,
					 struct ethtool_rxfh_fields *fields)
{
	struct ethtool_rxnfc query = { .cmd = ETHTOOL_GRXFH, .flow_type = fields->flow_type };
	int err = netdev->ethtool_ops->get_rxnfc(netdev, &query, NULL);

	fields->data = query.data;
	return err;
}

static inline int compat_set_rxfh_fields(struct net_device *netdev,
					 const struct ethtool_rxfh_fields *fields,
					 struct netlink_ext_ack *extack)
{
	struct ethtool_rxnfc change = { .cmd = ETHTOOL_SRXFH,
					.flow_type = fields->flow_type,
					.data = fields->data };

	return netdev->ethtool_ops->set_rxnfc(netdev, &change);
}

#define __COMPAT_RXFH_FIELDS \
	.get_rxfh_fields = compat_get_rxfh_fields, .set_rxfh_fields = compat_set_rxfh_fields,
#else
#define __COMPAT_RXFH_FIELDS
#endif

/* Last in the initializer of an ethtool_ops: set the two operations, and lead those to them. */
#define COMPAT_RXNFC(get, set) \
	.get_rxnfc = (get), .set_rxnfc = (set), __COMPAT_RX_RING_COUNT __COMPAT_RXFH_FIELDS

#endif
