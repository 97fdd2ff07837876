/* SPDX-License-Identifier: GPL-2.0 */
/* A control command while it runs. What returns false or NULL has put the reason in the reply. */
#ifndef MLX5SIM_CONTROL_REQUEST_H
#define MLX5SIM_CONTROL_REQUEST_H

#include <stdio.h>

#include "../base/util.h"

struct request {
	struct sim *sim;
	char **args; /* what follows the command's name; ends with NULL */
	FILE *reply;
};

/* request.c */
__printf(2, 3) bool fail(const struct request *req, const char *fmt, ...);
struct card *parse_card(const struct request *req, const char *word);
struct port *parse_port(const struct request *req, char *word);
bool parse_seed(const struct request *req, const char *word, u64 *seed);
bool parse_percentage(const struct request *req, const char *word, u32 *per_million);
bool is_one_of(const char *word, const char *const *choices);

/* Returns what follows the number, or NULL if @word does not start with one. */
const char *parse_decimal(const char *word, double *number);

/* cables.c */
bool do_link(const struct request *req);
bool do_speed(const struct request *req);
bool do_width(const struct request *req);
bool do_impair(const struct request *req);

/* switch.c */
bool do_switch_ecn(const struct request *req);
bool do_switch_bond(const struct request *req);
bool do_switch_vlans(const struct request *req);

#endif
