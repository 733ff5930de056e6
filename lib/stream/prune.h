/*
 * prune: passes on the samples and only the other records that they need, so that the output
 * reveals nothing about other processes. All records are spooled in $TMPDIR until the end.
 */
#pragma once

#include "base/diag.h"
#include "model/stage.h"

/* Takes ownership of `writer`, which must write a stream. Returns NULL if `writer` is NULL. */
struct pd_sink *pd_pruner_new(struct pd_sink *writer, struct pd_names *names, struct pd_diag *diag);
