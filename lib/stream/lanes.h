/*
 * lanes: takes long stretches of samples through the stages and the sink on all threads of a crew.
 *
 * It steps in between two records, and leaves the stages and the sink as if they had been given
 * each sample of the stretch in turn. model/lane.h tells how.
 */
#pragma once

#include "base/task.h"
#include "model/stage.h"

/* Samples in a row before it is worth asking for a stretch. */
#define PD_SAMPLES_BEFORE_LANES 256

/* NULL unless the sink, and each stage after the inputs, has lanes. It borrows its arguments. */
struct pd_lanes *pd_lanes_new(struct pd_stage *last, struct pd_sink *sink, struct pd_crew *crew);
/* Free it before the sink is finished. */
void pd_lanes_free(struct pd_lanes *lanes);
PD_DEFINE_AUTO(pd_lanes)

/*
 * Call it after a sample. It moves those that follow, for as long as that pays, and sets `rest` to
 * the number of samples in a row after which to call it again. False after a failure.
 */
bool pd_lanes_run(struct pd_lanes *lanes, uint64_t *rest);
