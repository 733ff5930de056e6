#include "debuginfo/dwarf/debug_info.h"

#include "debuginfo/dwarf/line_table.h"
#include "debuginfo/dwarf/range_lists.h"
#include "debuginfo/dwarf/split_search.h"
#include "debuginfo/dwarf/unit_calls.h"
#include "debuginfo/go/table.h"

enum {
	MAX_GO_NESTING = 512,
};

/* A compilation unit that has code. */
struct unit {
	uint64_t offset, lines_offset;
	struct pd_text folder;
	/* Each is NULL until it is needed. */
	struct pd_line_table *lines;
	struct pd_unit_calls *calls;
};

/* An inlined call that has been asked for. */
struct call {
	struct unit *unit; /* NULL if it is from Go's table */
	union {
		struct pd_unit_call in_unit;
		struct pd_go_call in_go;
	};
	struct pd_inlined_call lent;
};

/* The source file that was last asked for, as the next is mostly the same. */
struct last_file {
	const struct unit *unit;
	uint32_t number;
	struct pd_buf path; /* empty if there is no such file */
};

struct pd_debug_info {
	struct pd_crew *crew;
	const struct pd_elf_file *code;          /* or NULL */
	struct pd_unit_list program, supplement; /* their files are owned */
	struct pd_split_search split;
	struct pd_keyset names; /* those that have to outlive their units */
	PD_VEC(struct unit) units;
	struct pd_die_ranges unit_ranges;
	struct pd_map line_tables; /* by offset, as units may share one */
	PD_VEC(struct pd_line_table *) own_line_tables;
	PD_VEC(struct call) calls;
	PD_VEC(struct pd_dwarf_function) completed;    /* from other units than their own */
	struct pd_map call_numbers, completed_numbers; /* plus one, by key_in_unit */
	struct last_file last_file;
	bool has_warned;

	struct pd_go_table *go;
	struct pd_map go_call_numbers; /* plus one, by key */
};

static bool has_usable_dwarf(const struct pd_found *files)
{
	/* The DWARF of a kernel module means nothing until it is relocated. */
	if (!files->debug || files->debug->header.e_type == ET_REL)
		return false;
	return files->supplement ||
	       (!pd_section_next_named(files->debug->elf, NULL, "gnu_debugaltlink") &&
		!pd_section_next_named(files->debug->elf, NULL, "debug_sup"));
}

struct pd_debug_info *pd_debug_info_new(const struct pd_finder *finder,
					const struct pd_found *files, struct pd_dwarf_file *ahead)
{
	struct pd_debug_info *info = PD_NEW(pd_debug_info);
	PD_AUTO(pd_dwarf_file) program = ahead;

	info->crew = finder ? finder->options.crew : NULL;
	info->code = files->code;
	info->split = (struct pd_split_search){ .finder = finder, .files = files };
	info->go = pd_go_table_new(files->code);
	if (!has_usable_dwarf(files))
		return info;
	info->program.file =
		PD_MOVE(program) ?: pd_dwarf_file_new(files->debug, PD_DWARF_ON_DEMAND);
	if (files->supplement)
		info->supplement.file = pd_dwarf_file_new(files->supplement, PD_DWARF_ON_DEMAND);
	info->program.file->supplement = info->supplement.file;
	return info;
}

void pd_debug_info_free(struct pd_debug_info *info)
{
	PD_EACH (unit, info->units)
		pd_unit_calls_cleanup(&unit->calls);
	PD_EACH (table, info->own_line_tables)
		pd_line_table_free(*table);
	free(info->own_line_tables.items);
	pd_map_release(&info->line_tables);
	pd_die_ranges_release(&info->unit_ranges);
	free(info->units.items);
	free(info->calls.items);
	pd_map_release(&info->call_numbers);
	free(info->completed.items);
	pd_map_release(&info->completed_numbers);
	pd_buf_release(&info->last_file.path);
	pd_keyset_release(&info->names);
	pd_split_search_release(&info->split);
	pd_unit_list_release(&info->program);
	pd_unit_list_release(&info->supplement);
	pd_dwarf_file_cleanup(&info->program.file);
	pd_dwarf_file_cleanup(&info->supplement.file);
	pd_go_table_cleanup(&info->go);
	pd_map_release(&info->go_call_numbers);
	free(info);
}

static void note_unit(struct pd_debug_info *info, const struct pd_unit *unit)
{
	const struct pd_top_die *top = &unit->top;

	if ((top->tag != DW_TAG_compile_unit && top->tag != DW_TAG_skeleton_unit) ||
	    !pd_add_ranges_of_die(&info->unit_ranges, unit, &top->die, info->units.count))
		return;
	PD_PUSH(info->units,
		(struct unit){
			unit->offset, top->line_table.form ? top->line_table.number : UINT64_MAX,
			.folder = pd_keyset_copy(&info->names, pd_unit_path(unit, top->folder)) });
}

/* Reads only the first DIE of each unit. .debug_aranges is often missing or incomplete. */
static void index_units(struct pd_debug_info *info)
{
	for (struct pd_unit unit; pd_unit_list_next(&info->program, &unit);)
		note_unit(info, &unit);
	if (!pd_dwarf_size(info->program.file, PD_DEBUG_INFO))
		info->units.count = info->unit_ranges.added.count = 0;
	pd_die_ranges_seal(&info->unit_ranges);
	/* Or else each table would count as needed twice, and be kept. */
	pd_abbreviations_release(&info->program.file->abbreviations);
	pd_elf_file_page_out(info->program.file->binary);
}

enum question {
	LINES,
	CALLS,
};

/* The first question is taken to show what the later ones will be. */
static struct unit *unit_at(struct pd_debug_info *info, uint64_t address, enum question question)
{
	struct pd_dwarf_file *file = info->program.file;

	if (file && !info->program.is_complete) {
		pd_dwarf_expect(file, PD_DEBUG_RNGLISTS, info->crew);
		pd_dwarf_expect(file, PD_DEBUG_RANGES, info->crew);
		pd_dwarf_expect(file, question == LINES ? PD_DEBUG_LINE : PD_DEBUG_STR, info->crew);
		if (question == LINES)
			pd_dwarf_read_units_once(file);
		index_units(info);
		if (question == LINES)
			pd_dwarf_let_units_go(file);
	}
	uint32_t number = pd_die_ranges_find(&info->unit_ranges, address);

	return number == PD_NO_DIE ? NULL : &info->units.items[number];
}

bool pd_debug_info_is_empty(struct pd_debug_info *info)
{
	unit_at(info, 0, CALLS);
	return !info->units.count && !info->go;
}

static struct pd_line_table *lines_of(struct pd_debug_info *info, struct unit *unit)
{
	if (unit->lines || (unit->lines = pd_map_pointer(&info->line_tables, unit->lines_offset)))
		return unit->lines;
	unit->lines = pd_line_table_new(info->program.file, unit->lines_offset);
	pd_map_set(&info->line_tables, unit->lines_offset, (uintptr_t)unit->lines);
	PD_PUSH(info->own_line_tables, unit->lines);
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

static bool put_line(struct pd_debug_info *info, struct unit *unit, struct pd_file_line source,
		     struct pd_buf *out)
{
	struct last_file *last = &info->last_file;

	if (!source.line || source.line > INT32_MAX)
		return false;
	if (last->unit != unit || last->number != source.file) {
		last->unit = unit;
		last->number = source.file;
		last->path.length = 0;
		pd_put_line_file(&last->path, &lines_of(info, unit)->header, source.file,
				 unit->folder);
	}
	if (!last->path.length)
		return false;
	pd_put_text(out, pd_buf_text(&last->path));
	pd_put_char(out, ':');
	pd_put_decimal(out, source.line);
	return true;
}

struct pd_text pd_debug_info_checksum(struct pd_debug_info *info, uint64_t address,
				      struct pd_text path)
{
	struct unit *unit = unit_at(info, address, LINES);
	const struct pd_line_header *header = unit ? &lines_of(info, unit)->header : NULL;
	PD_LOCAL(pd_buf) listed = { 0 };

	for (size_t i = 0; header && i < header->files.starts.count; i++) {
		listed.length = 0;
		if (pd_put_line_file(&listed, header, i, unit->folder) &&
		    pd_text_equal(pd_buf_text(&listed), path))
			return pd_checksum_of_line_file(header, i);
	}
	return PD_TEXT("");
}

bool pd_debug_info_line(struct pd_debug_info *info, uint64_t address, struct pd_buf *out)
{
	struct unit *unit = unit_at(info, address, LINES);

	return (unit &&
		put_line(info, unit, pd_line_table_find(lines_of(info, unit), address), out)) ||
	       put_go_line(info, address, out);
}

static void warn_of_unread_dies(struct pd_debug_info *info)
{
	const struct pd_dwarf_file *file = info->program.file;
	const struct pd_finder *finder = info->split.finder;

	if (file->supplement && file->supplement->has_unread_dies)
		file = file->supplement;
	if (!file->has_unread_dies || info->has_warned || !finder)
		return;
	pd_say(finder->diag, PD_WARNING,
	       "%s: some inlined calls are left out or have no name: part of its DWARF is damaged, "
	       "or is in a form that pd cannot read",
	       file->binary->path ?: "a binary");
	info->has_warned = true;
}

static struct unit *unit_with_calls_at(struct pd_debug_info *info, uint64_t address)
{
	struct unit *unit = unit_at(info, address, CALLS);

	if (!unit || unit->calls)
		return unit;
	PD_LOCAL(pd_buf) bytes = { 0 };
	struct pd_unit own, split;

	/* This is when memory peaks. To map the code again costs little beside such a unit. */
	if (info->code && pd_dwarf_has_slow_units(info->program.file))
		pd_elf_file_page_out(info->code);
	unit->calls = PD_NEW(pd_unit_calls);
	if (pd_unit_load(&own, info->program.file, unit->offset, &bytes))
		pd_unit_calls_read(unit->calls,
				   pd_split_search_unit(&info->split, &own, &split) ? &split : &own,
				   &info->names);
	warn_of_unread_dies(info);
	return unit;
}

static uint32_t add_call(struct pd_debug_info *info, struct pd_map *numbers, uint64_t key,
			 struct call call)
{
	PD_PUSH(info->calls, call);
	pd_map_set(numbers, key, info->calls.count);
	return info->calls.count - 1;
}

/* For a call or a function of that number. */
static uint64_t key_in_unit(const struct pd_debug_info *info, const struct unit *unit,
			    uint32_t number)
{
	return (uint64_t)(unit - info->units.items) << 32 | number;
}

static uint32_t number_call(struct pd_debug_info *info, struct unit *unit, uint32_t in_unit)
{
	if (in_unit == PD_NO_DIE)
		return PD_NO_CALL;
	uint64_t key = key_in_unit(info, unit, in_unit),
		 known = pd_map_get(&info->call_numbers, key);

	if (known)
		return known - 1;
	struct pd_unit_call call = pd_unit_call_numbered(unit->calls, in_unit);

	return add_call(info, &info->call_numbers, key,
			(struct call){ unit, .in_unit = call,
				       .lent.outer = number_call(info, unit, call.outer) });
}

static uint32_t go_call_at(struct pd_debug_info *info, uint64_t address, unsigned nesting)
{
	struct pd_go_call call;

	if (!info->go || nesting == MAX_GO_NESTING || !pd_go_table_call(info->go, address, &call))
		return PD_NO_CALL;
	uint64_t known = pd_map_get(&info->go_call_numbers, call.key);

	return known ? known - 1
		     : add_call(info, &info->go_call_numbers, call.key,
				(struct call){ .in_go = call,
					       .lent.outer =
						       go_call_at(info, call.site, nesting + 1) });
}

uint32_t pd_debug_info_innermost(struct pd_debug_info *info, uint64_t address)
{
	struct unit *unit = unit_with_calls_at(info, address);

	return unit ? number_call(info, unit,
				  pd_die_ranges_find(&unit->calls->call_ranges, address))
		    : go_call_at(info, address, 0);
}

static struct pd_dwarf_function function_of(struct pd_debug_info *info, const struct unit *unit,
					    uint32_t number)
{
	struct pd_dwarf_function function = pd_unit_function_numbered(unit->calls, number);

	if (!function.origin)
		return function;
	uint64_t key = key_in_unit(info, unit, number),
		 known = pd_map_get(&info->completed_numbers, key);

	if (known)
		return info->completed.items[known - 1];
	pd_dwarf_function_complete(&function, &info->program, &info->supplement, &info->names);
	warn_of_unread_dies(info);
	PD_PUSH(info->completed, function);
	pd_map_set(&info->completed_numbers, key, info->completed.count);
	return function;
}

uint32_t pd_debug_info_first_line(struct pd_debug_info *info, uint64_t address)
{
	const struct unit *unit = unit_with_calls_at(info, address);
	uint32_t number =
		unit ? pd_die_ranges_find(&unit->calls->function_ranges, address) : PD_NO_DIE;
	uint32_t line = number == PD_NO_DIE ? 0 : function_of(info, unit, number).first_line;

	return line || !info->go ? line : pd_go_table_first_line(info->go, address);
}

struct pd_inlined_call *pd_debug_info_call(struct pd_debug_info *info, uint32_t number)
{
	return &info->calls.items[number].lent;
}

const char *pd_debug_info_callee(struct pd_debug_info *info, uint32_t number, bool *is_mangled)
{
	const struct call *call = &info->calls.items[number];

	*is_mangled = false;
	if (!call->unit)
		return call->in_go.callee ?: "";
	struct pd_dwarf_function callee = function_of(info, call->unit, call->in_unit.callee);

	*is_mangled = callee.is_mangled;
	return pd_dwarf_function_name(&callee, info->program.file, &info->names);
}

bool pd_debug_info_call_site(struct pd_debug_info *info, uint32_t number, struct pd_buf *out)
{
	const struct call *call = &info->calls.items[number];

	return call->unit ? put_line(info, call->unit, call->in_unit.site, out)
			  : put_go_line(info, call->in_go.site, out);
}

uint32_t pd_debug_info_callee_first_line(struct pd_debug_info *info, uint32_t number)
{
	const struct call *call = &info->calls.items[number];

	return call->unit ? function_of(info, call->unit, call->in_unit.callee).first_line
			  : call->in_go.first_line;
}

struct pd_elf_file *pd_debug_info_changed_split(struct pd_debug_info *info)
{
	return pd_split_search_changed(&info->split);
}
