// SPDX-License-Identifier: GPL-2.0
/* mlx5sim: run QEMU with modelled ConnectX cards, for as long as it runs. */
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/loop.h"
#include "base/timer.h"
#include "card/create.h"
#include "control/control.h"
#include "core/card.h"
#include "core/function.h"
#include "core/sim.h"
#include "fabric/capture.h"
#include "fabric/port.h"
#include "fw/roce.h"
#include "ib/switch.h"
#include "pci/endpoint.h"
#include "qemu/qemu.h"
#include "switch/switch.h"
#include "vfio-user/server.h"

#define MAX_LATENCY_US 10000000
#define MIN_GIDS 8
#define GENERATIONS "cx4, cx4lx, cx5, cx6, cx6dx, cx6lx, cx7 or cx8"

static const char usage[] =
	"usage: mlx5sim [--cards N] [--card NAME] [--ports N] [--vfs N] [--fw-latency-us N]\n"
	"               [--gids N] [--control SOCKET] [--pcap FILE] [--log-commands FILE]\n"
	"               [--link ethernet|infiniband] [--switch] [--summary FILE]\n"
	"               [--cable CARD.PORT=tap:NAME|socket:PATH]... -- QEMU ARG...\n"
	"\n"
	"QEMU must have vfio-user-pci. The machine is a q35 with shared memory\n"
	"(memory-backend-memfd,share=on), a virtio-serial bus, and free PCI slots\n"
	"from 4 up: one for each card, and one for every 8 VFs. tools/vm/run sets\n"
	"all this up.\n"
	"\n"
	"--card is the cards' generation: " GENERATIONS ".\n"
	"--ports is 2, or from the cx7 on 4.\n"
	"--link is the mode of all ports. The Dx and Lx cards have only Ethernet.\n"
	"--vfs is the most that sriov_numvfs of each port can be set to.\n"
	"--gids is the length of each function's GID table.\n"
	"--switch cables all ports to one switch, where cards are otherwise in pairs.\n"
	"--summary writes what crossed each cable to FILE at the end.\n";

struct options {
	u64 cards;
	u64 ports;
	u64 vfs;
	u64 fw_latency_us;
	u64 gids;
	const struct profile *profile;
	const char *command_log;
	const char *control;
	const char *pcap;
	const char *summary;
	bool is_ib;
	bool has_switch;
	const char *cables[MAX_CARDS][MAX_PORTS];
};

static struct {
	struct watch watch;
	pid_t pid;
	int status;
} child;

static void parse_cable(char *text, struct options *opts)
{
	char *end = strchr(text, '='), *dot = strchr(text, '.');
	u64 card, port;

	if (!end || !dot || dot > end)
		die("--cable takes CARD.PORT=tap:NAME or CARD.PORT=socket:PATH, not '%s'", text);
	*dot = '\0';
	*end = '\0';
	if (!parse_number(text, MAX_CARDS - 1, &card) ||
	    !parse_number(dot + 1, MAX_PORTS - 1, &port))
		die("--cable: there is no port '%s.%s'", text, dot + 1);
	if (opts->cables[card][port])
		die("--cable: port %lu.%lu has two cables", card, port);
	opts->cables[card][port] = end + 1;
}

/* What depends on more than one option */
static void check_options(const struct options *opts)
{
	if (opts->vfs > pci_max_vfs(opts->cards, opts->ports))
		die("with %lu cards, the PCI bus has room for --vfs %u at most", opts->cards,
		    pci_max_vfs(opts->cards, opts->ports));
	if (opts->ports > 2 && !(opts->profile->features & HAS_FOUR_PORTS))
		die("--ports 4 needs a cx7 or later");
	if (opts->is_ib && !(opts->profile->features & HAS_INFINIBAND))
		die("a %s has only Ethernet", opts->profile->name);
	if (opts->is_ib && opts->vfs)
		die("--vfs needs --link ethernet");
	for (u64 n = 0; n < (u64)MAX_CARDS * MAX_PORTS; n++) {
		u64 card = n / MAX_PORTS, port = n % MAX_PORTS;

		if (opts->cables[card][port] && opts->is_ib)
			die("--cable needs --link ethernet");
		if (opts->cables[card][port] && card >= opts->cards)
			die("--cable: there is no card %lu", card);
		if (opts->cables[card][port] && port >= opts->ports)
			die("--cable: there is no port '%lu.%lu'", card, port);
	}
}

static const struct option known_options[] = {
	{ "cards", required_argument, NULL, 'n' },
	{ "card", required_argument, NULL, 't' },
	{ "link", required_argument, NULL, 'L' },
	{ "ports", required_argument, NULL, 'P' },
	{ "log-commands", required_argument, NULL, 'o' },
	{ "vfs", required_argument, NULL, 'v' },
	{ "fw-latency-us", required_argument, NULL, 'l' },
	{ "gids", required_argument, NULL, 'g' },
	{ "control", required_argument, NULL, 'c' },
	{ "cable", required_argument, NULL, 'e' },
	{ "pcap", required_argument, NULL, 'p' },
	{ "summary", required_argument, NULL, 'S' },
	{ "switch", no_argument, NULL, 's' },
	{ "version", no_argument, NULL, 'V' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static void parse_options(int argc, char **argv, struct options *opts)
{
	int option;

	while ((option = getopt_long(argc, argv, "+h", known_options, NULL)) != -1) {
		switch (option) {
		case 'n':
			if (!parse_number(optarg, MAX_CARDS, &opts->cards))
				die("--cards takes 0 to %d, not '%s'", MAX_CARDS, optarg);
			break;
		case 't':
			opts->profile = profile_by_name(optarg);
			if (!opts->profile)
				die("--card takes " GENERATIONS ", not '%s'", optarg);
			break;
		case 'L':
			opts->is_ib = !strcasecmp(optarg, "infiniband");
			if (!opts->is_ib && strcasecmp(optarg, "ethernet") != 0)
				die("--link takes ethernet or infiniband, not '%s'", optarg);
			break;
		case 'P':
			if (!parse_number(optarg, MAX_PORTS, &opts->ports) ||
			    (opts->ports != 2 && opts->ports != 4))
				die("--ports takes 2 or 4, not '%s'", optarg);
			break;
		case 'o':
			opts->command_log = optarg;
			break;
		case 'v':
			if (!parse_number(optarg, MAX_VFS, &opts->vfs))
				die("--vfs takes 0 to %d, not '%s'", MAX_VFS, optarg);
			break;
		case 'l':
			if (!parse_number(optarg, MAX_LATENCY_US, &opts->fw_latency_us))
				die("--fw-latency-us takes 0 to %d, not '%s'", MAX_LATENCY_US,
				    optarg);
			break;
		case 'g':
			if (!parse_number(optarg, ROCE_ADDRESSES, &opts->gids) ||
			    opts->gids < MIN_GIDS)
				die("--gids takes %d to %d, not '%s'", MIN_GIDS, ROCE_ADDRESSES,
				    optarg);
			break;
		case 'c':
			opts->control = optarg;
			break;
		case 'e':
			parse_cable(optarg, opts);
			break;
		case 'p':
			opts->pcap = optarg;
			break;
		case 'S':
			opts->summary = optarg;
			break;
		case 's':
			opts->has_switch = true;
			break;
		case 'h':
		case 'V':
			fputs(option == 'h' ? usage : "mlx5sim " VERSION "\n", stdout);
			exit(EXIT_SUCCESS);
		default:
			die("see --help");
		}
	}
	if (optind == argc)
		die("no QEMU command line was given; see --help");
	if (!opts->profile)
		opts->profile = profile_by_name(opts->is_ib ? DEFAULT_INFINIBAND_PROFILE :
							      DEFAULT_PROFILE);
	check_options(opts);
}

static bool open_command_log(struct sim *sim, const char *path)
{
	sim->command_log = fopen(path, "we");
	if (sim->command_log)
		setlinebuf(sim->command_log);
	else
		log_line("cannot write '%s': %m", path);
	return sim->command_log;
}

static bool close_command_log(FILE *log)
{
	bool is_whole = !ferror(log);

	if (fclose(log) || !is_whole) {
		log_line("the log of commands could not be written whole");
		return false;
	}
	return true;
}

static bool write_summary(struct sim *sim, const char *path)
{
	FILE *file = fopen(path, "we");

	if (file)
		summary_print(sim, file);
	if (file && !fclose(file))
		return true;
	log_line("cannot write '%s': %m", path);
	return false;
}

/* The files come last, so that a bad cable does not cost the user earlier ones. */
static bool connect_outside(struct sim *sim, const struct options *opts)
{
	for (unsigned int n = 0; n < sim_num_pfs(sim); n++) {
		const char *end = opts->cables[n / sim->num_ports][n % sim->num_ports];

		if (end && !port_attach_cable(sim_pf(sim, n)->port, end)) {
			log_line("cannot lay a cable to '%s': %m", end);
			return false;
		}
	}
	if (opts->command_log && !open_command_log(sim, opts->command_log))
		return false;
	if (!opts->pcap)
		return true;
	sim->capture = capture_open(opts->pcap, opts->is_ib);
	if (!sim->capture)
		log_line("cannot write '%s': %m", opts->pcap);
	return sim->capture;
}

/* We leave when QEMU does, and pass it any request to stop. */
static void signal_readable(struct watch *watch)
{
	struct signalfd_siginfo info;

	if (read(watch->fd, &info, sizeof(info)) != sizeof(info))
		return;
	if (info.ssi_signo != SIGCHLD)
		kill(child.pid, SIGTERM);
	else if (waitpid(child.pid, &child.status, WNOHANG) == child.pid)
		loop_stop();
}

static void watch_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	loop_add(&child.watch, signalfd(-1, &signals, SFD_CLOEXEC), signal_readable);
}

/* Each function has a socket, and an eventfd for each vector in use. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int argc, char **argv)
{
	struct options opts = { .cards = 1, .ports = 2, .gids = ROCE_ADDRESSES };
	static struct qemu qemu;
	struct profile profile;
	struct sim *sim;
	bool captured;
	u64 faults;

	parse_options(argc, argv, &opts);
	raise_descriptor_limit();
	vu_server_init(&qemu.server);
	profile = opts.is_ib ? profile_on_infiniband(opts.profile) : *opts.profile;
	sim = sim_create(&qemu.server.host, &profile, opts.cards, opts.ports,
			 opts.fw_latency_us * NSEC_PER_USEC);
	sim->num_gids = opts.gids;
	sim_add_vfs(sim, opts.vfs);
	if (!connect_outside(sim, &opts)) {
		sim_destroy(sim);
		return EXIT_FAILURE;
	}
	if (opts.has_switch && opts.is_ib && opts.cards)
		ib_switch_create(sim);
	else if (opts.has_switch)
		switch_create(sim);
	watch_signals();
	if (opts.control)
		control_listen(sim, opts.control);
	child.pid = qemu_launch(&qemu, sim, argv + optind);

	loop_run();

	if (opts.control)
		unlink(opts.control);
	captured = capture_close(sim->capture);
	if (sim->command_log && !close_command_log(sim->command_log))
		captured = false;
	if (opts.summary && !write_summary(sim, opts.summary))
		captured = false;
	faults = sim->stats.dma_faults;
	vu_server_destroy(&qemu.server);
	sim_destroy(sim);
	if (WIFSIGNALED(child.status))
		die("QEMU died: %s", strsignal(WTERMSIG(child.status)));
	if (faults)
		die("the guest had a card reach for memory that was not mapped, %lu times", faults);
	return captured ? WEXITSTATUS(child.status) : EXIT_FAILURE;
}
