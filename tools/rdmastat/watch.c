// SPDX-License-Identifier: GPL-2.0
/* rdmastat watch. On a terminal it redraws the screen; elsewhere one frame follows another. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "rdmastat.h"

#define PARTS (WITH_SPEED | WITH_COUNTERS | WITH_SUMMARY)

/* The other screen, no cursor and no wrapping of long lines; and back */
#define ENTER_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN "\033[?7h\033[?25h\033[?1049l"
#define HOME "\033[H"
#define CLEAR_LINE "\033[2K"
#define CLEAR_BELOW "\033[J"

static struct termios saved_keys;
static bool has_screen, has_keys;

static void enter_screen(void)
{
	struct termios keys;

	has_screen = true;
	fputs(ENTER_SCREEN, stdout);
	has_keys = !tcgetattr(STDIN_FILENO, &saved_keys);
	if (!has_keys)
		return;
	keys = saved_keys;
	keys.c_lflag &= ~(ICANON | ECHO);
	keys.c_cc[VMIN] = 1;
	tcsetattr(STDIN_FILENO, TCSANOW, &keys);
}

static void leave_screen(void)
{
	if (!has_screen)
		return;
	has_screen = false;
	fputs(LEAVE_SCREEN, stdout);
	fflush(stdout);
	if (has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved_keys);
}

static void draw_screen(const struct sample *sample, const struct options *options)
{
	struct winsize size = {};
	char *frame, *rest;
	size_t len;
	FILE *out = checked(open_memstream(&frame, &len));

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row || !size.ws_col)
		size = (struct winsize){ .ws_row = 24, .ws_col = 80 };
	fprintf(out, "rdmastat, every %g s; q quits\n\n", options->interval);
	text_print_bars(out, sample, size.ws_col);
	fclose(out);

	fputs(HOME, stdout);
	rest = checked(frame);
	for (int row = 0; rest && row < size.ws_row; row++)
		printf("%s" CLEAR_LINE "%s", row ? "\n" : "", strsep(&rest, "\n"));
	if (!rest)
		fputs(CLEAR_BELOW, stdout);
	free(frame);
}

static void draw(const struct sample *sample, const struct options *options)
{
	if (has_screen)
		draw_screen(sample, options);
	else if (options->format == FORMAT_JSON)
		json_print_ports(sample);
	else
		text_print_bars(stdout, sample, 80);
	flush_output();
}

/* Signals come through a descriptor, so that none leaves the terminal changed. */
static int take_signals(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH };
	sigset_t set;
	int fd;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&set, signals[i]);
	fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (fd < 0)
		die("cannot wait for signals: %s", strerror(errno));
	sigprocmask(SIG_BLOCK, &set, NULL);
	return fd;
}

/* Returns whether to go on. */
static bool handle_signal(int fd)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo == SIGTSTP) {
		leave_screen();
		raise(SIGSTOP);
		enter_screen();
	}
	return info.ssi_signo == SIGTSTP || info.ssi_signo == SIGWINCH;
}

/* Wait out the interval. Returns whether to go on. */
static bool pause_between(const struct sample *sample, const struct options *options, int signals)
{
	double left, deadline = now() + options->interval;

	while ((left = deadline - now()) > 0) {
		struct pollfd fds[] = { { signals, POLLIN },
					{ has_keys ? STDIN_FILENO : -1, POLLIN } };
		char key;

		if (poll(fds, ARRAY_SIZE(fds), (int)(left * 1000) + 1) <= 0)
			continue;
		if (fds[0].revents && !handle_signal(signals))
			return false;
		if (fds[1].revents && (read(STDIN_FILENO, &key, 1) != 1 || key == 'q'))
			return false;
		draw(sample, options);
	}
	return true;
}

void watch(const struct options *options)
{
	struct sample sample, earlier;
	int signals = -1;

	sample_take(&sample, options, PARTS);
	require_devices(&sample, options);
	/* With a count, the frames are to stay after the end. */
	if (options->format == FORMAT_TEXT && !options->count && isatty(STDOUT_FILENO)) {
		signals = take_signals();
		before_exit(leave_screen);
		enter_screen();
		draw(&sample, options);
	}

	for (unsigned long frame = 0; !options->count || frame < options->count; frame++) {
		if (!pause_between(&sample, options, signals))
			break;
		earlier = sample;
		sample_take(&sample, options, PARTS);
		sample_add_rates(&sample, &earlier);
		sample_free(&earlier);
		draw(&sample, options);
	}
	leave_screen();
	sample_free(&sample);
}
