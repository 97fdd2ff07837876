// SPDX-License-Identifier: GPL-2.0
/* The controls of virtual functions: sriov_numvfs, and "ip link set ... vf". */
#include <linux/etherdevice.h>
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
	return 0;
}
