/*
 * signals: the signals that control a recording. They are read from a descriptor, so that none
 * interrupts a write.
 */
#pragma once

#include "base/diag.h"

#include <signal.h>

enum pd_request {
	PD_REQUEST_STOP = 1 << 0,
	PD_REQUEST_TERMINATE = 1 << 1, /* the command did not get the signal too */
	PD_REQUEST_ROTATE = 1 << 2,
};

struct pd_signals {
	int fd; /* also readable when a child ends */
	sigset_t earlier_mask;
};

/* Call it before any thread starts. The signals stay blocked permanently. */
bool pd_signals_catch(struct pd_signals *signals, struct pd_diag *diag);
/* The set of requests since the last call. Does not wait. */
unsigned pd_signals_take(const struct pd_signals *signals);
/* Whether the next take would ask to stop. Safe in a signal handler. */
bool pd_signals_stop_is_pending(void);
/* If a write met a closed pipe, this is where SIGPIPE ends the process. */
void pd_signals_release(struct pd_signals *signals);
