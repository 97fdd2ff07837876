// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "card.h"

#define VENDOR_MELLANOX 0x15b3
#define DEVICE_CONNECTX6_DX 0x101d
#define DEVICE_VIRTUAL_FUNCTION 0x101e
#define CLASS_ETHERNET 0x0200
#define MULTI_FUNCTION 0x80

#define CAP_EXPRESS 0x60
#define CAP_MSIX 0x9c
#define CAP_GATEWAY 0xc0
#define GATEWAY_COUNTER 0x8
#define GATEWAY_SEMAPHORE 0xc
#define GATEWAY_SIZE 0x18
#define LINK_16GT_X16 (PCI_EXP_LNKSTA_CLS_16_0GB | 16 << PCI_EXP_LNKSTA_NLW_SHIFT)

#define MSIX_WORD(byte_offset) ((byte_offset) / sizeof(u32))

#define BAR_REGISTER(bar) (PCI_BASE_ADDRESS_0 + 4 * (bar))

struct config_register {
	u8 offset;
	u8 len;
	u32 value;
	u32 writable;
};

static const struct config_register config_registers[] = {
	{ PCI_VENDOR_ID, 2, VENDOR_MELLANOX },
	{ PCI_COMMAND, 2, 0, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE },
	{ PCI_STATUS, 2, PCI_STATUS_CAP_LIST },
	{ PCI_CLASS_DEVICE, 2, CLASS_ETHERNET },
	{ PCI_CACHE_LINE_SIZE, 1, 0, 0xff },
	{ PCI_HEADER_TYPE, 1, MULTI_FUNCTION },
	{ PCI_SUBSYSTEM_VENDOR_ID, 2, VENDOR_MELLANOX },
	{ PCI_SUBSYSTEM_ID, 2, 0x0016 },
	{ PCI_CAPABILITY_LIST, 1, CAP_EXPRESS },
	{ CAP_EXPRESS, 2, PCI_CAP_ID_EXP | CAP_MSIX << 8 },
	{ CAP_EXPRESS + PCI_EXP_FLAGS, 2, 2 },
	{ CAP_EXPRESS + PCI_EXP_DEVCAP, 4, PCI_EXP_DEVCAP_FLR | PCI_EXP_DEVCAP_RBER },
	{ CAP_EXPRESS + PCI_EXP_DEVCTL, 2, PCI_EXP_DEVCTL_RELAX_EN, PCI_EXP_DEVCTL_BCR_FLR - 1 },
	{ CAP_EXPRESS + PCI_EXP_LNKCAP, 4, LINK_16GT_X16 },
	{ CAP_EXPRESS + PCI_EXP_LNKSTA, 2, LINK_16GT_X16 },
	{ CAP_EXPRESS + PCI_EXP_LNKCAP2, 4, 2 * PCI_EXP_LNKCAP2_SLS_16_0GB - 2 },
	{ CAP_MSIX, 2, PCI_CAP_ID_MSIX | CAP_GATEWAY << 8 },
	{ CAP_MSIX + PCI_MSIX_FLAGS, 2, MSIX_VECTORS - 1,
	  PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL },
	{ CAP_MSIX + PCI_MSIX_TABLE, 4, MSIX_TABLE_OFFSET },
	{ CAP_MSIX + PCI_MSIX_PBA, 4, MSIX_PBA_OFFSET },
	/* The diagnostic gateway can be locked, but has no address space behind it. */
	{ CAP_GATEWAY, 4, PCI_CAP_ID_VNDR | GATEWAY_SIZE << 16 },
	{ CAP_GATEWAY + GATEWAY_COUNTER, 4, 1 },
	{ CAP_GATEWAY + GATEWAY_SEMAPHORE, 4, 0, UINT32_MAX },
};

static u32 config_get(const struct pci *pci, u32 offset, u32 len)
{
	u32 value = 0;

	while (len--)
		value = value << 8 | pci->config[offset + len];
	return value;
}

static void config_define(struct pci *pci, struct config_register reg)
{
	for (int byte = 0; byte < reg.len; byte++) {
		pci->config[reg.offset + byte] = reg.value >> 8 * byte;
		pci->writable[reg.offset + byte] = reg.writable >> 8 * byte;
	}
}

void pci_reset(struct function *fn)
{
	u16 device = fn->kind == PF ? DEVICE_CONNECTX6_DX : DEVICE_VIRTUAL_FUNCTION;
	u32 sf_bytes = fn->kind == PF ? MAX_SFS * SF_BAR_SIZE : 0;
	struct pci *pci = &fn->pci;

	memset(pci, 0, sizeof(*pci));
	for (size_t i = 0; i < ARRAY_SIZE(config_registers); i++)
		config_define(pci, config_registers[i]);
	config_define(pci, (struct config_register){ PCI_DEVICE_ID, 2, device });
	config_define(pci, (struct config_register){ BAR_REGISTER(0), 4, 0, -bar_size(fn) });
	config_define(pci, (struct config_register){ BAR_REGISTER(SF_BAR), 4, 0, -sf_bytes });
	for (int i = 0; i < MSIX_VECTORS; i++)
		pci->msix[i][MSIX_WORD(PCI_MSIX_ENTRY_VECTOR_CTRL)] = PCI_MSIX_ENTRY_CTRL_MASKBIT;
}

bool pci_is_master(const struct pci *pci)
{
	return pci->config[PCI_COMMAND] & PCI_COMMAND_MASTER;
}

bool pci_decodes_memory(const struct pci *pci)
{
	return pci->config[PCI_COMMAND] & PCI_COMMAND_MEMORY;
}

u64 pci_bar_address(const struct pci *pci, unsigned int bar)
{
	return config_get(pci, BAR_REGISTER(bar), 4);
}

/* Send each pending message that is no longer masked. */
static void msix_deliver(struct function *fn)
{
	u32 flags = config_get(&fn->pci, CAP_MSIX + PCI_MSIX_FLAGS, 2);
	struct sim *sim = fn->card->sim;
	struct pci *pci = &fn->pci;

	if (!(flags & PCI_MSIX_FLAGS_ENABLE) || !pci_is_master(pci))
		pci->msix_pending = 0;
	if (flags & PCI_MSIX_FLAGS_MASKALL)
		return;

	for (u64 left = pci->msix_pending; left; left &= left - 1) {
		int vector = __builtin_ctzll(left);
		const u32 *entry = pci->msix[vector];
		u64 addr = entry[MSIX_WORD(PCI_MSIX_ENTRY_UPPER_ADDR)];

		if (entry[MSIX_WORD(PCI_MSIX_ENTRY_VECTOR_CTRL)] & PCI_MSIX_ENTRY_CTRL_MASKBIT)
			continue;
		pci->msix_pending &= ~BIT_ULL(vector);
		sim->stats.interrupts++;
		addr = addr << 32 | entry[MSIX_WORD(PCI_MSIX_ENTRY_LOWER_ADDR)];
		sim->host->send_msi(sim->host, addr, entry[MSIX_WORD(PCI_MSIX_ENTRY_DATA)]);
	}
}

void msix_raise(struct function *fn, unsigned int vector)
{
	if (fault_takes_interrupt(&fn->card->sim->faults))
		return;
	pci_function(fn)->pci.msix_pending |= BIT_ULL(vector);
	msix_deliver(pci_function(fn));
}

u32 msix_read(const struct pci *pci, u32 offset)
{
	u32 in_table = offset - MSIX_TABLE_OFFSET;
	u32 in_pba = offset - MSIX_PBA_OFFSET;

	if (in_table < sizeof(pci->msix))
		return pci->msix[in_table / PCI_MSIX_ENTRY_SIZE]
				[MSIX_WORD(in_table % PCI_MSIX_ENTRY_SIZE)];
	return in_pba < sizeof(pci->msix_pending) ? pci->msix_pending >> 8 * in_pba : 0;
}

void msix_write(struct function *fn, u32 offset, u32 value)
{
	u32 in_table = offset - MSIX_TABLE_OFFSET;

	if (in_table >= sizeof(fn->pci.msix))
		return;
	fn->pci.msix[in_table / PCI_MSIX_ENTRY_SIZE][MSIX_WORD(in_table % PCI_MSIX_ENTRY_SIZE)] =
		value;
	msix_deliver(fn);
}

static bool config_access_ok(const struct function *fn, u32 offset, u32 len)
{
	return !fn->card->dead && len <= sizeof(u32) && offset <= PCI_CFG_SPACE_SIZE - len;
}

u32 pci_config_read(struct function *fn, u32 offset, u32 len)
{
	return config_access_ok(fn, offset, len) ? config_get(&fn->pci, offset, len) : UINT32_MAX;
}

void pci_config_write(struct function *fn, u32 offset, u32 len, u32 value)
{
	struct pci *pci = &fn->pci;

	if (!config_access_ok(fn, offset, len))
		return;

	for (; len; len--, offset++, value >>= 8) {
		if (offset == CAP_EXPRESS + PCI_EXP_DEVCTL + 1 &&
		    value << 8 & PCI_EXP_DEVCTL_BCR_FLR) {
			function_reset(fn);
			return;
		}
		pci->config[offset] &= ~pci->writable[offset];
		pci->config[offset] |= value & pci->writable[offset];
	}
	msix_deliver(fn);
}
