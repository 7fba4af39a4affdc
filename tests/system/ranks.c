/* An MPI job that writes a line for each step, and deadlocks once there is a file `deadlock`. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, stops = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    FILE *steps = rank == 0 ? fopen("steps", "w") : NULL;
    for (int step = 0; !stops; step++) {
        for (double start = MPI_Wtime(); MPI_Wtime() < start + 2;)
            continue;
        if (steps) {
            fprintf(steps, "step %d\n", step);
            fflush(steps);
            stops = access("deadlock", F_OK) == 0;
        }
        MPI_Bcast(&stops, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    MPI_Recv(&stops, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
