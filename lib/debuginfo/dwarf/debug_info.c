#include "debuginfo/dwarf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

enum {
	MAX_NESTING = 512 /* of DIEs; deeper ones are passed over */
};

struct unit {
	Dwarf_Die die;
	bool calls_are_read;
	struct pd_die_ranges calls;
};

struct call {
	Dwarf_Die die;
	struct pd_inlined_call lent;
};

struct pd_debug_info {
	Dwarf *dwarf, *supplement;
	PD_VEC(struct unit) units;
	struct pd_die_ranges unit_ranges;
	PD_VEC(struct call) calls;
};

/* Reads only the first DIE of each unit. .debug_aranges is often missing or incomplete. */
static void index_units(struct pd_debug_info *info)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	uint8_t type;

	while (!dwarf_get_units(info->dwarf, unit, &unit, NULL, &type, &die, NULL))
		if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
		    pd_die_ranges_add(&info->unit_ranges, &die, info->units.count))
			PD_PUSH(info->units, (struct unit){ .die = die });
	pd_die_ranges_seal(&info->unit_ranges);
}

/* Left to itself, libdw would open whatever file the link names, unchecked. */
static bool attach_supplement(struct pd_debug_info *info, const struct pd_elf_file *supplement)
{
	const char *path;
	const void *build_id;

	if (!dwelf_dwarf_gnu_debugaltlink(info->dwarf, &path, &build_id))
		return true;
	info->supplement = supplement ? dwarf_begin_elf(supplement->elf, DWARF_C_READ, NULL) : NULL;
	if (info->supplement)
		dwarf_setalt(info->dwarf, info->supplement);
	return info->supplement;
}

struct pd_debug_info *pd_debug_info_new(const struct pd_elf_file *debug,
					const struct pd_elf_file *supplement)
{
	struct pd_debug_info *info = PD_NEW(pd_debug_info);

	/* The DWARF of a kernel module means nothing until it is relocated. */
	if (debug && debug->header.e_type != ET_REL)
		info->dwarf = dwarf_begin_elf(debug->elf, DWARF_C_READ, NULL);
	if (info->dwarf && attach_supplement(info, supplement))
		index_units(info);
	return info;
}

void pd_debug_info_free(struct pd_debug_info *info)
{
	PD_EACH (unit, info->units)
		pd_die_ranges_release(&unit->calls);
	pd_die_ranges_release(&info->unit_ranges);
	free(info->units.items);
	free(info->calls.items);
	dwarf_end(info->dwarf);
	dwarf_end(info->supplement);
	free(info);
}

bool pd_debug_info_is_empty(const struct pd_debug_info *info)
{
	return !info->units.count;
}

static struct unit *unit_at(struct pd_debug_info *info, uint64_t address)
{
	uint32_t number = pd_die_ranges_find(&info->unit_ranges, address);

	return number == PD_NO_DIE ? NULL : &info->units.items[number];
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

bool pd_debug_info_line(struct pd_debug_info *info, uint64_t address, struct pd_buf *out)
{
	struct unit *unit = unit_at(info, address);
	Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
	const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
	int number;

	if (!file || dwarf_lineno(line, &number) || number <= 0)
		return false;
	const char *folder = string_of(&unit->die, DW_AT_comp_dir);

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
			PD_PUSH(info->calls, (struct call){ die, { .outer = outer } });
		}
		read_calls(info, unit, &die, inner, nesting + 1);
	} while (!dwarf_siblingof(&die, &die));
}

uint32_t pd_debug_info_innermost(struct pd_debug_info *info, uint64_t address)
{
	struct unit *unit = unit_at(info, address);

	if (!unit)
		return PD_NO_CALL;
	if (!unit->calls_are_read) {
		unit->calls_are_read = true;
		read_calls(info, unit, &unit->die, PD_NO_CALL, 0);
		pd_die_ranges_seal(&unit->calls);
	}
	return pd_die_ranges_find(&unit->calls, address);
}

struct pd_inlined_call *pd_debug_info_call(struct pd_debug_info *info, uint32_t number)
{
	return &info->calls.items[number].lent;
}

const char *pd_debug_info_callee(struct pd_debug_info *info, uint32_t number, bool *is_mangled)
{
	Dwarf_Die *die = &info->calls.items[number].die;
	const char *name = string_of(die, DW_AT_linkage_name);

	if (!name)
		name = string_of(die, DW_AT_MIPS_linkage_name);
	*is_mangled = name;
	if (!name)
		name = string_of(die, DW_AT_name);
	return name ? name : "";
}
