/* SPDX-License-Identifier: GPL-2.0 */
/* A PCI function as the host sees it. */
#ifndef MLX5SIM_PCI_ENDPOINT_H
#define MLX5SIM_PCI_ENDPOINT_H

#include "../base/util.h"

struct function;
struct pci;
struct pci_ops;
struct sim;

/* The size of a function's BAR 0, or of an SF's slice of its PF's BAR 2. */
u32 bar_size(const struct function *fn);

void pci_init(struct pci *pci, struct sim *sim, struct function *fn, const struct pci_ops *ops);
void pci_destroy(struct pci *pci);
unsigned int pci_max_vfs(unsigned int cards, unsigned int ports);

/* Give the registers their values of power-on. */
void pci_reset_config(struct pci *pci);
bool pci_is_on_bus(const struct pci *pci);
bool pci_decodes_memory(const struct pci *pci);

/* What the host calls. A BAR that the function lacks has the size 0. */
void pci_reset(struct pci *pci);
u32 pci_config_read(struct pci *pci, u32 offset, u32 len);
void pci_config_write(struct pci *pci, u32 offset, u32 len, u32 value);
u32 pci_bar_size(const struct pci *pci, unsigned int bar);
u64 pci_bar_read(struct pci *pci, unsigned int bar, u64 offset, u32 len);
void pci_bar_write(struct pci *pci, unsigned int bar, u64 offset, u32 len, u64 value);

#endif
