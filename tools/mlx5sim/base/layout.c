// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "ifc.h"
#include "layout.h"

/* A list of pages can have millions of entries. */
#define MOST_ELEMENTS 4

struct message {
	FILE *out;
	const u8 *bytes;
	u64 bits;
};

static void print_value(const struct message *msg, const char *name, u64 bit, u32 width)
{
	const u8 *first = msg->bytes + bit / 8, *end = msg->bytes + howmany(bit + width, 8);
	const u8 *byte = first;

	if (bit % 8 + width <= 64) {
		u64 value = field_get(first, (struct bits){ bit % 8, width });

		if (value)
			fprintf(msg->out, " %s=%#lx", name, value);
		return;
	}

	/* Only reserved fields are this wide without starting at a byte. */
	if (!(*byte & 0xff >> bit % 8))
		for (byte++; byte < end && !*byte;)
			byte++;
	if (byte == end)
		return;
	fprintf(msg->out, " %s=0x%02x", name, *first & 0xff >> bit % 8);
	for (byte = first + 1; byte < end; byte++)
		fprintf(msg->out, "%02x", *byte);
}

// NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as the header's structures nest
static void print_fields(const struct message *msg, const struct layout_field *field,
			 const char *prefix, u64 start)
{
	for (; field->name; field++) {
		for (u32 i = 0; i < (field->count ?: MOST_ELEMENTS); i++) {
			u64 bit = start + field->bit + (u64)i * field->width;
			const char *dot = field->inner ? "." : "";
			char name[256];

			if (field->count == 1)
				snprintf(name, sizeof(name), "%s%s%s", prefix, field->name, dot);
			else
				snprintf(name, sizeof(name), "%s%s[%u]%s", prefix, field->name, i,
					 dot);
			if (field->inner)
				print_fields(msg, field->inner, name, bit);
			else if (field->width && bit + field->width <= msg->bits)
				print_value(msg, name, bit, field->width);
		}
	}
}

void layout_print(FILE *out, const char *layout, const char *prefix, const u8 *bytes, size_t len)
{
	const struct named_layout *named = named_layouts;

	while (named->name && strcmp(named->name, layout) != 0)
		named++;
	if (!named->name)
		die("mlx5_ifc.h has no layout %s", layout);
	print_fields(&(struct message){ out, bytes, 8 * len }, named->fields, prefix, 0);
}
