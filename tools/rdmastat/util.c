// SPDX-License-Identifier: GPL-2.0
/* Errors, memory, files and text. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "rdmastat.h"

/* Room for a name whose every byte is escaped, and some text around it */
#define STRING_SIZE (8 * NAME_SIZE)
#define LONGEST_ESCAPE sizeof("\\xff")
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:"

static void (*last_wish)(void);

static __printf(1, 0) void report(const char *fmt, va_list args)
{
	fputs("rdmastat: ", stderr);
	vfprintf(stderr, fmt, args);
	fputc('\n', stderr);
}

void warn_user(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(fmt, args);
	va_end(args);
}

/* die() calls @undo first, so that its message is not lost with the screen. */
void before_exit(void (*undo)(void))
{
	last_wish = undo;
}

void die(const char *fmt, ...)
{
	va_list args;

	if (last_wish)
		last_wish();
	va_start(args, fmt);
	report(fmt, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

void *checked(void *allocated)
{
	if (!allocated)
		die("out of memory");
	return allocated;
}

/* @items is the address of the array's pointer. It has room up to the next power of two. */
void *append(void *items, size_t *count, size_t size)
{
	char *array;

	memcpy(&array, items, sizeof(array));
	if (!(*count & (*count - 1)))
		array = checked(reallocarray(array, *count ? 2 * *count : 1, size));
	memcpy(items, &array, sizeof(array));
	return memset(array + (*count)++ * size, 0, size);
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %s", strerror(errno));
}

/* Read a short file, less its last newline. Returns 0 or the errno. */
int read_file(char *text, size_t size, const char *path_fmt, ...)
{
	char path[PATH_MAX];
	int fd, error;
	va_list args;
	ssize_t len;

	va_start(args, path_fmt);
	vsnprintf(path, sizeof(path), path_fmt, args);
	va_end(args);

	text[0] = '\0';
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return errno;
	len = read(fd, text, size - 1);
	error = len < 0 ? errno : 0;
	close(fd);
	if (len > 0)
		text[len - (text[len - 1] == '\n')] = '\0';
	return error;
}

static char *next_string(void)
{
	static char strings[16][STRING_SIZE];
	static size_t next;

	return strings[next++ % ARRAY_SIZE(strings)];
}

const char *text_of(const char *fmt, ...)
{
	char *text = next_string();
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, STRING_SIZE, fmt, args);
	va_end(args);
	return text;
}

/*
 * Any process chooses its own name. Of it, only characters that take up room in
 * this locale stay as they are. Other bytes, and the backslash, become \xNN.
 */
const char *printable(const char *name)
{
	char *text = next_string(), *at = text;

	while (*name && at + MB_LEN_MAX + LONGEST_ESCAPE < text + STRING_SIZE) {
		mbstate_t state = {};
		wchar_t wide;
		size_t len = mbrtowc(&wide, name, strlen(name), &state);

		if (len <= MB_LEN_MAX && wcwidth(wide) > 0 && wide != L'\\') {
			at = mempcpy(at, name, len);
			name += len;
		} else {
			at += sprintf(at, "\\x%02x", (unsigned char)*name++);
		}
	}
	*at = '\0';
	return text;
}

/* As one word of a shell command, which bash reads back as @name */
const char *quoted(const char *name)
{
	char *text = next_string(), *at = text;

	if (!name[strspn(name, PLAIN)])
		return name;
	at = stpcpy(at, "$'");
	for (; *name && at + LONGEST_ESCAPE + 1 < text + STRING_SIZE; name++)
		at += sprintf(at, strchr(PLAIN, *name) ? "%c" : "\\x%02x", (unsigned char)*name);
	stpcpy(at, "'");
	return text;
}

/* Such as "12.5 Gb/s". An UNKNOWN value is a dash. */
const char *with_prefix(double value, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t i = 0;

	if (value < 0)
		return "-";
	for (; value >= 999.5 && i < ARRAY_SIZE(prefixes) - 1; i++)
		value /= 1000;
	return text_of("%.3g %s%s", value, prefixes[i], unit);
}
