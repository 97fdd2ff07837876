/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function of a card. Each port has a physical function (PF), which manages the others
 * that share the port, its children. Virtual functions (VF) are PCI functions too.
 * Subfunctions (SF) use a slice of the PF's second BAR, and its interrupts.
 */
#ifndef MLX5SIM_CORE_FUNCTION_H
#define MLX5SIM_CORE_FUNCTION_H

#include "../base/util.h"

struct card;
struct cmdq;
struct firmware;
struct pci;
struct pf_settings;
struct port;
struct sim;

/* The limits are for each PF. A function's id is also the number of its vport. */
#define MAX_VFS 32
#define MAX_SFS 32
#define MAX_CHILDREN (MAX_VFS + MAX_SFS)
#define FIRST_SF_ID 0x8000
#define UPLINK_VPORT 0xffff

enum function_kind {
	PF,
	VF,
	SF
};

/* Where a frame has come from, as the e-switch knows it */
struct frame_source {
	u8 pf;
	u16 vport;
	u32 metadata;
};

/* Each layer keeps its state behind a pointer, so that only its users need its header. */
struct function {
	struct sim *sim;
	struct card *card;
	struct function *pf; /* a PF's is itself */
	struct port *port;
	enum function_kind kind;
	unsigned int index; /* of its PF on the card */
	u16 id;
	struct pci *pci; /* does its DMA and sends its interrupts; an SF has its PF's */
	struct cmdq *cmdq;
	struct firmware *fw;
	struct pf_settings *pf_settings;
	struct function *children[MAX_CHILDREN]; /* a PF's, where they exist */
};

/* The child of @pf that follows @fn. The first follows @pf itself. */
struct function *next_child(const struct function *pf, const struct function *fn);

#define for_each_child(child, pf) \
	for (struct function * (child) = (pf); ((child) = next_child(pf, child));)

/* The number of @fn's PF among those of all cards */
unsigned int pf_number(const struct function *fn);

/* Where the child with that id is or would be, or NULL if no child can have the id. */
struct function **child_slot(struct function *pf, u64 id);

/* Whether @fn is a VF that may do no more than a cloud's tenant may */
bool function_is_restricted(const struct function *fn);

/* @pf itself for 0. NULL if there is no such function. */
struct function *function_by_id(struct function *pf, u64 id);

/* Such as 0.1, 0.1.vf0 or 0.1.sf0. It lasts until the next call. */
const char *function_name(const struct function *fn);

#endif
