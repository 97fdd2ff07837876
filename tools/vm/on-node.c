// SPDX-License-Identifier: GPL-2.0
/*
 * on-node: in a guest, run a command on what looks like the machine of one card.
 *
 * A node's network namespace comes from --net. Its host name, System V IPC, shared memory and
 * boot id are made at its first use, and last in /run/nodes. Each command gets mounts of its own
 * that show those, and that hide the other cards' RDMA devices.
 */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#define NODES "/run/nodes"
#define FIRST_SLOT 4 /* card 0's on the PCI bus */
#define FAILED 125

static const char usage[] = "usage: on-node N COMMAND [ARG...]\n"
			    "Run COMMAND on the node of card N, whose name is nodeN.\n";

static unsigned int node;

/* The result lasts until we exit. */
static __attribute__((format(printf, 1, 2))) char *text(const char *format, ...)
{
	va_list args;
	char *result;

	va_start(args, format);
	if (vasprintf(&result, format, args) < 0)
		err(FAILED, "cannot go on");
	va_end(args);
	return result;
}

static int must(int result, const char *what)
{
	if (result < 0)
		err(FAILED, "node%u: %s", node, what);
	return result;
}

static void enter(const char *namespace)
{
	must(setns(must(open(namespace, O_RDONLY | O_CLOEXEC), namespace), 0), namespace);
}

static void bind(const char *from, const char *to)
{
	must(mount(from, to, NULL, MS_BIND, NULL), to);
}

static int create(const char *path)
{
	return must(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644), path);
}

static void make_node(const char *dir)
{
	int uuid = must(open("/proc/sys/kernel/random/uuid", O_RDONLY | O_CLOEXEC), "uuid");
	const char *name = text("node%u", node);
	char id[64] = {};

	mkdir(dir, 0755);
	mkdir(text("%s/shm", dir), 0755);
	must(mount("shm", text("%s/shm", dir), "tmpfs", 0, NULL), "shared memory");
	must(unshare(CLONE_NEWUTS | CLONE_NEWIPC), "new namespaces");
	must(sethostname(name, strlen(name)), "host name");
	create(text("%s/uts", dir));
	bind("/proc/self/ns/uts", text("%s/uts", dir));
	create(text("%s/ipc", dir));
	bind("/proc/self/ns/ipc", text("%s/ipc", dir));
	must((int)read(uuid, id, sizeof(id) - 1), "uuid");
	must(dprintf(create(text("%s/boot_id", dir)), "%s", id), "boot id");
}

static void make_node_once(const char *dir)
{
	int lock;

	mkdir(NODES, 0755);
	lock = must(open(NODES, O_RDONLY | O_CLOEXEC), NODES);
	must(flock(lock, LOCK_EX), NODES);
	if (access(text("%s/boot_id", dir), F_OK))
		make_node(dir);
	close(lock);
}

/* Whether an entry of a class in sysfs is of one of the card's PFs, or of a VF or SF of those */
static bool is_ours(const char *entry)
{
	const char *slot = text("/0000:00:%02x.", FIRST_SLOT + node);
	char path[PATH_MAX];

	return (realpath(text("%s/device/physfn", entry), path) || realpath(entry, path)) &&
	       strstr(path, slot);
}

/* Cover @dir with one that has only the entries that @keep accepts. Links stay links. */
static void filter(const char *dir, bool (*keep)(const char *name))
{
	const char *copy = NODES "/filtered";
	DIR *entries = opendir(dir);
	const struct dirent *entry;

	if (!entries)
		return;
	mkdir(copy, 0755);
	must(mount("node", copy, "tmpfs", 0, "mode=755"), copy);
	while ((entry = readdir(entries))) {
		const char *from = text("%s/%s", dir, entry->d_name),
			   *to = text("%s/%s", copy, entry->d_name);
		char target[PATH_MAX];
		struct stat file;

		if (*entry->d_name == '.' || !keep(entry->d_name) || stat(from, &file))
			continue;
		if (S_ISCHR(file.st_mode))
			must(mknod(to, file.st_mode, file.st_rdev) ?: chmod(to, file.st_mode), to);
		else if (realpath(from, target))
			must(symlink(target, to), to);
	}
	closedir(entries);
	must(mount(copy, dir, NULL, MS_MOVE, NULL), dir);
}

static bool is_our_device(const char *name)
{
	return is_ours(text("/sys/class/infiniband/%s", name));
}

/* libibverbs leaves out a device that has no file. */
static bool is_our_file(const char *name)
{
	return !strcmp(name, "rdma_cm") || is_ours(text("/sys/class/infiniband_verbs/%s", name)) ||
	       is_ours(text("/sys/class/infiniband_mad/%s", name));
}

static void mount_node(const char *dir)
{
	must(unshare(CLONE_NEWNS), "new mounts");
	must(mount(NULL, "/", NULL, MS_SLAVE | MS_REC, NULL), "new mounts");
	/* sysfs shows the netdevs of the namespace that mounted it. */
	if (node)
		must(mount("sys", "/sys", "sysfs", 0, NULL), "/sys");
	bind(text("%s/shm", dir), "/dev/shm");
	bind(text("%s/boot_id", dir), "/proc/sys/kernel/random/boot_id");
	filter("/dev/infiniband", is_our_file);
	filter("/sys/class/infiniband", is_our_device);
}

/* 3, or node3 */
static void choose_node(const char *word)
{
	const char *digits = word + strspn(word, " \t");
	unsigned long number;
	char *end;

	digits += strncasecmp(digits, "node", strlen("node")) ? 0 : strlen("node");
	number = strtoul(digits, &end, 10);
	if (access("/run/hostfile", F_OK))
		errx(FAILED, "there are nodes only in a guest that has cards and --net");
	if (end == digits || end[strspn(end, " \t\r\n")] ||
	    (number && access(text("/run/netns/card%lu", number), F_OK)))
		errx(FAILED, "there is no node '%s'; /run/hostfile lists them", word);
	node = number;
}

int main(int argc, char **argv)
{
	const char *dir, *cwd = get_current_dir_name();

	if (argc == 2 && !strcmp(argv[1], "--version"))
		return puts("on-node " VERSION) < 0;
	if (argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")))
		return fputs(usage, stdout) < 0;
	if (argc < 3) {
		fputs(usage, stderr);
		return FAILED;
	}
	choose_node(argv[1]);
	dir = text(NODES "/%u", node);

	/* The caller may be on another node. */
	enter("/proc/1/ns/mnt");
	make_node_once(dir);
	enter(node ? text("/run/netns/card%u", node) : "/proc/1/ns/net");
	enter(text("%s/uts", dir));
	enter(text("%s/ipc", dir));
	mount_node(dir);
	must(cwd ? chdir(cwd) : -1, "the current directory");
	setenv("HOSTNAME", text("node%u", node), true);
	execvp(argv[2], argv + 2);
	err(errno == ENOENT ? 127 : 126, "%s", argv[2]);
}
