/*
 * values: reads the values of the recorder's options. A mistake fails the diag as bad usage.
 */
#pragma once

#include "record/options.h"

/* Adds to `ids` from a comma-separated list. */
bool pd_parse_task_ids(struct pd_text text, struct pd_numbers *ids, struct pd_diag *diag);
/* Adds those that run now, but for the caller's own. `user` is a name or a number. */
bool pd_add_processes_of_user(const char *user, struct pd_numbers *pids, struct pd_diag *diag);
/* A clock's number or name, as in "mono" or "CLOCK_BOOTTIME". */
bool pd_parse_clock(struct pd_text text, clockid_t *clock, struct pd_diag *diag);
/* Pages, or bytes if there is a unit. Rounded up to a power of two. */
bool pd_parse_ring_size(struct pd_text text, uint64_t *size, struct pd_diag *diag);
/* Milliseconds, as in perf, unless there is a unit. Gives nanoseconds. */
bool pd_parse_delay(struct pd_text text, uint64_t *delay, struct pd_diag *diag);
/* A comma-separated list of "signal", a time and a size. */
bool pd_parse_rotation(struct pd_text text, struct pd_rotation *rotation, struct pd_diag *diag);
void pd_add_cgroups(struct pd_record_options *options, const char *names);

/* Refuses options that contradict each other. */
bool pd_check_record_options(const struct pd_record_options *options, struct pd_diag *diag);
void pd_record_options_release(struct pd_record_options *options);
