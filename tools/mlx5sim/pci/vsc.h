/* SPDX-License-Identifier: GPL-2.0 */
/* The vendor-specific capability (VSC): a gateway to the card that works without firmware. */
#ifndef MLX5SIM_PCI_VSC_H
#define MLX5SIM_PCI_VSC_H

#include "../base/util.h"

struct pci;

void vsc_define(struct pci *pci);

/* Call these after each access to configuration space. */
void vsc_was_read(struct pci *pci, u32 offset);
void vsc_was_written(struct pci *pci, u32 offset);

#endif
