// SPDX-License-Identifier: GPL-2.0
/* The commands that many types of object share. */
#include "command.h"
#include "object.h"
#include "pages.h"
#include "resource.h"

int object_destroy(struct command *cmd, struct object *object)
{
	if (object->users)
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0x45d70a, "%s %#x is in use",
			      object_type_name(object->type), object->id);
	holds_drop(&object->holds);
	object_free(object);
	pages_offer_surplus(cmd->fn);
	return 0;
}

int cmd_alloc_plain(struct command *cmd)
{
	object_create(cmd, sizeof(struct object));
	return 0;
}

int cmd_destroy(struct command *cmd)
{
	return object_destroy(cmd, cmd->object);
}
