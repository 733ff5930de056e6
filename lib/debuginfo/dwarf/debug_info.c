#include "debuginfo/dwarf/debug_info.h"

#include "base/keyset.h"
#include "base/map.h"
#include "debuginfo/dwarf/line_table.h"
#include "debuginfo/dwarf/split_search.h"
#include "debuginfo/go/table.h"

#include <dwarf.h>

enum {
	MAX_NESTING = 512,   /* of DIEs; deeper ones are passed over */
	MAX_REFERENCES = 16, /* from a call to its function's name */
};

struct unit {
	Dwarf_Die die;
	struct pd_line_table *lines; /* NULL until it is needed */
	struct pd_text folder;       /* set with that */

	bool calls_are_read;
	struct pd_die_ranges calls;
	struct pd_die_ranges functions; /* numbered by their first lines */
};

struct call {
	Dwarf_Die die; /* all zeros if it is not in the program's DWARF */
	const char *name;
	bool is_mangled;
	uint32_t unit;
	uint32_t file, line, first_line; /* read from `die`, if there is one, when asked for */
	uint64_t go_site;                /* in place of the unit, file and line */
	struct pd_inlined_call lent;
};

struct pd_debug_info {
	struct pd_dwarf_file program, supplement;
	struct pd_split_search split;
	struct pd_keyset split_names; /* they outlive their files */
	PD_VEC(struct unit) units;
	struct pd_die_ranges unit_ranges;
	struct pd_map line_tables; /* by offset, as units may share one */
	PD_VEC(struct pd_line_table *) own_line_tables;
	PD_VEC(struct call) calls;

	struct pd_go_table *go;
	struct pd_map go_calls; /* by key: a number, plus one */
};

/* Reads only the first DIE of each unit. .debug_aranges is often missing or incomplete. */
static void index_units(struct pd_debug_info *info)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	uint8_t type;

	while (!dwarf_get_units(info->program.dwarf, unit, &unit, NULL, &type, &die, NULL))
		if ((type == DW_UT_compile || type == DW_UT_skeleton ||
		     type == DW_UT_split_compile) &&
		    pd_die_ranges_add(&info->unit_ranges, &die, info->units.count))
			PD_PUSH(info->units, (struct unit){ .die = die });
	pd_die_ranges_seal(&info->unit_ranges);
}

static bool attach_supplement(struct pd_debug_info *info, const struct pd_found *files)
{
	if (!files->supplement)
		return !pd_section_next_named(files->debug->elf, NULL, "gnu_debugaltlink") &&
		       !pd_section_next_named(files->debug->elf, NULL, "debug_sup");
	if (!pd_dwarf_file_open(&info->supplement, files->supplement, PD_FOR_SOURCE))
		return false;
	dwarf_setalt(info->program.dwarf, info->supplement.dwarf);
	return true;
}

struct pd_debug_info *pd_debug_info_new(const struct pd_finder *finder,
					const struct pd_found *files, struct pd_dwarf_ahead *ahead)
{
	struct pd_debug_info *info = PD_NEW(pd_debug_info);

	if (ahead)
		pd_dwarf_ahead_take(ahead, &info->program);
	/* The DWARF of a kernel module means nothing until it is relocated. */
	if (files->debug && files->debug->header.e_type != ET_REL &&
	    pd_dwarf_file_open(&info->program, files->debug, PD_FOR_SOURCE) &&
	    attach_supplement(info, files)) {
		info->split = (struct pd_split_search){ .finder = finder,
							.files = files,
							.program = &info->program };
		index_units(info);
		pd_elf_file_page_out(files->debug);
	}
	info->go = pd_go_table_new(files->code);
	return info;
}

void pd_debug_info_free(struct pd_debug_info *info)
{
	PD_EACH (unit, info->units) {
		pd_die_ranges_release(&unit->calls);
		pd_die_ranges_release(&unit->functions);
	}
	PD_EACH (table, info->own_line_tables)
		pd_line_table_free(*table);
	free(info->own_line_tables.items);
	pd_map_release(&info->line_tables);
	pd_die_ranges_release(&info->unit_ranges);
	free(info->units.items);
	free(info->calls.items);
	pd_keyset_release(&info->split_names);
	pd_split_search_release(&info->split);
	pd_dwarf_file_release(&info->program);
	pd_dwarf_file_release(&info->supplement);
	pd_go_table_cleanup(&info->go);
	pd_map_release(&info->go_calls);
	free(info);
}

bool pd_debug_info_is_empty(const struct pd_debug_info *info)
{
	return !info->units.count && !info->go;
}

static struct unit *unit_at(struct pd_debug_info *info, uint64_t address)
{
	uint32_t number = pd_die_ranges_find(&info->unit_ranges, address);

	return number == PD_NO_DIE ? NULL : &info->units.items[number];
}

static struct pd_line_table *lines_of(struct pd_debug_info *info, struct unit *unit)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (unit->lines)
		return unit->lines;
	if (dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &attribute), &offset))
		offset = UINT64_MAX; /* where there is no table */
	unit->folder = pd_text_of(pd_die_string(&unit->die, DW_AT_comp_dir) ?: "");
	if (!(unit->lines = pd_map_pointer(&info->line_tables, offset))) {
		unit->lines = pd_line_table_new(&info->program, &info->supplement, offset);
		pd_map_set(&info->line_tables, offset, (uintptr_t)unit->lines);
		PD_PUSH(info->own_line_tables, unit->lines);
	}
	return unit->lines;
}

static bool put_go_line(const struct pd_debug_info *info, uint64_t address, struct pd_buf *out)
{
	const char *file;
	int line;

	if (!info->go || !pd_go_table_line(info->go, address, &file, &line))
		return false;
	pd_putf(out, "%s:%d", file, line);
	return true;
}

static bool put_line(struct pd_debug_info *info, struct unit *unit, uint32_t file, uint32_t line,
		     struct pd_buf *out)
{
	const struct pd_line_header *header = &lines_of(info, unit)->header;

	if (!line || line > INT32_MAX || !pd_put_line_file(out, header, file, unit->folder))
		return false;
	pd_put_char(out, ':');
	pd_put_decimal(out, line);
	return true;
}

struct pd_text pd_debug_info_checksum(struct pd_debug_info *info, uint64_t address,
				      struct pd_text path)
{
	struct unit *unit = unit_at(info, address);
	const struct pd_line_header *header = unit ? &lines_of(info, unit)->header : NULL;
	PD_LOCAL(pd_buf) listed = { 0 };

	for (size_t i = 0; header && i < header->files.list.count; i++) {
		listed.length = 0;
		if (pd_put_line_file(&listed, header, i, unit->folder) &&
		    pd_text_equal(pd_buf_text(&listed), path))
			return pd_checksum_of_line_file(header, i);
	}
	return PD_TEXT("");
}

bool pd_debug_info_line(struct pd_debug_info *info, uint64_t address, struct pd_buf *out)
{
	struct unit *unit = unit_at(info, address);
	const struct pd_line_row *row =
		unit ? pd_line_table_find(lines_of(info, unit), address) : NULL;

	return (row && put_line(info, unit, row->file, row->line, out)) ||
	       put_go_line(info, address, out);
}

/* libdw 0.188 would take a DWARF 5 reference to the supplement for one into the program. */
static bool go_to_origin(const struct pd_debug_info *info, Dwarf_Die *die)
{
	Dwarf_Attribute origin;

	if (!dwarf_attr(die, DW_AT_abstract_origin, &origin) &&
	    !dwarf_attr(die, DW_AT_specification, &origin))
		return false;
	if (origin.form != DW_FORM_ref_sup4 && origin.form != DW_FORM_ref_sup8)
		return dwarf_formref_die(&origin, die);

	Dwarf_Word offset;

	origin.form = origin.form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
	return !dwarf_formudata(&origin, &offset) &&
	       dwarf_offdie(info->supplement.dwarf, offset, die);
}

static uint32_t number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

static uint32_t first_line_of(const struct pd_debug_info *info, Dwarf_Die die)
{
	for (unsigned followed = 0; !dwarf_hasattr(&die, DW_AT_decl_line); followed++)
		if (followed == MAX_REFERENCES || !go_to_origin(info, &die))
			return 0;
	return number_of(&die, DW_AT_decl_line);
}

static bool was_discarded(Dwarf_Die *function)
{
	Dwarf_Addr start;

	return !dwarf_lowpc(function, &start) && !start;
}

/* Numbers the calls from the outside in, so that the innermost at an address has the highest. */
static void read_calls(struct pd_debug_info *info, struct unit *unit, Dwarf_Die *parent,
		       uint32_t outer, unsigned nesting)
{
	Dwarf_Die die;

	if (nesting == MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);
		uint32_t inner = tag == DW_TAG_subprogram ? PD_NO_CALL : outer;

		if (tag == DW_TAG_subprogram && was_discarded(&die))
			continue;
		if (tag == DW_TAG_subprogram &&
		    (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges)))
			pd_die_ranges_add(&unit->functions, &die, first_line_of(info, die));
		if (tag == DW_TAG_inlined_subroutine) {
			inner = info->calls.count;
			pd_die_ranges_add(&unit->calls, &die, inner);
			PD_PUSH(info->calls, (struct call){ .die = die,
							    .unit = unit - info->units.items,
							    .lent.outer = outer });
		}
		read_calls(info, unit, &die, inner, nesting + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static bool read_split_calls(struct pd_debug_info *info, struct unit *unit)
{
	struct pd_split_calls calls = { .first_number = info->calls.count,
					.ranges = &unit->calls,
					.functions = &unit->functions };
	bool is_found = pd_split_search_calls(&info->split, &unit->die, &calls);

	PD_EACH (call, calls.all) {
		uint32_t name =
			pd_keyset_add(&info->split_names, call->name.bytes, call->name.length);

		PD_PUSH(info->calls,
			(struct call){ .name = info->split_names.keys.items[name].bytes,
				       .is_mangled = call->is_mangled,
				       .unit = unit - info->units.items,
				       .file = call->file,
				       .line = call->line,
				       .first_line = call->first_line,
				       .lent.outer = call->outer });
	}
	free(calls.all.items);
	return is_found;
}

static uint32_t go_call_at(struct pd_debug_info *info, uint64_t address, unsigned nesting)
{
	struct pd_go_call call;

	if (!info->go || nesting == MAX_NESTING || !pd_go_table_call(info->go, address, &call))
		return PD_NO_CALL;
	if (!pd_map_get(&info->go_calls, call.key)) {
		uint32_t outer = go_call_at(info, call.site, nesting + 1);

		PD_PUSH(info->calls, (struct call){ .name = call.callee,
						    .first_line = call.first_line,
						    .go_site = call.site,
						    .lent.outer = outer });
		pd_map_set(&info->go_calls, call.key, info->calls.count);
	}
	return pd_map_get(&info->go_calls, call.key) - 1;
}

static const struct unit *unit_with_calls_at(struct pd_debug_info *info, uint64_t address)
{
	struct unit *unit = unit_at(info, address);

	if (unit && !unit->calls_are_read) {
		unit->calls_are_read = true;
		if (!read_split_calls(info, unit))
			read_calls(info, unit, &unit->die, PD_NO_CALL, 0);
		pd_die_ranges_seal(&unit->calls);
		pd_die_ranges_seal(&unit->functions);
	}
	return unit;
}

uint32_t pd_debug_info_innermost(struct pd_debug_info *info, uint64_t address)
{
	const struct unit *unit = unit_with_calls_at(info, address);

	return unit ? pd_die_ranges_find(&unit->calls, address) : go_call_at(info, address, 0);
}

uint32_t pd_debug_info_first_line(struct pd_debug_info *info, uint64_t address)
{
	const struct unit *unit = unit_with_calls_at(info, address);
	uint32_t line = unit ? pd_die_ranges_find(&unit->functions, address) : PD_NO_DIE;

	if (line && line != PD_NO_DIE)
		return line;
	return info->go ? pd_go_table_first_line(info->go, address) : 0;
}

struct pd_inlined_call *pd_debug_info_call(struct pd_debug_info *info, uint32_t number)
{
	return &info->calls.items[number].lent;
}

const char *pd_debug_info_callee(struct pd_debug_info *info, uint32_t number, bool *is_mangled)
{
	struct call *call = &info->calls.items[number];
	Dwarf_Die die = call->die;

	for (unsigned followed = 0; die.addr && followed < MAX_REFERENCES; followed++) {
		const char *mangled = pd_die_string(&die, DW_AT_linkage_name)
					      ?: pd_die_string(&die, DW_AT_MIPS_linkage_name);

		call->is_mangled = mangled;
		call->name = mangled ?: call->name ?: pd_die_string(&die, DW_AT_name);
		if (mangled || !go_to_origin(info, &die))
			break;
	}
	*is_mangled = call->is_mangled;
	return call->name ?: "";
}

bool pd_debug_info_call_site(struct pd_debug_info *info, uint32_t number, struct pd_buf *out)
{
	struct call *call = &info->calls.items[number];

	if (call->go_site)
		return put_go_line(info, call->go_site, out);
	if (call->die.addr) {
		call->file = number_of(&call->die, DW_AT_call_file);
		call->line = number_of(&call->die, DW_AT_call_line);
	}
	return put_line(info, &info->units.items[call->unit], call->file, call->line, out);
}

uint32_t pd_debug_info_callee_first_line(struct pd_debug_info *info, uint32_t number)
{
	const struct call *call = &info->calls.items[number];

	return call->die.addr ? first_line_of(info, call->die) : call->first_line;
}

struct pd_elf_file *pd_debug_info_changed_split(struct pd_debug_info *info)
{
	return pd_split_search_changed(&info->split);
}
