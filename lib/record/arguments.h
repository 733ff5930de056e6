/*
 * arguments: reads a process's arguments from /proc, and checks that they belong to the right
 * program.
 *
 * No kernel record holds them. By the time pd-record sees an exec, the process may have exited or
 * run another program, and its pid may have been reused.
 */
#pragma once

#include "record/ring.h"

/*
 * The arguments, joined by spaces, of the program that the process ran at the ring buffers' current
 * record. May be NULL. The caller frees them. Set `is_starting` if that record is its exec.
 */
char *pd_read_arguments(const struct pd_rings *rings, int pid, bool is_starting);
