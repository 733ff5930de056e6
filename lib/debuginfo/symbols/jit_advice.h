/*
 * jit_advice: how to make a process's runtime name its code, going by the files that it has mapped.
 */
#pragma once

#include "model/machine/space.h"

/* NULL if the runtime is not known. */
const char *pd_jit_advice(const struct pd_space *space, const struct pd_names *names);
