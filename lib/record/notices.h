/*
 * notices: what the recorder tells its user as it starts and when it is done.
 */
#pragma once

#include "record/transcriber.h"

/* Where the kernel granted less than was asked for. */
void pd_say_what_was_granted(const struct pd_recorder_options *options, struct pd_diag *diag);
/* The closing line: samples, size, and every loss with its remedy. */
void pd_say_totals(const struct pd_transcriber *transcriber, struct pd_diag *diag);
