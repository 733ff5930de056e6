/*
 * content_id: stands in for the build-id of an ELF file that has none.
 *
 * It is a 128-bit hash of the contents, plus a marker. A copy that is stored or archived is stamped
 * with it, as a build-id note, so that pd and perf treat it like any other file. Recordings hold
 * such ids, so the way to compute them must never change.
 */
#pragma once

#include "base/buf.h"
#include "base/build_id.h"

#include <gelf.h>

bool pd_is_content_id(const struct pd_build_id *id);
/* Of length 0 if the file is not ELF or cannot be read. */
struct pd_build_id pd_content_id_of_fd(int fd);

/* What turns a file into its stamped copy: a new ELF header, and bytes to go after its end. */
struct pd_id_stamp {
	struct pd_buf header, tail;
};

/* Fills an empty `stamp`. False if the file has a layout that cannot be stamped. */
bool pd_id_stamp_make(struct pd_id_stamp *stamp, Elf *elf, uint64_t file_size,
		      const struct pd_build_id *id);
void pd_id_stamp_release(struct pd_id_stamp *stamp);
