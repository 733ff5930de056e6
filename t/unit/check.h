/*
 * check: what a unit test needs. Each is one program, run by a suite; include this once.
 */
#pragma once

#include "base/alloc.h"

#include <stdio.h>

#define CHECK(condition)                                                                           \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);    \
			exit(1);                                                                   \
		}                                                                                  \
	} while (0)

void pd_out_of_memory(void)
{
	abort();
}
