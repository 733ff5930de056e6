/*
 * recorder: runs one recording, from launching the command to printing the final summary.
 *
 * It takes over the process's signals and descriptor limit, so call it on the main thread.
 */
#pragma once

#include "record/options.h"

/* The exit status: the command's, or one of command.h's after failing the diag. */
int pd_recorder_run(struct pd_recorder_options *options, struct pd_diag *diag);
/* A dry run: prints each event's attr at level PD_DETAIL, and opens none. */
bool pd_recorder_rehearse(struct pd_recorder_options *options, struct pd_diag *diag);
