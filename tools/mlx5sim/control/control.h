/* SPDX-License-Identifier: GPL-2.0 */
/* What mlx5simctl can ask of the model. */
#ifndef MLX5SIM_CONTROL_CONTROL_H
#define MLX5SIM_CONTROL_CONTROL_H

#include <stdio.h>

struct sim;

/*
 * A request is one line of words. The reply is any output, then a last line
 * that is CONTROL_OK, or CONTROL_ERROR and the reason.
 */
#define CONTROL_MAX_REQUEST 256
#define CONTROL_OK "ok\n"
#define CONTROL_ERROR "error: "

/* The name of the guest's virtio serial port to the model. */
#define CONTROL_PORT_NAME "mlx5sim.control"

/* control.c. Carry out @request, which this cuts into words. */
void control_execute(struct sim *sim, char *request, FILE *reply);

/* stats.c */
void stats_print(struct sim *sim, FILE *out);

/* summary.c. tools/vm/run looks at its last line. */
void summary_print(struct sim *sim, FILE *out);

/* server.c. Serve one connected stream, or all that connect to a new socket. */
void control_serve(struct sim *sim, int fd);
void control_listen(struct sim *sim, const char *path);

#endif
