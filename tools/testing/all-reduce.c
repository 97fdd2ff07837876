// SPDX-License-Identifier: GPL-2.0
/* Two or more MPI ranks add up a megabyte of numbers, and each checks every sum. */
#include <mpi.h>
#include <stdio.h>

#define COUNT (1 << 18)

static int own[COUNT], sums[COUNT];

int main(int argc, char **argv)
{
	int rank, ranks, wrong = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	for (int i = 0; i < COUNT; i++)
		own[i] = i + rank;
	MPI_Allreduce(own, sums, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	for (int i = 0; i < COUNT; i++)
		wrong += sums[i] != ranks * i + ranks * (ranks - 1) / 2;
	printf("rank %d of %d: %d wrong sums\n", rank, ranks, wrong);
	MPI_Finalize();
	return !!wrong;
}
