/* SPDX-License-Identifier: GPL-2.0 */
/* The log of firmware commands. Documentation/model/card.rst gives its format. */
#ifndef MLX5SIM_CARD_COMMAND_LOG_H
#define MLX5SIM_CARD_COMMAND_LOG_H

struct command;

/* Call this once the command has its answer. */
void command_log_add(const struct command *cmd);

#endif
