/*
 * arguments: reads a process's arguments from /proc, and makes sure whose they are.
 *
 * No record of the kernel's holds them. By the time that an exec is heard of, the process may have
 * ended or run another program, and its number may be another's.
 */
#pragma once

#include "record/ring.h"

/*
 * Those of the program that the process ran as of the rings' current record, with spaces between
 * them; or NULL. The caller frees them. `is_starting` if that record is its exec.
 */
char *pd_read_arguments(const struct pd_rings *rings, int pid, bool is_starting);
