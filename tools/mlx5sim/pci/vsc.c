// SPDX-License-Identifier: GPL-2.0
/* Of the address spaces behind the gateway, there is only that of the card's semaphores. */
#include "../core/card.h"
#include "../core/function.h"
#include "config.h"
#include "pci.h"
#include "vsc.h"

#define VSC_CONTROL (CAP_VSC + 0x4)
#define VSC_COUNTER (CAP_VSC + 0x8)
#define VSC_SEMAPHORE (CAP_VSC + 0xc)
#define VSC_ADDRESS (CAP_VSC + 0x10)
#define VSC_DATA (CAP_VSC + 0x14)
#define VSC_SIZE 0x18

#define CONTROL_SPACE_EXISTS BIT(29)
#define ADDRESS_FLAG BIT(31) /* set for a write; the card flips it when it is done */

#define SPACE_SEMAPHORES 0xa
#define SEMAPHORE_SW_RESET 0x20

static const struct config_register registers[] = {
	{ CAP_MSIX + PCI_CAP_LIST_NEXT, 1, CAP_VSC },
	{ CAP_VSC, 4, PCI_CAP_ID_VNDR | VSC_SIZE << 16 },
	{ VSC_CONTROL, 4, 0, UINT16_MAX },
	{ VSC_COUNTER, 4, 1 },
	{ VSC_SEMAPHORE, 4, 0, UINT32_MAX },
	{ VSC_ADDRESS, 4, 0, UINT32_MAX },
	{ VSC_DATA, 4, 0, UINT32_MAX },
};

void vsc_define(struct pci *pci)
{
	config_define_all(pci, registers, ARRAY_SIZE(registers));
}

/* Each reader gets a number that no other function's has, to claim a semaphore with. */
void vsc_was_read(struct pci *pci, u32 offset)
{
	if (offset == VSC_COUNTER)
		config_set(pci, VSC_COUNTER, 4, ++pci->fn->card->vsc_tickets + 1);
}

/* A semaphore takes a number only while it is free, and 0 frees it. */
static void access_semaphore(struct pci *pci, bool write)
{
	u32 *semaphore = &pci->fn->card->reset_semaphore;
	u32 data = config_get(pci, VSC_DATA, 4);

	if (!write)
		config_set(pci, VSC_DATA, 4, *semaphore);
	else if (!data || !*semaphore)
		*semaphore = data;
}

void vsc_was_written(struct pci *pci, u32 offset)
{
	u32 space = config_get(pci, VSC_CONTROL, 2), address = config_get(pci, VSC_ADDRESS, 4);
	bool exists = space == SPACE_SEMAPHORES && pci->fn->kind == PF;

	if (offset == VSC_CONTROL)
		config_set(pci, VSC_CONTROL, 4, space | (exists ? CONTROL_SPACE_EXISTS : 0));
	if (offset != VSC_ADDRESS || !exists || !config_get(pci, VSC_SEMAPHORE, 4))
		return;
	if ((address & ~ADDRESS_FLAG) == SEMAPHORE_SW_RESET)
		access_semaphore(pci, address & ADDRESS_FLAG);
	config_set(pci, VSC_ADDRESS, 4, address ^ ADDRESS_FLAG);
}
