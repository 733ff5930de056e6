/*
 * spool: stores records in $TMPDIR, as lines, so that they can be read back after all were seen.
 */
#pragma once

#include "base/diag.h"
#include "model/stage.h"

struct pd_spool *pd_spool_new(struct pd_names *names, struct pd_diag *diag);
void pd_spool_free(struct pd_spool *spool);

bool pd_spool_put(struct pd_spool *spool, const struct pd_record *record);
/* Call it after the last put. Records have no `input`. Returns NULL at the end or on a failure. */
struct pd_record *pd_spool_next(struct pd_spool *spool);
