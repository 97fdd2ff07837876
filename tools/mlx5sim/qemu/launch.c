// SPDX-License-Identifier: GPL-2.0
/* Start QEMU with a socket for each function, one for interrupts and one for control. */
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../control.h"
#include "qemu.h"

#define FIRST_PCI_SLOT 4
#define MAX_SOCKETS (MAX_CARDS * PORTS_PER_CARD + 2)

struct launch {
	char **argv;
	size_t argc;
	int fds[MAX_SOCKETS];
	size_t num_fds;
};

static __printf(2, 3) void add_arg(struct launch *launch, const char *fmt, ...)
{
	va_list args;

	launch->argv = resize_array(launch->argv, launch->argc + 2, sizeof(char *));
	va_start(args, fmt);
	if (vasprintf(&launch->argv[launch->argc++], fmt, args) < 0)
		die("out of memory");
	va_end(args);
	launch->argv[launch->argc] = NULL;
}

/* Returns QEMU's end of a new socket pair, and stores ours. */
static int add_socket(struct launch *launch, int *ours)
{
	int fds[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds) || fcntl(fds[0], F_SETFD, FD_CLOEXEC))
		die("cannot make a socket pair: %m");
	*ours = fds[0];
	launch->fds[launch->num_fds++] = fds[1];
	return fds[1];
}

static void add_devices(struct launch *launch, struct qemu *qemu, struct sim *sim)
{
	int fd;

	for (unsigned int n = 0; n < sim_num_functions(sim); n++) {
		struct function *fn = sim_function(sim, n);

		add_arg(launch, "-device");
		add_arg(launch, "x-pci-proxy-dev,id=mlx5-%u,fd=%d,addr=%x.%u,multifunction=on", n,
			add_socket(launch, &fd), FIRST_PCI_SLOT + fn->card->index, fn->index);
		proxy_serve(qemu, fn, fd);
	}

	add_arg(launch, "-chardev");
	add_arg(launch, "socket,id=mlx5-msi,fd=%d", add_socket(launch, &fd));
	add_arg(launch, "-object");
	add_arg(launch, "qtest,id=qtest,chardev=mlx5-msi,log=/dev/null");
	qtest_attach(qemu, fd);

	add_arg(launch, "-chardev");
	add_arg(launch, "socket,id=mlx5-control,fd=%d", add_socket(launch, &fd));
	add_arg(launch, "-device");
	add_arg(launch, "virtserialport,chardev=mlx5-control,name=" CONTROL_PORT_NAME);
	control_serve(sim, fd);
}

static __noreturn void exec_qemu(char **argv, pid_t model)
{
	sigset_t none;

	/* A guest whose cards are gone would hang, so it goes with the model. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != model)
		_exit(EXIT_FAILURE);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(argv[0], argv);
	log_line("cannot run %s: %m", argv[0]);
	_exit(EXIT_FAILURE);
}

pid_t qemu_launch(struct qemu *qemu, struct sim *sim, char **argv)
{
	struct launch launch = {};
	pid_t model = getpid();
	pid_t pid;

	while (*argv)
		add_arg(&launch, "%s", *argv++);
	add_devices(&launch, qemu, sim);

	pid = fork();
	if (pid < 0)
		die("cannot fork: %m");
	if (!pid)
		exec_qemu(launch.argv, model);

	while (launch.num_fds)
		close(launch.fds[--launch.num_fds]);
	while (launch.argc)
		free(launch.argv[--launch.argc]);
	free(launch.argv);
	return pid;
}
