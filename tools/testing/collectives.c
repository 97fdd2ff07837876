// SPDX-License-Identifier: GPL-2.0
/* MPI ranks add up a megabyte of numbers, then exchange parts of it. Each checks all it gets. */
#include <mpi.h>
#include <stdio.h>

#define COUNT (1 << 18)

static int own[COUNT], got[COUNT];

int main(int argc, char **argv)
{
	char host[MPI_MAX_PROCESSOR_NAME];
	int rank, ranks, part, length, wrong = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	MPI_Get_processor_name(host, &length);
	for (int i = 0; i < COUNT; i++)
		own[i] = i + rank;

	MPI_Allreduce(own, got, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	for (int i = 0; i < COUNT; i++)
		wrong += got[i] != ranks * i + ranks * (ranks - 1) / 2;

	part = COUNT / ranks;
	MPI_Alltoall(own, part, MPI_INT, got, part, MPI_INT, MPI_COMM_WORLD);
	for (int i = 0; i < part * ranks; i++)
		wrong += got[i] != rank * part + i % part + i / part;

	printf("rank %d of %d on %s: %d wrong\n", rank, ranks, host, wrong);
	MPI_Finalize();
	return !!wrong;
}
