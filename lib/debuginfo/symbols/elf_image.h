/*
 * elf_image: fills in the image of a user-space file. It searches by the recorded build-id. Without
 * one, it uses the file at the recorded path if that may be the right one.
 */
#pragma once

#include "debuginfo/symbols/image.h"

void pd_open_elf_image(struct pd_image *image, const struct pd_mapping *mapping,
		       const struct pd_origin *origin, uint64_t time);
