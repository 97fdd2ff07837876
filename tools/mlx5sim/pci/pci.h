/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The model's PCI functions. All are on the root bus, as integrated endpoints:
 * the PFs and VFs of the cards, and an event collector that takes their errors.
 */
#ifndef MLX5SIM_PCI_PCI_H
#define MLX5SIM_PCI_PCI_H

#include <linux/pci_regs.h>

#include "../base/util.h"

struct dma_space;
struct function;
struct sim;

/* Slots 4 to 30 are ours. Each card's PFs have one, and the VFs fill those after them. */
#define FIRST_PCI_SLOT 4
#define PCI_SLOTS 27
#define FUNCTIONS_PER_SLOT 8
#define COLLECTOR_DEVFN 0xff
#define PCI_DEVFNS 256

#define PF_BAR_LOG_MIB 4
#define PF_BAR_SIZE (BIT(PF_BAR_LOG_MIB) << 20)
#define VF_BAR_SIZE BIT(20)

/* A PF's UARs end where its device memory starts. The doorbells of virtio queues (VARs) follow. */
#define MEMIC_OFFSET (PF_BAR_SIZE - BIT(20))
#define MEMIC_SIZE BIT(17)
#define VARS_OFFSET (MEMIC_OFFSET + MEMIC_SIZE)
#define LOG_VARS 4

/* A PF's BAR 2 has a slice for each SF, which is laid out as BAR 0 is. */
#define SF_BAR 2
#define SF_LOG_PAGES 7
#define SF_BAR_SIZE (BIT(SF_LOG_PAGES) << 12)

#define BAR_TYPE (PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH)

#define MSIX_VECTORS 64
#define MSIX_TABLE_OFFSET 0x2000
#define MSIX_PBA_OFFSET 0x3000

/* Where the capabilities are in configuration space */
#define CAP_EXPRESS 0x60
#define CAP_MSIX 0x9c
#define CAP_VSC 0xc0
#define CAP_AER 0x100
#define CAP_ACS 0x150
#define CAP_RCEC 0x160
#define CAP_SRIOV 0x180

struct config_space {
	u8 bytes[PCI_CFG_SPACE_EXP_SIZE];
	u8 writable[PCI_CFG_SPACE_EXP_SIZE];
	u8 clearable[PCI_CFG_SPACE_EXP_SIZE];
};

/* The card behind a PCI function. BAR values are as the little-endian CPU sees them. */
struct pci_ops {
	void (*reset)(struct function *fn);
	u64 (*bar_read)(struct function *fn, u64 offset, u32 len);
	void (*bar_write)(struct function *fn, u64 offset, u32 len, u64 value);
};

struct pci {
	const struct pci_ops *ops;
	struct sim *sim;
	struct function *fn; /* NULL for the event collector */
	u8 devfn;
	struct dma_space *dma;
	struct config_space config;
};

static inline bool pci_is_master(const struct pci *pci)
{
	return pci->config.bytes[PCI_COMMAND] & PCI_COMMAND_MASTER;
}

#endif
