// SPDX-License-Identifier: GPL-2.0
/*
 * Restarting firmware that has crashed. That stops every function of the card, so only one PF
 * may do it, and the PFs may be on different hosts. They agree through a semaphore on the card,
 * which they reach by a gateway in PCI's vendor-specific capability (VSC).
 */
#include <linux/iopoll.h>

#include "dev.h"
#include "fw/iseg.h"
#include "fw/sw_reset.h"

enum {
	VSC_CONTROL = 0x4,
	VSC_TICKET = 0x8, /* each read gives another number */
	VSC_OWNER = 0xc, /* the ticket of whoever uses the gateway, or 0 */
	VSC_ADDRESS = 0x10,
	VSC_DATA = 0x14,
};

#define CONTROL_SPACE GENMASK(15, 0)
#define CONTROL_STATUS GENMASK(31, 29) /* not 0 if the space exists */
#define ADDRESS_FLAG BIT(31) /* set to write, clear to read; the card flips it when it is done */

#define SPACE_SEMAPHORES 0xa
#define SEMAPHORE_SW_RESET 0x20

#define SW_RESET_SUPPORTED BIT(30) /* in MLX5_REG_INITIALIZING */

#define GATEWAY_POLL_US 1000
#define GATEWAY_TIMEOUT_US (2 * USEC_PER_SEC)

struct gateway {
	struct pci_dev *pdev;
	u8 capability;
};

static u32 vsc_read(const struct gateway *vsc, u32 offset)
{
	u32 value;

	pci_read_config_dword(vsc->pdev, vsc->capability + offset, &value);
	return value;
}

static void vsc_write(const struct gateway *vsc, u32 offset, u32 value)
{
	pci_write_config_dword(vsc->pdev, vsc->capability + offset, value);
}

static bool try_claim_gateway(const struct gateway *vsc)
{
	u32 ticket;

	if (vsc_read(vsc, VSC_OWNER))
		return false;
	ticket = vsc_read(vsc, VSC_TICKET);
	vsc_write(vsc, VSC_OWNER, ticket);
	return vsc_read(vsc, VSC_OWNER) == ticket;
}

/* Move a word between VSC_DATA and the semaphore. @flag is ADDRESS_FLAG or 0. */
static int transfer(const struct gateway *vsc, u32 flag)
{
	u32 address;

	vsc_write(vsc, VSC_ADDRESS, SEMAPHORE_SW_RESET | flag);
	return read_poll_timeout(vsc_read, address, (address & ADDRESS_FLAG) != flag,
				 GATEWAY_POLL_US, GATEWAY_TIMEOUT_US, false, vsc, VSC_ADDRESS);
}

/* The semaphore takes a ticket only while it is free, and 0 frees it. */
static int write_semaphore(const struct gateway *vsc, bool take)
{
	u32 ticket = take ? vsc_read(vsc, VSC_TICKET) : 0;
	int err;

	vsc_write(vsc, VSC_CONTROL,
		  (vsc_read(vsc, VSC_CONTROL) & ~CONTROL_SPACE) | SPACE_SEMAPHORES);
	if (!(vsc_read(vsc, VSC_CONTROL) & CONTROL_STATUS))
		return -EOPNOTSUPP;
	vsc_write(vsc, VSC_DATA, ticket);
	err = transfer(vsc, ADDRESS_FLAG) ?: transfer(vsc, 0);
	return err ?: vsc_read(vsc, VSC_DATA) == ticket ? 0 : -EBUSY;
}

/* Returns -EBUSY if another PF has it. */
static int set_semaphore(struct pci_dev *pdev, bool take)
{
	const struct gateway vsc = { pdev, pci_find_capability(pdev, PCI_CAP_ID_VNDR) };
	bool claimed;
	int err;

	if (!vsc.capability)
		return -EOPNOTSUPP;
	/* Firmware tools use the gateway too, through sysfs. */
	pci_cfg_access_lock(pdev);
	err = read_poll_timeout(try_claim_gateway, claimed, claimed, GATEWAY_POLL_US,
				GATEWAY_TIMEOUT_US, false, &vsc);
	if (!err) {
		err = write_semaphore(&vsc, take);
		vsc_write(&vsc, VSC_OWNER, 0);
	}
	pci_cfg_access_unlock(pdev);
	return err;
}

/* Returns 0 if firmware has not crashed, or runs again; -EBUSY while that is up to another. */
int mlx5_reset_crashed_firmware(struct mlx5_core_dev *dev)
{
	int lock_err, err = 0;

	if (!mlx5_needs_firmware_reset(dev))
		return 0;
	if (dev->kind != MLX5_PF)
		return -EBUSY;
	if (!(ioread32be(dev->regs + MLX5_REG_INITIALIZING) & SW_RESET_SUPPORTED))
		return 0;

	/* If the gateway has failed too, two resets are better than none. */
	lock_err = set_semaphore(dev->info.pdev, true);
	if (lock_err == -EBUSY)
		return lock_err;
	/* Another PF may have finished just now. */
	if (mlx5_needs_firmware_reset(dev)) {
		dev_info(dev->device, "restarting the card's firmware\n");
		err = mlx5_interface_stop(dev, MLX5_INITIAL_SEG_NIC_INTERFACE_SW_RESET);
	}
	if (!lock_err)
		set_semaphore(dev->info.pdev, false);
	return err;
}
