/*
 * waits: the stages that work out off-CPU and wall-clock time.
 */
#pragma once

#include "base/diag.h"
#include "model/stage.h"

/* Whether pd-record says by this record that its waits are to be worked out. */
bool pd_asks_for_waits(const struct pd_record *record);

/*
 * Adds the samples of off-cpu and cpu-unsampled to those of a reader, which it takes over. It lies
 * before the machine, so that the last waits of an input are resolved by that input's maps.
 * `first` is the record that asked, or NULL if `needs` do. The input's name is borrowed.
 */
struct pd_stage *pd_waits_new(struct pd_stage *reader, const struct pd_record *first,
			      unsigned needs, const char *input_name, struct pd_names *names,
			      struct pd_diag *diag);

/* Gives those two events and the clock as the event wall. NULL unless `needs` asks for that. */
struct pd_stage *pd_wall_new(unsigned needs, struct pd_names *names, struct pd_diag *diag);
