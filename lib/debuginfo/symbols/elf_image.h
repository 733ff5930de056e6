/*
 * elf_image: fills in an image by the recorded build-id, else by what is at the path, if that
 * may be right.
 */
#pragma once

#include "debuginfo/symbols/image.h"

void pd_open_elf_image(struct pd_image *image, const struct pd_mapping *mapping,
		       const struct pd_origin *origin, uint64_t time);
