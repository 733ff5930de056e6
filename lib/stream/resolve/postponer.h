/*
 * postponer: keeps samples by the file that they hit, and later names and sums many at once.
 *
 * It serves a sink that has `put_sum`, where lanes cannot: among many short processes. Another
 * thread loads the symbols meanwhile, and each function is then looked up once for all its samples.
 */
#pragma once

#include "model/stage.h"
#include "stream/resolve/lookup.h"

/* It borrows both. */
struct pd_postponer *pd_postponer_new(struct pd_lookup *lookup, struct pd_sink *sink);
void pd_postponer_free(struct pd_postponer *postponer);
PD_DEFINE_AUTO(pd_postponer)

/*
 * Returns the first of that stage's records that it does not keep, or NULL at the end. It gives the
 * sink all sums first if the record ends an input or has caused a sweep, as the locator will then
 * forget its files. Passing names outlive one sweep.
 */
struct pd_record *pd_postponer_next(struct pd_postponer *postponer, struct pd_stage *earlier);
/* Whether it has taken samples from the reader that it is still to return. */
bool pd_postponer_is_behind(const struct pd_postponer *postponer);
