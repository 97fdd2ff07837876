// SPDX-License-Identifier: GPL-2.0
/* Allocating a function's state, and clearing its firmware's part. */
#include <stdlib.h>

#include "../core/card.h"
#include "../pci/endpoint.h"
#include "../pci/pci.h"
#include "child.h"
#include "cmdq.h"
#include "congestion.h"
#include "firmware.h"
#include "lag.h"
#include "lifecycle.h"
#include "limits.h"
#include "object.h"
#include "pages.h"
#include "vport.h"

struct function *function_alloc(struct card *card, unsigned int index, enum function_kind kind)
{
	struct function *fn = zalloc(sizeof(*fn));

	fn->sim = card->sim;
	fn->card = card;
	fn->index = index;
	fn->kind = kind;
	fn->pci = kind == SF ? card->pf[index]->pci : zalloc(sizeof(*fn->pci));
	fn->cmdq = zalloc(sizeof(*fn->cmdq));
	fn->fw = zalloc(sizeof(*fn->fw));
	fn->pf_settings = zalloc(sizeof(*fn->pf_settings));
	return fn;
}

void function_free(struct function *fn)
{
	if (fn->kind != SF) {
		pci_destroy(fn->pci);
		free(fn->pci);
	}
	free(fn->cmdq);
	free(fn->fw->memic);
	free(fn->fw);
	free(fn->pf_settings);
	free(fn);
}

/* A child's pages came from its PF's driver, and stay until that reclaims them. */
void firmware_clear(struct function *fn)
{
	struct pages pages = fn->fw->pages;

	lag_dissolve(fn);
	objects_destroy_all(fn);
	free(fn->fw->memic);
	*fn->fw = (struct firmware){ .state = HCA_DISABLED, .log_max_qp = LOG_MAX_OBJECTS };
	congestion_set_defaults(&fn->fw->congestion);
	vport_lists_changed(fn);
	if (fn->kind != PF) {
		/* The commands that waited for pages are gone, and their request with them. */
		pages.requested = false;
		pages.denied = false;
		fn->fw->pages = pages;
		pages_offer_surplus(fn);
	} else {
		pages_forget(&pages);
	}
}
