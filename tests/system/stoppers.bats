#!/usr/bin/env bats
# Real mounts and MPI jobs under the watch. The machine must be idle, with two cores or more.
load ../cli/helpers
load under-watch

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# shellcheck disable=SC2154 # start_watch sets it
teardown() { kill "$watch" ${job:+"$job"}; }

# ranks COUNT [COMMAND]...: they write their steps, and deadlock once there is a file `deadlock`.
ranks() {
    # Open MPI uses the loopback only if that is the one address.
    ip address del 127.0.0.2/8 dev lo 2>/dev/null || true
    mpicc -o ranks -x c - <<'END'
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
END
    timeout 400 "${@:2}" mpirun --oversubscribe --bind-to none -np "$1" ./ranks </dev/null >/dev/null 2>&1 3>&- &
    job=$!
}

@test "a remount" {
    mount -t tmpfs none /var/tmp
    start_watch
    mount -o remount,ro /var/tmp
    named mount-lost 20 /var/tmp >&3
    sleep 10 && umount /var/tmp
    named_again mount-lost
}

@test "a hung FUSE mount" {
    start_watch
    mkdir hung && exec {fuse}<>/dev/fuse
    mount -n -i -t fuse -o "fd=$fuse,rootmode=40000,user_id=0,group_id=0" none hung
    named hung-io 60 /hung >&3
    sleep 10 && exec {fuse}>&-
    umount hung
    named_again hung-io
}

@test "ranks that are bound to one core" {
    start_watch
    ranks 4 taskset -c 0
    named cpu-binding 60 'ranks, pid' >&3
    sleep 10
    named_again cpu-binding
}

@test "ranks that had been writing, and deadlock" {
    start_watch
    ranks 2
    sleep 90
    run -1 named_again hung-job
    touch deadlock
    named hung-job 180 'ranks, pid' >&3
    sleep 10
    named_again hung-job
}
