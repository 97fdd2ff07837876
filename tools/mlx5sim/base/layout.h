/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the fields in firmware's layouts. The build lists them with layouts.awk. */
#ifndef MLX5SIM_BASE_LAYOUT_H
#define MLX5SIM_BASE_LAYOUT_H

#include <stdio.h>

#include "util.h"

/* A layout is an array of these, ended by one that has no name. */
struct layout_field {
	const char *name;
	u32 bit;
	u32 width; /* of one element, in an array */
	u32 count; /* 1 unless it is an array; 0 for an array that runs to the message's end */
	const struct layout_field *inner; /* NULL unless it is a structure */
};

struct named_layout {
	const char *name;
	const struct layout_field *fields;
};

extern const struct named_layout named_layouts[];

/* Print " PREFIXname=value" for each field that lies within @len bytes and is not zero. */
void layout_print(FILE *out, const char *layout, const char *prefix, const u8 *bytes, size_t len);

#endif
