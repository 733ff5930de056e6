/*
 * jit_image: generated code, from the files that a runtime leaves: a jitdump, else a perf map.
 */
#pragma once

#include "debuginfo/symbols/image.h"

void pd_open_jit_image(struct pd_image *image, const struct pd_file *file,
		       const struct pd_file *jitdump, const struct pd_origin *origin);
struct pd_function pd_jit_function_at(struct pd_image *image, uint64_t address, uint64_t time);
void pd_jit_free(struct pd_jit *jit);
