#include "debuginfo/dwarf/debug_info.h"

#include "base/keyset.h"
#include "base/map.h"
#include "debuginfo/dwarf/split_search.h"
#include "debuginfo/go/table.h"

#include <dwarf.h>

enum {
	MAX_NESTING = 512,   /* of DIEs; deeper ones are passed over */
	MAX_REFERENCES = 16, /* from a call to its function's name */
};

struct unit {
	Dwarf_Die die;
	bool is_taken_for_split;
	Dwarf_Lines *lines; /* only then */
	size_t line_count;

	bool calls_are_read;
	struct pd_die_ranges calls;
};

struct call {
	Dwarf_Die die; /* all zeros if it is not in the program's DWARF */
	const char *name;
	bool is_mangled;
	struct pd_inlined_call lent;
};

struct pd_debug_info {
	struct pd_dwarf_file program, supplement;
	struct pd_split_search split;
	struct pd_keyset split_names; /* they outlive their files */
	PD_VEC(struct unit) units;
	struct pd_die_ranges unit_ranges;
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
			PD_PUSH(info->units,
				(struct unit){ .die = die,
					       .is_taken_for_split = type == DW_UT_split_compile });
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
					const struct pd_found *files)
{
	struct pd_debug_info *info = PD_NEW(pd_debug_info);

	/* The DWARF of a kernel module means nothing until it is relocated. */
	if (files->debug && files->debug->header.e_type != ET_REL &&
	    pd_dwarf_file_open(&info->program, files->debug, PD_FOR_SOURCE) &&
	    attach_supplement(info, files)) {
		info->split = (struct pd_split_search){ .finder = finder,
							.files = files,
							.program = &info->program };
		index_units(info);
	}
	info->go = pd_go_table_new(files->code);
	return info;
}

void pd_debug_info_free(struct pd_debug_info *info)
{
	PD_EACH (unit, info->units)
		pd_die_ranges_release(&unit->calls);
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

/* libdw takes a DWARF 4 skeleton that has children for its other half, and gives it no lines. */
static Dwarf_Line *search_lines(struct pd_debug_info *info, struct unit *unit, uint64_t address)
{
	Dwarf_CU *hint = unit->die.cu;
	Dwarf_Attribute table;
	Dwarf_Word offset;
	Dwarf_Addr start;
	size_t after = 0;
	bool is_end;

	if (!unit->lines &&
	    (dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &table), &offset) ||
	     dwarf_next_lines(info->program.dwarf, offset, &offset, &hint, NULL, NULL, &unit->lines,
			      &unit->line_count)))
		return NULL;
	for (size_t end = unit->line_count; after < end;) {
		size_t middle = after + (end - after) / 2;

		if (!dwarf_lineaddr(dwarf_onesrcline(unit->lines, middle), &start) &&
		    start <= address)
			after = middle + 1;
		else
			end = middle;
	}

	Dwarf_Line *line = dwarf_onesrcline(unit->lines, after - 1);

	return dwarf_lineendsequence(line, &is_end) || is_end ? NULL : line;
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

bool pd_debug_info_line(struct pd_debug_info *info, uint64_t address, struct pd_buf *out)
{
	struct unit *unit = unit_at(info, address);
	Dwarf_Line *line = !unit                      ? NULL
			   : unit->is_taken_for_split ? search_lines(info, unit, address)
						      : dwarf_getsrc_die(&unit->die, address);
	const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
	int number;

	if (!file || dwarf_lineno(line, &number) || number <= 0)
		return put_go_line(info, address, out);
	const char *folder = pd_die_string(&unit->die, DW_AT_comp_dir);

	/* libdw has put the unit's folder before the files that lie directly in it. */
	if (file[0] != '/' && folder && !pd_text_starts(pd_text_of(file), pd_text_of(folder)))
		pd_putf(out, "%s/", folder);
	pd_putf(out, "%s:%d", file, number);
	return true;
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
		if (tag == DW_TAG_inlined_subroutine) {
			inner = info->calls.count;
			pd_die_ranges_add(&unit->calls, &die, inner);
			PD_PUSH(info->calls, (struct call){ .die = die, .lent.outer = outer });
		}
		read_calls(info, unit, &die, inner, nesting + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static bool read_split_calls(struct pd_debug_info *info, struct unit *unit)
{
	struct pd_split_calls calls = { .first_number = info->calls.count, .ranges = &unit->calls };
	bool is_found = pd_split_search_calls(&info->split, &unit->die, &calls);

	PD_EACH (call, calls.all) {
		uint32_t name =
			pd_keyset_add(&info->split_names, call->name.bytes, call->name.length);

		PD_PUSH(info->calls,
			(struct call){ .name = info->split_names.keys.items[name].bytes,
				       .is_mangled = call->is_mangled,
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

		PD_PUSH(info->calls, (struct call){ .name = call.callee, .lent.outer = outer });
		pd_map_set(&info->go_calls, call.key, info->calls.count);
	}
	return pd_map_get(&info->go_calls, call.key) - 1;
}

uint32_t pd_debug_info_innermost(struct pd_debug_info *info, uint64_t address)
{
	struct unit *unit = unit_at(info, address);

	if (!unit)
		return go_call_at(info, address, 0);
	if (!unit->calls_are_read) {
		unit->calls_are_read = true;
		if (!read_split_calls(info, unit))
			read_calls(info, unit, &unit->die, PD_NO_CALL, 0);
		pd_die_ranges_seal(&unit->calls);
	}
	return pd_die_ranges_find(&unit->calls, address);
}

struct pd_inlined_call *pd_debug_info_call(struct pd_debug_info *info, uint32_t number)
{
	return &info->calls.items[number].lent;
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

struct pd_elf_file *pd_debug_info_changed_split(struct pd_debug_info *info)
{
	return pd_split_search_changed(&info->split);
}
