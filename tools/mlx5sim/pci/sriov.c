// SPDX-License-Identifier: GPL-2.0
/*
 * A PF's SR-IOV capability, which puts its VFs on the bus. Whether one may then
 * start is up to the PF's driver and firmware; see fw/child.c.
 */
#include "../core/function.h"
#include "../core/host.h"
#include "../core/sim.h"
#include "config.h"
#include "pci.h"
#include "sriov.h"

#define CONTROL (CAP_SRIOV + PCI_SRIOV_CTRL)
#define NUM_VFS (CAP_SRIOV + PCI_SRIOV_NUM_VF)
#define VF_BAR (CAP_SRIOV + PCI_SRIOV_BAR)

/* 4 KiB, 8 KiB, 64 KiB, 256 KiB and 1 MiB: none is larger than a VF's BAR. */
#define PAGE_SIZES 0x153

/* Without VFs there is no capability, as when a card's firmware has SR-IOV switched off. */
void sriov_define(struct function *pf)
{
	const struct function *first = function_by_id(pf, 1);
	u16 total = pf->sim->num_vfs;
	const struct config_register registers[] = {
		{ CONTROL, 2, 0, PCI_SRIOV_CTRL_VFE | PCI_SRIOV_CTRL_MSE },
		{ CAP_SRIOV + PCI_SRIOV_INITIAL_VF, 2, total },
		{ CAP_SRIOV + PCI_SRIOV_TOTAL_VF, 2, total },
		{ NUM_VFS, 2, 0, UINT16_MAX },
		{ CAP_SRIOV + PCI_SRIOV_FUNC_LINK, 1, pf->index },
		{ CAP_SRIOV + PCI_SRIOV_VF_OFFSET, 2,
		  first ? first->pci->devfn - pf->pci->devfn : 0 },
		{ CAP_SRIOV + PCI_SRIOV_VF_STRIDE, 2, 1 },
		{ CAP_SRIOV + PCI_SRIOV_VF_DID, 2, pf->sim->profile->vf_device_id },
		{ CAP_SRIOV + PCI_SRIOV_SUP_PGSIZE, 4, PAGE_SIZES },
		{ CAP_SRIOV + PCI_SRIOV_SYS_PGSIZE, 4, 1, PAGE_SIZES },
	};

	if (!first)
		return;
	config_add_extended(pf->pci, CAP_SRIOV, PCI_EXT_CAP_ID_SRIOV, 1);
	config_define_all(pf->pci, registers, ARRAY_SIZE(registers));
	config_define_bar(pf->pci, VF_BAR, VF_BAR_SIZE);
}

static bool is_enabled(const struct function *pf)
{
	return config_get(pf->pci, CONTROL, 2) & PCI_SRIOV_CTRL_VFE;
}

bool sriov_vf_exists(const struct function *vf)
{
	return is_enabled(vf->pf) && vf->id <= config_get(vf->pf->pci, NUM_VFS, 2);
}

bool sriov_decodes_memory(const struct function *pf)
{
	return config_get(pf->pci, CONTROL, 2) & PCI_SRIOV_CTRL_MSE;
}

u64 sriov_vf_address(const struct function *vf)
{
	const struct pci *pci = vf->pf->pci;
	u64 first = (u64)config_get(pci, VF_BAR + 4, 4) << 32 | config_get(pci, VF_BAR, 4);

	return (first & PCI_BASE_ADDRESS_MEM_MASK) + (vf->id - 1) * VF_BAR_SIZE;
}

/* A VF that has left the bus keeps nothing. What its PF has set for it stays. */
void sriov_remove_vfs(struct function *pf)
{
	for_each_child(fn, pf)
		if (fn->kind == VF)
			fn->pci->ops->reset(fn);
}

void sriov_write(struct function *pf, u32 offset, u32 len, u32 value)
{
	struct host *host = pf->sim->host;
	bool was_enabled = is_enabled(pf);

	if (was_enabled && offset - NUM_VFS < sizeof(u16))
		return;
	config_write(pf->pci, offset, len, value);

	if (was_enabled && !is_enabled(pf))
		sriov_remove_vfs(pf);
	/* An address is whole once its upper half is written. The host then has time to act. */
	if (host->place_vfs && (offset == VF_BAR + 4 || (!was_enabled && is_enabled(pf))))
		host->place_vfs(host, pf);
}
