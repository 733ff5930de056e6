/*
 * spool: records that wait in $TMPDIR, as lines, to be given again once all have been seen.
 */
#pragma once

#include "base/diag.h"
#include "model/stage.h"

struct pd_spool *pd_spool_new(struct pd_names *names, struct pd_diag *diag);
void pd_spool_free(struct pd_spool *spool);

bool pd_spool_put(struct pd_spool *spool, const struct pd_record *record);
/* After the last put. Samples are whole, but no record has an input. NULL as for a stage. */
struct pd_record *pd_spool_next(struct pd_spool *spool);
