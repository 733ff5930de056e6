/*
 * prune: passes on the samples, and of the rest only what they need, so that the output tells
 * nothing of other processes. Every record waits in $TMPDIR until the end.
 */
#pragma once

#include "base/diag.h"
#include "model/stage.h"

/* Owns `writer`, which has to be a stream's. NULL if that is. */
struct pd_sink *pd_pruner_new(struct pd_sink *writer, struct pd_names *names, struct pd_diag *diag);
