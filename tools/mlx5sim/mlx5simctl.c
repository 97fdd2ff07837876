// SPDX-License-Identifier: GPL-2.0
/* mlx5simctl: send one command to the model, from its guest or from the host. */
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/util.h"
#include "control/control.h"

#define GUEST_PORT "/dev/virtio-ports/" CONTROL_PORT_NAME
#define GUEST_LOCK "/dev/virtio-ports"
#define SPACE " \t\r\n"

static const char usage[] =
	"usage: mlx5simctl [--socket PATH] COMMAND...\n"
	"\n"
	"  link CARD.PORT up|down                 plug or pull a cable\n"
	"  speed CARD.PORT GBPS                   1, 10, 25, 40, 50, 100, 200, 400 or default\n"
	"  width CARD.PORT 1X|2X|4X               the lanes of an InfiniBand link\n"
	"  impair CARD.PORT [loss PERCENT%] [delay TIME] [rate RATE] [seed N] | clear\n"
	"                                         spoil a cable, as in loss 5% delay 200us\n"
	"  switch ecn on|off                      let the switch mark frames in long queues\n"
	"  switch bond CARD on|off                bond its ports towards a card, without LACP\n"
	"  switch vlans CARD.PORT LIST|all|none   the VLANs on a port, such as 10,20-29\n"
	"  summary                                say what has crossed each cable\n"
	"  counter CARD.PORT NAME VALUE           set a port counter, named as in sysfs\n"
	"  stats                                  print \"name value\" lines\n"
	"  mark WORD                              write \"# WORD\" in the log of commands\n"
	"  fault refuse COMMAND [COUNT [SKIP]]    fail a firmware command\n"
	"  fault delay COMMAND MS [COUNT [SKIP]]  answer it late\n"
	"  fault hold COMMAND [COUNT [SKIP]]      answer it when it is released\n"
	"  fault release                          let held commands go on\n"
	"  fault lose COMMAND [COUNT [SKIP]]      never answer it\n"
	"  fault lose-interrupt [COUNT]           drop the next interrupts\n"
	"  fault refuse-ppcnt CARD [GROUP]        refuse to read port counters\n"
	"  fault no-vport-speed CARD              play firmware that has no max_tx_speed\n"
	"  fault no-roce CARD                     play firmware that has RoCE off\n"
	"  fault combine-writes CARD              play a host with write combining\n"
	"  fault vars CARD                        play firmware that has virtio doorbells\n"
	"  fault restrict CARD                    treat its VFs as a cloud treats a tenant's\n"
	"  fault shared-port CARD                 admit only the L2 table's unicast addresses\n"
	"  fault inline-l4 CARD                   demand all of a frame's headers inline\n"
	"  fault uplink-down CARD.PORT            leave the uplink vport down, as a driver may\n"
	"  fault slow-host CARD.PORT MBPS         take received frames no faster than that\n"
	"  fault module CARD.PORT ERROR           report an error of the transceiver, 0 to 15\n"
	"  fault speed-as CARD legacy|rate        give the speed in that field of PTYS alone\n"
	"  fault fail-sq [COUNT]                  fail the next Ethernet sends\n"
	"  fault stall-sq                         stop the Ethernet send queues that exist\n"
	"  fault no-expiry                        let delay drop wait past its time-out\n"
	"  fault drop PERCENT [SEED]              lose frames on every cable\n"
	"  fault reorder PERCENT [SEED]           let the next frame overtake\n"
	"  fault corrupt PERCENT [SEED]           flip a bit under a good FCS\n"
	"  fault bad-fcs PERCENT [SEED]           damage frames as a bad cable does\n"
	"  fault mark PERCENT [SEED]              mark frames with ECN, as a full switch does\n"
	"  fault stall FUNCTION                   stop its firmware until it is reset\n"
	"  fault freeze-health FUNCTION           stop its health counter, and nothing else\n"
	"  fault crash CARD                       stop all firmware until a driver restarts it\n"
	"  fault request-reset CARD               have firmware ask the drivers for a reset\n"
	"  fault bad-events FUNCTION COUNT [SEED] put nonsense in each of its event queues\n"
	"  fault aer FUNCTION SEVERITY            correctable, nonfatal or fatal PCIe error\n"
	"  fault kill CARD                        take the card off the bus\n"
	"  fault clear                            cancel faults and put cards back\n"
	"\n"
	"Cards and ports count from 0. COMMAND is a name such as CREATE_LAG, an opcode\n"
	"or 'any'. COUNT is 1 by default and may be 'all'; SKIP matches pass first.\n"
	"FUNCTION is CARD.PORT, CARD.PORT.vfN, CARD.PORT.sfN, or a whole CARD.\n"
	"On the host, --socket or MLX5SIM_SOCKET picks one of several running guests.\n";

/* An address holds about 100 bytes, so it names the socket by a descriptor. */
static int connect_to(const char *path)
{
	struct sockaddr_un addr = { .sun_family = AF_UNIX };
	int file = open(path, O_PATH), fd;

	if (file < 0)
		return -1;
	snprintf(addr.sun_path, sizeof(addr.sun_path), "/proc/self/fd/%d", file);
	fd = socket(AF_UNIX, SOCK_STREAM, 0);
	if (fd >= 0 && connect(fd, (struct sockaddr *)&addr, sizeof(addr))) {
		close(fd);
		fd = -1;
	}
	close(file);
	return fd;
}

/* Find the one model that tools/vm/run has started for this user. */
static int connect_to_only_model(void)
{
	int found = -1;
	glob_t sockets;
	char *pattern;

	if (asprintf(&pattern, "%s/mlx5sim-%u.*/control", getenv("TMPDIR") ?: "/tmp", getuid()) < 0)
		die("out of memory");
	glob(pattern, 0, NULL, &sockets);
	for (size_t i = 0; i < sockets.gl_pathc; i++) {
		int fd = connect_to(sockets.gl_pathv[i]);

		if (fd >= 0 && found >= 0)
			die("several guests are running; give --socket one of %s", pattern);
		if (fd >= 0)
			found = fd;
	}
	if (found < 0)
		die("no guest is running; start one with tools/vm/run");
	globfree(&sockets);
	free(pattern);
	return found;
}

/* The port admits one process at a time. The lock lasts until we exit. */
static int open_guest_port(void)
{
	int lock = open(GUEST_LOCK, O_RDONLY);
	int fd = lock < 0 || flock(lock, LOCK_EX) ? -1 : open(GUEST_PORT, O_RDWR);

	if (fd < 0)
		die("cannot open %s: %m", GUEST_PORT);
	return fd;
}

static int open_model(const char *path)
{
	int fd;

	if (!path && !access(GUEST_PORT, F_OK))
		return open_guest_port();
	path = path ?: getenv("MLX5SIM_SOCKET");
	if (!path)
		return connect_to_only_model();
	fd = connect_to(path);
	if (fd < 0)
		die("cannot connect to %s: %m", path);
	return fd;
}

/* A word stays one word: it can neither add arguments nor start a second request. */
static size_t build_request(char request[CONTROL_MAX_REQUEST], char **words)
{
	size_t len = 0;

	for (; *words; words++) {
		const char *word = *words + strspn(*words, SPACE);
		size_t size = strcspn(word, SPACE);

		if (!size || word[size + strspn(word + size, SPACE)])
			die("the argument '%s' is empty or has white space in it", *words);
		if (size >= CONTROL_MAX_REQUEST - len)
			die("the command is too long");
		memcpy(request + len, word, size);
		len += size;
		request[len++] = words[1] ? ' ' : '\n';
	}
	return len;
}

static void print_reply(FILE *model)
{
	char line[2 * CONTROL_MAX_REQUEST];

	while (fgets(line, sizeof(line), model)) {
		if (!strcmp(line, CONTROL_OK))
			return;
		if (!strncmp(line, CONTROL_ERROR, strlen(CONTROL_ERROR)))
			die("%s", strtok(line + strlen(CONTROL_ERROR), "\n"));
		fputs(line, stdout);
	}
	die("the model went away");
}

int main(int argc, char **argv)
{
	char request[CONTROL_MAX_REQUEST];
	const char *path = NULL;
	FILE *model;
	size_t len;
	int fd;

	if (argc > 2 && !strcmp(argv[1], "--socket")) {
		path = argv[2];
		argv += 2;
	}
	if (!argv[1]) {
		fputs(usage, stderr);
		return EXIT_FAILURE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
		return fputs(usage, stdout) < 0;
	if (!strcmp(argv[1], "--version"))
		return puts("mlx5simctl " VERSION) < 0;

	len = build_request(request, argv + 1);
	fd = open_model(path);
	model = fdopen(fd, "r");
	if (!model || write(fd, request, len) != (ssize_t)len)
		die("cannot write to the model: %m");
	print_reply(model);
	fclose(model);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
