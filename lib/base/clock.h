/*
 * clock: the system's times as nanoseconds.
 */
#pragma once

#include "base/text.h"

#include <time.h>

/* A time before the clock's start is 0. */
static inline uint64_t pd_nanoseconds_of(struct timespec time)
{
	return time.tv_sec < 0 ? 0 : time.tv_sec * PD_NANOSECONDS + time.tv_nsec;
}

static inline uint64_t pd_clock_now(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return pd_nanoseconds_of(now);
}
