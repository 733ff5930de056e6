/*
 * command: the child process that runs the recorded command. It waits while events are opened on
 * it.
 */
#pragma once

#include "base/diag.h"

#include <signal.h>

enum {
	PD_STATUS_RECORDER_FAILED = 125,
	PD_STATUS_CANNOT_RUN = 126,
	PD_STATUS_NOT_FOUND = 127,
	PD_STATUS_SIGNALLED = 128, /* plus the signal's number */
};

/* A zeroed struct is no command. */
struct pd_command {
	pid_t pid; /* 0 once it has been waited for */
	const char *name;
	int channel; /* send a byte to let it exec; an errno comes back on failure */
	int status;  /* as a shell would give it */
};

/* `mask` is the signal mask that it is to have. */
bool pd_command_prepare(struct pd_command *command, char **words, const sigset_t *mask,
			bool output_to_stderr, struct pd_diag *diag);
/* Returns once the command is running. On failure, the child has exited and `status` is set. */
bool pd_command_start(struct pd_command *command, struct pd_diag *diag);
/* Ends one that was prepared and never started. */
void pd_command_cancel(struct pd_command *command);
/* Does not wait. */
bool pd_command_is_running(struct pd_command *command);
void pd_command_terminate(const struct pd_command *command);
