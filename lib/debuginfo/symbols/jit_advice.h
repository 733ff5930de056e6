/*
 * jit_advice: recognises a process's runtime by its mapped files, and says how to make it write
 * symbols for its JIT code.
 */
#pragma once

#include "model/machine/space.h"

/* NULL if the runtime is not known. */
const char *pd_jit_advice(const struct pd_space *space, const struct pd_names *names);
