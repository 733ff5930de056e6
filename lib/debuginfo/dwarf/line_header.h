/*
 * line_header: the head of a DWARF line table, of version 2 to 5. It lists the source files, and
 * says how the rows are encoded. It borrows the file.
 */
#pragma once

#include "base/buf.h"
#include "base/slim.h"
#include "debuginfo/dwarf/dwarf_file.h"

/* Files or folders. Few of them are ever asked for, so each is parsed only then. */
struct pd_line_entries {
	struct pd_text layout; /* of each: pairs of what it holds and in which form */
	struct pd_slim starts; /* in the header's bytes */
};

struct pd_line_header {
	struct pd_dwarf_file *dwarf;
	uint8_t offset_size;
	uint8_t address_step, line_range, first_special_opcode;
	int8_t line_base;
	struct pd_text operand_counts; /* of the opcodes from 1 up to that */
	struct pd_line_entries folders, files;
	struct pd_buf bytes; /* a copy, into which those point */
};

/* Sets `program` to the rest of the table. False if it is unreadable. Release it either way. */
bool pd_line_header_read(struct pd_line_header *header, struct pd_dwarf_file *dwarf,
			 struct pd_text table, struct pd_cursor *program);
void pd_line_header_release(struct pd_line_header *header);

/* Appends a file's path, if there is such a file. `unit_folder` is empty if it is not known. */
bool pd_put_line_file(struct pd_buf *out, const struct pd_line_header *header, uint64_t file,
		      struct pd_text unit_folder);
/* Of a file that is listed. Empty if it has none. */
struct pd_text pd_checksum_of_line_file(const struct pd_line_header *header, uint64_t file);
