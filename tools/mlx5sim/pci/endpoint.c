// SPDX-License-Identifier: GPL-2.0
/* A PCI function: its place on the bus, its registers, and the host's accesses to it. */
#include <string.h>
#include <sys/param.h>

#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "aer.h"
#include "config.h"
#include "dma_space.h"
#include "endpoint.h"
#include "held_view.h"
#include "pci.h"
#include "sriov.h"
#include "vsc.h"

#define VENDOR_MELLANOX 0x15b3
#define CLASS_ETHERNET 0x0200

/* QEMU's vendor id. Linux knows an event collector by its class, so it needs no device id. */
#define VENDOR_RED_HAT 0x1b36
#define CLASS_EVENT_COLLECTOR 0x0807
#define COLLECTOR_BAR_SIZE 0x4000

#define MULTI_FUNCTION 0x80
#define EXPRESS_FLAGS(type) (2 | (type) << 4)
#define DETECTED_ERRORS \
	(PCI_EXP_DEVSTA_CED | PCI_EXP_DEVSTA_NFED | PCI_EXP_DEVSTA_FED | PCI_EXP_DEVSTA_URD)

/*
 * A real VF has no memory bit in its command register. These do, since QEMU maps
 * a BAR only while the guest's last write to that register had the bit.
 */
static const struct config_register common_registers[] = {
	{ PCI_COMMAND, 2, 0,
	  PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_SERR | PCI_COMMAND_INTX_DISABLE },
	{ PCI_STATUS, 2, PCI_STATUS_CAP_LIST },
	{ PCI_CACHE_LINE_SIZE, 1, 0, 0xff },
	{ PCI_HEADER_TYPE, 1, MULTI_FUNCTION },
	{ PCI_CAPABILITY_LIST, 1, CAP_EXPRESS },
	{ CAP_EXPRESS, 2, PCI_CAP_ID_EXP | CAP_MSIX << 8 },
	{ CAP_EXPRESS + PCI_EXP_DEVCAP, 4, PCI_EXP_DEVCAP_FLR | PCI_EXP_DEVCAP_RBER },
	{ CAP_EXPRESS + PCI_EXP_DEVCTL, 2, PCI_EXP_DEVCTL_RELAX_EN, PCI_EXP_DEVCTL_BCR_FLR - 1 },
	{ CAP_EXPRESS + PCI_EXP_DEVSTA, 2, .clearable = DETECTED_ERRORS },
	{ CAP_MSIX, 1, PCI_CAP_ID_MSIX },
	{ CAP_MSIX + PCI_MSIX_FLAGS, 2, MSIX_VECTORS - 1,
	  PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL },
	{ CAP_MSIX + PCI_MSIX_TABLE, 4, MSIX_TABLE_OFFSET },
	{ CAP_MSIX + PCI_MSIX_PBA, 4, MSIX_PBA_OFFSET },
};

static const struct config_register card_registers[] = {
	{ PCI_VENDOR_ID, 2, VENDOR_MELLANOX },
	{ PCI_CLASS_DEVICE, 2, CLASS_ETHERNET },
	{ PCI_SUBSYSTEM_VENDOR_ID, 2, VENDOR_MELLANOX },
	{ PCI_SUBSYSTEM_ID, 2, 0x0016 },
	{ CAP_EXPRESS + PCI_EXP_FLAGS, 2, EXPRESS_FLAGS(PCI_EXP_TYPE_RC_END) },
};

static const struct config_register collector_registers[] = {
	{ PCI_VENDOR_ID, 2, VENDOR_RED_HAT },
	{ PCI_CLASS_DEVICE, 2, CLASS_EVENT_COLLECTOR },
	{ CAP_EXPRESS + PCI_EXP_FLAGS, 2, EXPRESS_FLAGS(PCI_EXP_TYPE_RC_EC) },
};

unsigned int pci_max_vfs(unsigned int cards, unsigned int ports)
{
	return MIN((PCI_SLOTS - cards) * FUNCTIONS_PER_SLOT / (MAX(cards, 1) * ports), MAX_VFS);
}

static u8 devfn_of(const struct function *fn)
{
	const struct sim *sim = fn->sim;

	if (fn->kind == PF)
		return (FIRST_PCI_SLOT + fn->card->index) * FUNCTIONS_PER_SLOT + fn->index;
	return (FIRST_PCI_SLOT + sim->num_cards) * FUNCTIONS_PER_SLOT +
	       pf_number(fn) * sim->num_vfs + fn->id - 1;
}

void pci_init(struct pci *pci, struct sim *sim, struct function *fn, const struct pci_ops *ops)
{
	pci->ops = ops;
	pci->sim = sim;
	pci->fn = fn;
	pci->devfn = fn ? devfn_of(fn) : COLLECTOR_DEVFN;
	pci->dma = dma_space_create();
	pci_reset_config(pci);
}

void pci_destroy(struct pci *pci)
{
	dma_space_destroy(pci->dma);
}

void pci_reset_config(struct pci *pci)
{
	memset(&pci->config, 0, sizeof(pci->config));
	config_define_all(pci, common_registers, ARRAY_SIZE(common_registers));
	for (unsigned int bar = 0; bar < PCI_STD_NUM_BARS; bar++)
		if (pci_bar_size(pci, bar))
			config_define_bar(pci, PCI_BASE_ADDRESS_0 + 4 * bar,
					  pci_bar_size(pci, bar));
	aer_define(pci);
	if (!pci->fn) {
		config_define_all(pci, collector_registers, ARRAY_SIZE(collector_registers));
		return;
	}

	config_define_all(pci, card_registers, ARRAY_SIZE(card_registers));
	config_set(pci, PCI_DEVICE_ID, 2, pci->sim->profile->device_id);
	vsc_define(pci);
	/* ACS with no control says that no function reaches another past the IOMMU. */
	config_add_extended(pci, CAP_ACS, PCI_EXT_CAP_ID_ACS, 1);
	/* A VF's ids are in its PF's SR-IOV capability, and a scan of the bus finds nothing. */
	if (pci->fn->kind == VF)
		config_set(pci, PCI_VENDOR_ID, 4, UINT32_MAX);
	else
		sriov_define(pci->fn);
}

void pci_reset(struct pci *pci)
{
	if (pci->fn)
		pci->ops->reset(pci->fn);
	else
		pci_reset_config(pci);
}

static bool is_vf(const struct pci *pci)
{
	return pci->fn && pci->fn->kind == VF;
}

bool pci_is_on_bus(const struct pci *pci)
{
	if (!pci->fn)
		return true;
	if (pci->fn->card->dead)
		return false;
	return !is_vf(pci) || sriov_vf_exists(pci->fn);
}

bool pci_decodes_memory(const struct pci *pci)
{
	return pci->config.bytes[PCI_COMMAND] & PCI_COMMAND_MEMORY &&
	       (!is_vf(pci) || sriov_decodes_memory(pci->fn->pf));
}

static bool config_access_ok(const struct pci *pci, u32 offset, u32 len)
{
	return pci_is_on_bus(pci) && offset < PCI_CFG_SPACE_EXP_SIZE &&
	       len <= sizeof(u32) - offset % sizeof(u32);
}

u32 pci_config_read(struct pci *pci, u32 offset, u32 len)
{
	u32 value;

	if (!config_access_ok(pci, offset, len))
		return UINT32_MAX;
	value = config_get(pci, offset, len);
	if (pci->fn)
		vsc_was_read(pci, offset);
	return value;
}

static bool starts_flr(u32 offset, u32 len, u32 value)
{
	u32 byte = CAP_EXPRESS + PCI_EXP_DEVCTL + 1 - offset;

	return byte < len && value >> 8 * byte & PCI_EXP_DEVCTL_BCR_FLR >> 8;
}

void pci_config_write(struct pci *pci, u32 offset, u32 len, u32 value)
{
	if (!config_access_ok(pci, offset, len))
		return;
	views_copy_all(); /* it may end bus mastering */
	if (starts_flr(offset, len, value))
		pci_reset(pci);
	else if (offset - CAP_SRIOV < PCI_EXT_CAP_SRIOV_SIZEOF && pci->fn && !is_vf(pci))
		sriov_write(pci->fn, offset, len, value);
	else
		config_write(pci, offset, len, value);
	if (pci->fn)
		vsc_was_written(pci, offset);
}

u32 bar_size(const struct function *fn)
{
	static const u32 sizes[] = { [PF] = PF_BAR_SIZE, [VF] = VF_BAR_SIZE, [SF] = SF_BAR_SIZE };

	return sizes[fn->kind];
}

u32 pci_bar_size(const struct pci *pci, unsigned int bar)
{
	if (!bar)
		return pci->fn ? bar_size(pci->fn) : COLLECTOR_BAR_SIZE;
	if (bar == SF_BAR && pci->fn && !is_vf(pci) && sim_has(pci->sim, HAS_SFS))
		return MAX_SFS * SF_BAR_SIZE;
	return 0;
}

/* The function or SF that owns that offset, or NULL. @offset becomes relative to its slice. */
static struct function *bar_owner(const struct pci *pci, unsigned int bar, u64 *offset)
{
	u64 slice = *offset / SF_BAR_SIZE;

	if (*offset >= pci_bar_size(pci, bar))
		return NULL;
	if (bar != SF_BAR)
		return pci->fn;
	*offset %= SF_BAR_SIZE;
	return function_by_id(pci->fn, FIRST_SF_ID + slice);
}

u64 pci_bar_read(struct pci *pci, unsigned int bar, u64 offset, u32 len)
{
	struct function *fn = bar_owner(pci, bar, &offset);

	return fn ? pci->ops->bar_read(fn, offset, len) : UINT64_MAX;
}

void pci_bar_write(struct pci *pci, unsigned int bar, u64 offset, u32 len, u64 value)
{
	struct function *fn = bar_owner(pci, bar, &offset);

	if (fn)
		pci->ops->bar_write(fn, offset, len, value);
}
