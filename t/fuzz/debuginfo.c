/*
 * Eight bytes and an ELF file. It is read as a Go program, as DWARF that is its own supplement, as
 * split DWARF with that id, and as a zlib section.
 */
#include "fuzz.h"

#include "debuginfo/dwarf/debug_info.h"
#include "debuginfo/dwarf/split_file.h"
#include "debuginfo/dwarf/unit_calls.h"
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

static void read_calls(const struct pd_unit *unit, struct pd_unit_list *others)
{
	PD_AUTO(pd_unit_calls) found = PD_NEW(pd_unit_calls);
	PD_LOCAL(pd_keyset) names = { 0 };
	PD_LOCAL(pd_buf) text = { 0 };

	pd_unit_calls_read(found, unit, &names);
	for (uint32_t number = 0; number < found->callees.count; number++) {
		struct pd_unit_call call = pd_unit_call_numbered(found, number);

		if ((call.outer != PD_NO_DIE && call.outer >= number) ||
		    call.callee >= found->names.count)
			abort();
	}
	for (uint32_t number = 0; number < found->names.count; number++) {
		struct pd_dwarf_function function = pd_unit_function_numbered(found, number);

		pd_dwarf_function_complete(&function, others, others, &names);
		text.length = 0;
		pd_put_string(&text, pd_dwarf_function_name(&function, unit->program, &names));
	}
}

/* Real sections that are too large to be held whole are too large to be inputs. */
static void read_units(const struct pd_elf_file *binary, bool as_if_large)
{
	PD_AUTO(pd_dwarf_file) file = pd_dwarf_file_new(binary, PD_DWARF_ON_DEMAND);
	PD_LOCAL(pd_unit_list) units = { .file = file };
	PD_LOCAL(pd_unit_list) others = { .file = file };
	PD_LOCAL(pd_buf) bytes = { 0 };

	file->supplement = file;
	for (struct pd_lazy_section *section = file->sections;
	     as_if_large && section < file->sections + PD_DWARF_SECTIONS; section++)
		pd_lazy_section_init(
			section, binary, section->stored,
			(struct pd_section_use){ .is_scattered = section->use.is_scattered });
	for (struct pd_unit unit; pd_unit_list_next(&units, &unit);)
		if (pd_unit_load(&unit, file, unit.offset, &bytes))
			read_calls(&unit, &others);
}

/* Takes over the file. Any bytes will do for the program's addresses and ranges. */
static void read_split(struct pd_elf_file *binary, uint64_t id)
{
	PD_AUTO(pd_split_file) file = pd_split_file_new(binary);
	PD_AUTO(pd_dwarf_file) program = pd_dwarf_file_new(binary, PD_DWARF_ON_DEMAND);
	const struct pd_unit skeleton = { program, .top.split_id.number = id,
					  .base_address = 4096 };
	struct pd_unit unit;

	program->sections[PD_DEBUG_ADDR].stored = program->sections[PD_DEBUG_RANGES].stored =
		(struct pd_stored_section){ .bytes = binary->bytes };
	if (pd_split_file_unit(file, &skeleton, &unit))
		read_calls(&unit, &(struct pd_unit_list){ 0 });
}

/* Real ones are too large to be inputs. */
static void read_seekable(const struct pd_elf_file *binary)
{
	PD_AUTO(pd_dwarf_file) file = pd_dwarf_file_new(binary, PD_DWARF_SPLIT);
	struct pd_stored_section stored = file->sections[PD_DEBUG_INFO].stored;
	uint64_t size = PD_MIN(stored.unpacked_size, UINT64_C(1) << 20);
	PD_AUTO(pd_seekable) section = pd_seekable_new(binary, stored.bytes, size);
	PD_LOCAL(pd_buf) part = { 0 };

	pd_seekable_copy(section, size / 2, size / 4, &part);
	if (!pd_seekable_is_sound(section))
		return;
	pd_seekable_copy(section, size / 2, size / 4, &part);
	if (part.length != size / 4 * 2 ||
	    (part.length && memcmp(part.bytes, part.bytes + size / 4, size / 4) != 0))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct pd_cursor input =
		pd_cursor_over((struct pd_text){ (const char *)bytes, size }, false);
	uint64_t id = pd_take_u64(&input);
	struct pd_elf_file *binary = pd_elf_file_of(pd_take(&input, input.left));

	if (binary) {
		read_go(binary);
		read_units(binary, false);
		read_units(binary, true);
		read_seekable(binary);
		read_split(binary, id);
	}
	return 0;
}
