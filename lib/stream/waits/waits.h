/*
 * waits: the stages that compute off-CPU and wall-clock time.
 */
#pragma once

#include "base/diag.h"
#include "model/stage.h"

/* Whether this record is pd-record's request to compute the waits. */
bool pd_asks_for_waits(const struct pd_record *record);

/*
 * Adds off-cpu and cpu-unsampled samples to those of `reader`, which it takes ownership of. It
 * comes before the machine is fed, so that an input's last waits are resolved with that input's
 * mappings. `first` is the record that requested waits, or NULL if `needs` does. The input's name
 * is borrowed.
 */
struct pd_stage *pd_waits_new(struct pd_stage *reader, const struct pd_record *first,
			      unsigned needs, const char *input_name, struct pd_names *names,
			      struct pd_diag *diag);

/* Gives those two events and the clock as the event wall. NULL unless `needs` asks for that. */
struct pd_stage *pd_wall_new(unsigned needs, struct pd_names *names, struct pd_diag *diag);
