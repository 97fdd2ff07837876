/* SPDX-License-Identifier: GPL-2.0 */
/* A function's configuration space and MSI-X table. */
#ifndef MLX5SIM_PCI_H
#define MLX5SIM_PCI_H

#include <linux/pci_regs.h>

#include "util.h"

#define PF_BAR_LOG_MIB 4
#define PF_BAR_SIZE (BIT(PF_BAR_LOG_MIB) << 20)
#define VF_BAR_SIZE BIT(20)

/* A PF's BAR 2 has a slice for each SF, which is laid out as BAR 0 is. */
#define SF_BAR 2
#define SF_LOG_PAGES 7
#define SF_BAR_SIZE (BIT(SF_LOG_PAGES) << 12)

#define MSIX_VECTORS 64
#define MSIX_TABLE_OFFSET 0x2000
#define MSIX_PBA_OFFSET 0x3000

struct function;

struct pci {
	u8 config[PCI_CFG_SPACE_SIZE];
	u8 writable[PCI_CFG_SPACE_SIZE];
	u32 msix[MSIX_VECTORS][PCI_MSIX_ENTRY_SIZE / sizeof(u32)];
	u64 msix_pending;
};

void pci_reset(struct function *fn);
bool pci_is_master(const struct pci *pci);
bool pci_decodes_memory(const struct pci *pci);
u64 pci_bar_address(const struct pci *pci, unsigned int bar);

u32 pci_config_read(struct function *fn, u32 offset, u32 len);
void pci_config_write(struct function *fn, u32 offset, u32 len, u32 value);

/* @offset is a multiple of 4 within the BAR's two MSI-X pages. */
u32 msix_read(const struct pci *pci, u32 offset);
void msix_write(struct function *fn, u32 offset, u32 value);
void msix_raise(struct function *fn, unsigned int vector);

#endif
