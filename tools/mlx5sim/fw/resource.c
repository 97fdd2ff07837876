// SPDX-License-Identifier: GPL-2.0
/* The commands that many types of object share. */
#include "../base/ifc.h"
#include "command.h"
#include "object.h"
#include "pages.h"
#include "resource.h"

int check_owner(struct command *cmd, const struct object *object)
{
	if (cmd->uid != object->uid && (uid_is_user(cmd->uid) || uid_is_user(object->uid)))
		return refuse(cmd, STATUS_BAD_RESOURCE, 0x5be7c2, "%s %#x has another uid",
			      object_type_name(object->type), object->id);
	return 0;
}

int object_destroy(struct command *cmd, struct object *object)
{
	if (check_owner(cmd, object))
		return refusal(cmd);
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

int cmd_reserve_qpn(struct command *cmd)
{
	if (GET(general_obj_in_cmd_hdr, cmd->in, op_param.create.log_obj_range))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x6e1b49, "an object reserves one number");
	return cmd_alloc_plain(cmd);
}

int cmd_destroy(struct command *cmd)
{
	return object_destroy(cmd, cmd->object);
}
