// SPDX-License-Identifier: GPL-2.0
/* The controls of virtual functions: sriov_numvfs, and "ip link set ... vf". */
#include <linux/cleanup.h>
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/rtnetlink.h>

#include "card.h"
#include "eswitch/eswitch.h"

static int set_vfs(struct mlx5_core_dev *dev, int count)
{
	int err;

	devl_lock(priv_to_devlink(dev));
	err = mlx5_eswitch_set_vfs(dev->eswitch, count);
	devl_unlock(priv_to_devlink(dev));
	return err;
}

/* The PCI core allows only the changes from none and to none. */
int mlx5_sriov_configure(struct pci_dev *pdev, int count)
{
	struct mlx5_core_dev *dev = pci_get_drvdata(pdev);
	int err;

	if (!dev->eswitch || count > dev->eswitch->total_vfs)
		return -EOPNOTSUPP;
	if (!count) {
		if (pci_vfs_assigned(pdev))
			return -EBUSY;
		pci_disable_sriov(pdev);
		return set_vfs(dev, 0);
	}

	err = set_vfs(dev, count) ?: pci_enable_sriov(pdev, count);
	if (err)
		set_vfs(dev, 0);
	return err ?: count;
}

/* Whether any driver has one of the PF's VFs, here or for a guest */
bool mlx5_has_bound_vf(const struct mlx5_core_dev *dev)
{
	struct pci_dev *vf = NULL;

	while ((vf = pci_get_device(PCI_VENDOR_ID_MELLANOX, PCI_ANY_ID, vf)))
		if (vf->is_virtfn && pci_physfn(vf) == dev->info.pdev && READ_ONCE(vf->dev.driver))
			break;
	pci_dev_put(vf);
	return vf;
}

static struct mlx5_vport *find_vf(struct mlx5_core_dev *dev, int vf)
{
	ASSERT_RTNL();
	if (!dev->eswitch)
		return ERR_PTR(-EOPNOTSUPP);
	if (!netif_device_present(dev->netdev))
		return ERR_PTR(-ENODEV);
	if (vf < 0 || vf >= READ_ONCE(dev->eswitch->num_vfs))
		return ERR_PTR(-EINVAL);
	return &dev->eswitch->vports[vf + 1];
}

int mlx5_vf_set_mac(struct mlx5_core_dev *dev, int vf, const u8 *mac)
{
	struct mlx5_vport *vport = find_vf(dev, vf);

	if (IS_ERR(vport))
		return PTR_ERR(vport);
	return is_multicast_ether_addr(mac) ? -EINVAL : mlx5_function_set_mac(vport, mac);
}

/* In switchdev mode, the representor's state takes the place of this. */
int mlx5_vf_set_link_state(struct mlx5_core_dev *dev, int vf, int state)
{
	struct mlx5_vport *vport = find_vf(dev, vf);

	if (IS_ERR(vport))
		return PTR_ERR(vport);
	if (READ_ONCE(dev->eswitch->switchdev))
		return -EOPNOTSUPP;
	if (state < 0 || state > IFLA_VF_LINK_STATE_DISABLE)
		return -EINVAL;
	vport->link_state = state;
	mlx5_card_link_changed(dev);
	return 0;
}

int mlx5_vf_get_config(struct mlx5_core_dev *dev, int vf, struct ifla_vf_info *info)
{
	const struct mlx5_vport *vport = find_vf(dev, vf);

	if (IS_ERR(vport))
		return PTR_ERR(vport);
	info->vf = vf;
	info->linkstate = vport->link_state;
	mlx5_function_get_mac(vport, info->mac);
	info->vlan = READ_ONCE(vport->settings.vlan);
	info->qos = READ_ONCE(vport->settings.qos);
	info->vlan_proto = htons(ETH_P_8021Q);
	info->spoofchk = READ_ONCE(vport->settings.spoofchk);
	info->trusted = READ_ONCE(vport->settings.trusted);
	info->min_tx_rate = READ_ONCE(vport->settings.min_mbps);
	info->max_tx_rate = READ_ONCE(vport->settings.max_mbps);
	return 0;
}

int mlx5_vf_get_stats(struct mlx5_core_dev *dev, int vf, struct ifla_vf_stats *stats)
{
	struct mlx5_vport *vport = find_vf(dev, vf);

	if (IS_ERR(vport))
		return PTR_ERR(vport);
	mlx5_vf_stats_read(vport, stats);
	return 0;
}

static int write_settings(struct mlx5_vport *vport, const struct mlx5_vf_settings *settings)
{
	int err = mlx5_vf_write_acls(vport, settings);

	return mlx5_vf_write_rate(vport, settings) ?: err;
}

/* Give firmware the settings of a function that has just been enabled, and has no link yet. */
int mlx5_vf_settings_apply(struct mlx5_vport *vport)
{
	guard(mutex)(&vport->eswitch->settings_lock);
	vport->takes_settings = true;
	return write_settings(vport, &vport->settings);
}

/* The function keeps them for when it is enabled again. */
void mlx5_vf_settings_withdraw(struct mlx5_vport *vport)
{
	guard(mutex)(&vport->eswitch->settings_lock);
	vport->takes_settings = false;
	write_settings(vport, &(struct mlx5_vf_settings){});
}

void mlx5_vf_settings_clear(struct mlx5_vport *vport, bool keep_rates)
{
	struct mlx5_vf_settings *settings = &vport->settings;

	guard(mutex)(&vport->eswitch->settings_lock);
	*settings = (struct mlx5_vf_settings){ .min_mbps = keep_rates ? settings->min_mbps : 0,
					       .max_mbps = keep_rates ? settings->max_mbps : 0 };
	if (vport->takes_settings)
		write_settings(vport, settings);
}

/* If this succeeds, commit_change() must follow. */
static struct mlx5_vport *begin_change(struct mlx5_core_dev *dev, int vf,
				       struct mlx5_vf_settings *settings)
{
	struct mlx5_vport *vport = find_vf(dev, vf);

	if (!IS_ERR(vport)) {
		mutex_lock(&dev->eswitch->settings_lock);
		*settings = vport->settings;
	}
	return vport;
}

static int change_settings(struct mlx5_vport *vport, const struct mlx5_vf_settings *settings)
{
	int err;

	if (!vport->takes_settings)
		return -ENODEV;
	/* There, all of a VF's frames meet its representor, and a bridge or tc has the say. */
	if (READ_ONCE(vport->eswitch->switchdev) &&
	    (settings->vlan || settings->qos || settings->spoofchk || settings->trusted))
		return -EOPNOTSUPP;
	err = write_settings(vport, settings);
	if (err)
		write_settings(vport, &vport->settings);
	else
		vport->settings = *settings;
	return err;
}

static int commit_change(struct mlx5_vport *vport, const struct mlx5_vf_settings *settings)
{
	int err = change_settings(vport, settings);

	mutex_unlock(&vport->eswitch->settings_lock);
	mlx5_card_link_changed(vport->eswitch->dev);
	return err;
}

int mlx5_vf_set_vlan(struct mlx5_core_dev *dev, int vf, u16 vlan, u8 qos, __be16 protocol)
{
	struct mlx5_vf_settings settings;
	struct mlx5_vport *vport;

	if (vlan >= VLAN_N_VID || qos > VLAN_PRIO_MASK >> VLAN_PRIO_SHIFT)
		return -EINVAL;
	if (protocol != htons(ETH_P_8021Q))
		return -EPROTONOSUPPORT;
	if ((vlan || qos) && dev->eswitch && !dev->eswitch->can_set_vlan)
		return -EOPNOTSUPP;
	vport = begin_change(dev, vf, &settings);
	if (IS_ERR(vport))
		return PTR_ERR(vport);
	settings.vlan = vlan;
	settings.qos = qos;
	return commit_change(vport, &settings);
}

int mlx5_vf_set_spoofchk(struct mlx5_core_dev *dev, int vf, bool on)
{
	struct mlx5_vf_settings settings;
	struct mlx5_vport *vport = begin_change(dev, vf, &settings);

	if (IS_ERR(vport))
		return PTR_ERR(vport);
	settings.spoofchk = on;
	return commit_change(vport, &settings);
}

int mlx5_vf_set_trust(struct mlx5_core_dev *dev, int vf, bool on)
{
	struct mlx5_vf_settings settings;
	struct mlx5_vport *vport = begin_change(dev, vf, &settings);

	if (IS_ERR(vport))
		return PTR_ERR(vport);
	settings.trusted = on;
	return commit_change(vport, &settings);
}

int mlx5_vf_set_rate(struct mlx5_core_dev *dev, int vf, int min_mbps, int max_mbps)
{
	struct mlx5_vf_settings settings;
	struct mlx5_vport *vport;

	if (min_mbps < 0 || max_mbps < 0 || (max_mbps && min_mbps > max_mbps))
		return -EINVAL;
	if ((min_mbps && !mlx5_qos_cap(&dev->info, esw_bw_share)) ||
	    (max_mbps && !mlx5_qos_cap(&dev->info, esw_rate_limit)))
		return -EOPNOTSUPP;
	vport = begin_change(dev, vf, &settings);
	if (IS_ERR(vport))
		return PTR_ERR(vport);
	settings.min_mbps = min_mbps;
	settings.max_mbps = max_mbps;
	return commit_change(vport, &settings);
}
