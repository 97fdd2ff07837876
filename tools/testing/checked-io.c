// SPDX-License-Identifier: GPL-2.0
/*
 * Direct I/O whose record outlives a failure of the disk.
 *
 *	checked-io run RECORD DISK	write and read back, until SIGTERM or an error
 *	checked-io count RECORD		print how many writes have been acknowledged
 *	checked-io check RECORD DISK	compare the disk with the record
 *
 * The disk is cut into extents of many sizes. Each write of an extent has the next generation,
 * from which its contents follow. So each sector must be of the last generation that was
 * acknowledged, or of one that was tried since. The status is 1 for wrong data, and 2 for an error.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SECTOR 512
#define WORDS (SECTOR / sizeof(uint64_t))
#define THREADS 4
#define EXTENTS 32
#define SIZES 7
#define STRIDE (256 * 1024)

enum {
	WRONG = 1,
	FAILED
};

struct record {
	atomic_ulong writes;
	struct {
		uint32_t tried;
		uint32_t acknowledged;
	} extents[EXTENTS];
};

static struct record *record;
static int disk;
static atomic_bool is_stopping;

/* From what fits in a command's own capsule to what takes several work requests */
static size_t size_of(int extent)
{
	static const size_t sizes[SIZES] = { 4096, 8192, 36864, 4096, 131072, 16384, STRIDE };

	return sizes[extent % SIZES];
}

static uint64_t word_for(int extent, size_t index, uint32_t generation)
{
	return (uint64_t)generation << 32 | (extent * STRIDE + index);
}

static uint64_t *new_buffer(void)
{
	uint64_t *buffer = aligned_alloc(4096, STRIDE);

	if (!buffer)
		err(FAILED, "aligned_alloc");
	return buffer;
}

static void write_extent(int extent, uint64_t *buffer)
{
	uint32_t generation = ++record->extents[extent].tried;
	size_t size = size_of(extent);

	for (size_t i = 0; i < size / sizeof(*buffer); i++)
		buffer[i] = word_for(extent, i, generation);
	if (pwrite(disk, buffer, size, (off_t)extent * STRIDE) != (ssize_t)size)
		err(FAILED, "writing extent %d", extent);
	record->extents[extent].acknowledged = generation;
	record->writes++;
}

static void check_extent(int extent, uint64_t *buffer)
{
	uint32_t oldest = record->extents[extent].acknowledged;
	uint32_t newest = record->extents[extent].tried;
	size_t size = size_of(extent);

	memset(buffer, 0, size);
	if (pread(disk, buffer, size, (off_t)extent * STRIDE) != (ssize_t)size)
		err(FAILED, "reading extent %d", extent);
	for (size_t i = 0; i < size / sizeof(*buffer); i++) {
		uint32_t generation = buffer[i - i % WORDS] >> 32;

		if (generation < oldest || generation > newest ||
		    buffer[i] != word_for(extent, i, generation))
			errx(WRONG, "word %zu of extent %d is %#lx, for generations %u to %u", i,
			     extent, buffer[i], oldest, newest);
	}
}

static void *work(void *first)
{
	uint64_t *buffer = new_buffer();

	for (int extent = *(int *)first; !is_stopping; extent = (extent + THREADS) % EXTENTS) {
		write_extent(extent, buffer);
		check_extent(extent, buffer);
	}
	free(buffer);
	return NULL;
}

static void stop(int signal)
{
	is_stopping = true;
}

static void run(void)
{
	pthread_t threads[THREADS];
	int firsts[THREADS];

	signal(SIGTERM, stop);
	for (int i = 0; i < THREADS; i++) {
		firsts[i] = i;
		if (pthread_create(&threads[i], NULL, work, &firsts[i]))
			errx(FAILED, "cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void check(void)
{
	uint64_t *buffer = new_buffer();

	if (!record->writes)
		errx(FAILED, "nothing has been written");
	for (int extent = 0; extent < EXTENTS; extent++)
		if (record->extents[extent].acknowledged)
			check_extent(extent, buffer);
	free(buffer);
}

static void open_record(const char *path)
{
	int file = open(path, O_RDWR | O_CREAT, 0600);

	if (file < 0 || ftruncate(file, sizeof(*record)))
		err(FAILED, "%s", path);
	record = mmap(NULL, sizeof(*record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (record == MAP_FAILED)
		err(FAILED, "%s", path);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "count")) {
		open_record(argv[2]);
		printf("%lu\n", (unsigned long)record->writes);
		return 0;
	}
	if (argc != 4 || (strcmp(argv[1], "run") != 0 && strcmp(argv[1], "check") != 0))
		errx(FAILED, "usage: checked-io run|check RECORD DISK, or count RECORD");

	open_record(argv[2]);
	disk = open(argv[3], O_RDWR | O_DIRECT);
	if (disk < 0)
		err(FAILED, "%s", argv[3]);
	if (!strcmp(argv[1], "run"))
		run();
	else
		check();
	return 0;
}
