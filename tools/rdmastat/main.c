// SPDX-License-Identifier: GPL-2.0
/* rdmastat: speed, traffic, errors and resources of RDMA devices. See rdmastat.1. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <locale.h>

#include "rdmastat.h"

#define EXIT_USAGE 2
#define MAX_INTERVAL 86400

static const char help[] =
	"usage: rdmastat [OPTION...] [COMMAND] [NAME...]\n"
	"Show the speed, traffic, errors and resources of RDMA devices.\n"
	"A NAME is a device, a port such as mlx5_0/1, a netdev or a bond.\n"
	"\n"
	"Commands:\n"
	"  show     a table of ports (the default)\n"
	"  res      the resources of each process\n"
	"  watch    the ports, with bars, until q is pressed\n"
	"  events   a line for each change of a speed, port or device\n"
	"  check    what keeps a port slow or dead, and what to run; status 3 if any\n"
	"\n"
	"Options:\n"
	"  -i, --interval SECONDS   show, watch, check: measure for this long (1);\n"
	"                           show and check take 0 for no measurement\n"
	"  -n, --count N            watch, events: stop after N frames or lines\n"
	"  -t, --tos N              check: the programs' type of service (rdma_cm's)\n"
	"  -j, --json               print JSON, one document a line\n"
	"  -p, --prometheus         show, res: print Prometheus's text format\n"
	"  -h, --help               print this\n"
	"  -V, --version            print the version\n";

static void show(const struct options *options)
{
	struct sample sample;

	sample_take_twice(&sample, options, WITH_SPEED | WITH_COUNTERS | WITH_SUMMARY);
	if (options->format == FORMAT_JSON)
		json_print_ports(&sample);
	else if (options->format == FORMAT_PROMETHEUS)
		prometheus_print_ports(&sample);
	else
		text_print_ports(stdout, &sample);
	sample_free(&sample);
}

static void show_owners(const struct options *options)
{
	struct sample sample;

	sample_take(&sample, options, WITH_OWNERS);
	require_devices(&sample, options);
	if (options->format == FORMAT_JSON)
		json_print_owners(&sample);
	else if (options->format == FORMAT_PROMETHEUS)
		prometheus_print_owners(&sample);
	else
		text_print_owners(&sample);
	sample_free(&sample);
}

/* @takes has the letters of the options that mean something to it. */
static const struct command {
	const char *name;
	const char *takes;
	void (*run)(const struct options *options);
} commands[] = {
	{ "show", "ijp", show },	   { "res", "jp", show_owners }, { "watch", "ijn", watch },
	{ "events", "jn", follow_events }, { "check", "ijt", check },
};

static const struct option long_options[] = {
	{ "interval", required_argument, NULL, 'i' }, { "count", required_argument, NULL, 'n' },
	{ "json", no_argument, NULL, 'j' },	      { "prometheus", no_argument, NULL, 'p' },
	{ "tos", required_argument, NULL, 't' },      { "version", no_argument, NULL, 'V' },
	{ "help", no_argument, NULL, 'h' },	      {},
};

static __noreturn void misused(const char *how)
{
	warn_user("%s; see rdmastat --help", how);
	exit(EXIT_USAGE);
}

static const char *skip_space(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

static double parse_interval(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || *skip_space(end + (tolower((unsigned char)*end) == 's')) ||
	    !(seconds >= 0 && seconds <= MAX_INTERVAL))
		misused(text_of("the interval is 0 to %d seconds, not '%s'", MAX_INTERVAL,
				printable(text)));
	return seconds;
}

static unsigned long parse_count(const char *text)
{
	unsigned long count;
	char *end;

	errno = 0;
	count = strtoul(text, &end, 10);
	if (!isdigit((unsigned char)*skip_space(text)) || *skip_space(end) || errno || !count)
		misused(text_of("the count is a number from 1 up, not '%s'", printable(text)));
	return count;
}

static int parse_tos(const char *text)
{
	char *end;
	long tos = strtol(text, &end, strcasestr(text, "0x") ? 16 : 10);

	if (end == text || *skip_space(end) || tos < 0 || tos > UINT8_MAX)
		misused(text_of("a type of service is 0 to 255, not '%s'", printable(text)));
	return (int)tos;
}

/* @given gets a mark for the letter of each option. */
static void parse_options(int argc, char **argv, struct options *options, bool *given)
{
	int letter;

	while ((letter = getopt_long(argc, argv, ":i:n:t:jphV", long_options, NULL)) != -1) {
		given[letter] = true;
		switch (letter) {
		case 'i':
			options->interval = parse_interval(optarg);
			break;
		case 'n':
			options->count = parse_count(optarg);
			break;
		case 't':
			options->tos = parse_tos(optarg);
			break;
		case 'j':
			options->format = FORMAT_JSON;
			break;
		case 'p':
			options->format = FORMAT_PROMETHEUS;
			break;
		case 'h':
		case 'V':
			fputs(letter == 'h' ? help : "rdmastat " VERSION "\n", stdout);
			flush_output();
			exit(EXIT_SUCCESS);
		case ':':
			misused(text_of("%s needs a value", printable(argv[optind - 1])));
		default:
			/* For a long option that has a value it should not, optopt is ours. */
			misused(text_of("bad option %s",
					printable(optopt && !strchr("jphV", optopt) ?
							  text_of("-%c", optopt) :
							  argv[optind - 1])));
		}
	}
}

static const struct command *take_command(char ***args)
{
	for (size_t i = 0; **args && i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(**args, commands[i].name)) {
			++*args;
			return &commands[i];
		}
	}
	return commands;
}

int main(int argc, char **argv)
{
	struct options options = { .interval = 1, .tos = UNKNOWN };
	const struct command *command;
	bool given[128] = {};

	setlocale(LC_CTYPE, "");
	parse_options(argc, argv, &options, given);
	options.devices = argv + optind;
	command = take_command(&options.devices);

	for (const struct option *option = long_options; option->name; option++)
		if (given[option->val] && !strchr(command->takes, option->val))
			misused(text_of("%s takes no --%s", command->name, option->name));
	if (given['j'] && given['p'])
		misused("choose either --json or --prometheus");
	if (given['i'] && given['p'])
		misused("--prometheus gives totals, and takes no --interval");
	/* Prometheus works out rates for itself. */
	if (given['p'])
		options.interval = 0;
	if (command->run == watch && options.interval <= 0)
		misused("watch needs an interval above 0");

	/* Both formats are UTF-8 whatever the user's locale is. ASCII is part of that. */
	if (options.format != FORMAT_TEXT && !setlocale(LC_CTYPE, "C.UTF-8"))
		setlocale(LC_CTYPE, "C");
	command->run(&options);
	flush_output();
	return EXIT_SUCCESS;
}
