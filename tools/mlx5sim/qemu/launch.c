// SPDX-License-Identifier: GPL-2.0
/* Start QEMU with a socket for each function, one for interrupts and one for control. */
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../control.h"
#include "qemu.h"

#define MAX_SOCKETS (MAX_PCI_FUNCTIONS + 2)

/* What the other devices leave of the 32-bit window. Beyond it, the BIOS hangs. */
#define PCI_WINDOW (1000U << 20)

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

unsigned int qemu_max_vfs(unsigned int cards)
{
	unsigned int pfs = MAX(cards, 1) * PORTS_PER_CARD;
	u32 room = PCI_WINDOW - pfs * (PF_BAR_SIZE + MAX_SFS * SF_BAR_SIZE);
	unsigned int vfs = MIN(room / VF_BAR_SIZE, (PCI_SLOTS - cards) * FUNCTIONS_PER_SLOT);

	return MIN(vfs / pfs, MAX_VFS);
}

static void add_function(struct launch *launch, struct qemu *qemu, struct function *fn)
{
	const struct sim *sim = fn->card->sim;
	unsigned int place = fn->card->index * FUNCTIONS_PER_SLOT + fn->index;
	int fd;

	if (fn->kind == VF)
		place = sim->num_cards * FUNCTIONS_PER_SLOT +
			(fn->card->index * PORTS_PER_CARD + fn->index) * sim->num_vfs + fn->id - 1;
	add_arg(launch, "-device");
	add_arg(launch, "x-pci-proxy-dev,id=mlx5-%u,fd=%d,addr=%x.%u,multifunction=on", place,
		add_socket(launch, &fd), FIRST_PCI_SLOT + place / FUNCTIONS_PER_SLOT,
		place % FUNCTIONS_PER_SLOT);
	proxy_serve(qemu, fn, fd);
}

static void add_devices(struct launch *launch, struct qemu *qemu, struct sim *sim)
{
	int fd;

	for_each_function(fn, sim)
		add_function(launch, qemu, fn);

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
