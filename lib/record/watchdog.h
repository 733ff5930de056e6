/*
 * watchdog: interrupts a write that a stalled reader blocks after a signal has asked for a stop.
 *
 * Signals are read between writes, so without it only SIGKILL would end such a recorder.
 */
#pragma once

#include "base/output.h"

#include <signal.h>
#include <time.h>

enum {
	PD_WATCHDOG_SECONDS = 5
};

/* A zeroed watchdog is inactive. It must not move while it is active. */
struct pd_watchdog {
	volatile sig_atomic_t is_stopping; /* set it once such a signal has been read */
	volatile sig_atomic_t has_bitten;
	struct pd_output *const *output;
	timer_t timer;
	uint64_t last_flushed;
	int idle_seconds;
};

/* Call it on the thread that writes. `*output` may become NULL. It takes SIGRTMIN over. */
void pd_watchdog_start(struct pd_watchdog *watchdog, struct pd_output *const *output);
void pd_watchdog_release(struct pd_watchdog *watchdog);
