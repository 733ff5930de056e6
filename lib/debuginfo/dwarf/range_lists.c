#include "debuginfo/dwarf/range_lists.h"

enum {
	MAX_RANGES_PER_BYTE = 4, /* many DIEs could share one long list */
	LONGEST_ENTRY = 32,
};

struct list {
	struct pd_die_ranges *ranges;
	uint32_t number;
	const struct pd_unit *unit;
	struct pd_cursor cursor;
	uint64_t base;
	bool is_base_discarded;
};

static uint64_t take_address(struct list *list)
{
	return pd_take_sized(&list->cursor, list->unit->sizes.address);
}

static uint64_t take_indexed_address(struct list *list)
{
	return pd_unit_indexed_address(list->unit, pd_take_varint(&list->cursor));
}

static void set_base(struct list *list, uint64_t base)
{
	list->base = base;
	list->is_base_discarded = pd_is_discarded_address(base, list->unit->sizes.address);
}

static void add(const struct list *list, uint64_t start, uint64_t end)
{
	if (!list->cursor.overrun && !pd_is_discarded_address(start, list->unit->sizes.address))
		pd_die_ranges_add(list->ranges, start, end, list->number);
}

static void add_from_base(const struct list *list, uint64_t start, uint64_t end)
{
	if (!list->is_base_discarded)
		add(list, list->base + start, list->base + end);
}

/* These two return false at the end of the list. */
static bool take_old_entry(struct list *list)
{
	uint64_t start = take_address(list), end = take_address(list);

	if (start == UINT64_MAX >> (64 - 8 * list->unit->sizes.address)) {
		set_base(list, end);
		list->is_base_discarded &= end != 0; /* that only makes what follows absolute */
	} else {
		add_from_base(list, start, end);
	}
	return start || end;
}

static bool take_entry(struct list *list)
{
	uint8_t kind = pd_take_u8(&list->cursor);
	uint64_t start;

	switch (kind) {
	case DW_RLE_base_address:
		set_base(list, take_address(list));
		return true;
	case DW_RLE_base_addressx:
		set_base(list, take_indexed_address(list));
		return true;
	case DW_RLE_offset_pair:
		start = pd_take_varint(&list->cursor);
		add_from_base(list, start, pd_take_varint(&list->cursor));
		return true;
	case DW_RLE_start_end:
		start = take_address(list);
		add(list, start, take_address(list));
		return true;
	case DW_RLE_startx_endx:
		start = take_indexed_address(list);
		add(list, start, take_indexed_address(list));
		return true;
	case DW_RLE_start_length:
	case DW_RLE_startx_length:
		start = kind == DW_RLE_start_length ? take_address(list)
						    : take_indexed_address(list);
		add(list, start, start + pd_take_varint(&list->cursor));
		return true;
	default:
		return false;
	}
}

/* In the section of that version. UINT64_MAX if there is no such list. */
static uint64_t start_of_list(const struct pd_unit *unit, struct pd_die_value value)
{
	uint64_t offset;

	if (unit->version < 5)
		return unit->starts.ranges + value.number;
	if (value.form != DW_FORM_rnglistx)
		return unit->starts.range_lists + value.number;
	return pd_dwarf_number(unit->file, PD_DEBUG_RNGLISTS, unit->range_offsets, value.number,
			       unit->sizes.offset, &offset) &&
			       !__builtin_add_overflow(unit->range_offsets, offset, &offset)
		       ? offset
		       : UINT64_MAX;
}

static void add_list(struct list *list, struct pd_die_value value)
{
	const struct pd_unit *unit = list->unit;
	bool is_old = unit->version < 5;
	struct pd_dwarf_file *file = is_old ? unit->program : unit->file;
	enum pd_dwarf_section section = is_old ? PD_DEBUG_RANGES : PD_DEBUG_RNGLISTS;
	uint64_t bytes = unit->program->unit_bytes_opened + pd_dwarf_size(file, PD_DEBUG_RANGES) +
			 pd_dwarf_size(file, PD_DEBUG_RNGLISTS);
	uint64_t viewed_until = start_of_list(unit, value);

	for (; file->ranges_read < MAX_RANGES_PER_BYTE * bytes; file->ranges_read++) {
		if (list->cursor.left < LONGEST_ENTRY) {
			uint64_t offset = viewed_until - list->cursor.left;

			list->cursor = pd_dwarf_cursor(file, section, offset, LONGEST_ENTRY);
			viewed_until = offset + list->cursor.left;
		}
		if (!(is_old ? take_old_entry(list) : take_entry(list)) || list->cursor.overrun)
			return;
	}
	unit->program->has_unread_dies = true;
}

bool pd_add_ranges_of_die(struct pd_die_ranges *ranges, const struct pd_unit *unit,
			  const struct pd_die *die, uint32_t number)
{
	struct list list = { ranges, number, unit, .base = unit->base_address };
	size_t before = ranges->added.count;
	uint64_t start, end;

	if (die->high_pc.form && pd_unit_address(unit, die->low_pc, &start))
		add(&list, start,
		    pd_unit_address(unit, die->high_pc, &end) ? end : start + die->high_pc.number);
	else if (die->ranges.form)
		add_list(&list, die->ranges);
	return ranges->added.count > before;
}
