/*
 * Eight bytes and an ELF file, which is read as a Go program, and as split DWARF with that id.
 */
#include "fuzz.h"

#include "debuginfo/dwarf/debug_info.h"
#include "debuginfo/dwarf/split_unit.h"
#include "debuginfo/go/table.h"

enum {
	MOST_TRIED = 16
};

static void read_go(struct pd_elf_file *binary)
{
	const struct pd_found files = { .code = binary };
	PD_AUTO(pd_go_table) table = pd_go_table_new(binary);
	PD_AUTO(pd_debug_info) info = pd_debug_info_new(NULL, &files, NULL);
	PD_LOCAL(pd_buf) text = { 0 };
	struct pd_go_function function;

	for (uint32_t i = 0; table && i < MOST_TRIED && pd_go_table_function(table, i, &function);
	     i++) {
		for (uint64_t address = function.start; address - function.start < MOST_TRIED;
		     address++) {
			pd_debug_info_line(info, address, &text);
			pd_debug_info_first_line(info, address);
			for (uint32_t call = pd_debug_info_innermost(info, address);
			     call != PD_NO_CALL; call = pd_debug_info_call(info, call)->outer) {
				pd_debug_info_call_site(info, call, &text);
				pd_put_string(&text,
					      pd_debug_info_callee(info, call, &(bool){ false }));
			}
		}
	}
}

/* Takes over the file. Any bytes will do for the program's addresses and ranges. */
static void read_split(struct pd_elf_file *binary, uint64_t id)
{
	const struct pd_skeleton skeleton = { id, 4096, binary->bytes, binary->bytes };
	PD_AUTO(pd_split_file) file = pd_split_file_new(binary);
	PD_LOCAL(pd_die_ranges) ranges = { 0 };
	PD_LOCAL(pd_buf) text = { 0 };
	struct pd_split_calls calls = { .ranges = &ranges, .functions = &ranges };

	if (!pd_read_split_calls(file, &skeleton, &calls) && calls.all.count)
		abort();
	PD_EACH (call, calls.all) {
		if (call->outer != PD_NO_DIE && call->outer >= call - calls.all.items)
			abort();
		pd_put_text(&text, call->name);
	}
	free(calls.all.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct pd_cursor input =
		pd_cursor_over((struct pd_text){ (const char *)bytes, size }, false);
	uint64_t id = pd_take_u64(&input);
	struct pd_elf_file *binary = pd_elf_file_of(pd_take(&input, input.left));

	if (binary) {
		read_go(binary);
		read_split(binary, id);
	}
	return 0;
}
