#include "debuginfo/dwarf/unit.h"

enum {
	FORM_LLVM_ADDRX_OFFSET = 0x2001, /* its number is the index, then 32 bits of offset */
	FREE_REREAD_BYTES = 64 << 20,
	MAX_REREADS = 16, /* of each byte, after those */
};

static uint64_t skip(struct pd_cursor *cursor, uint64_t size)
{
	pd_take(cursor, size);
	return 0;
}

/* An inline string gives its offset in the unit. */
static uint64_t take_varying(const struct pd_unit *unit, struct pd_cursor *cursor, uint64_t form)
{
	uint64_t number;

	switch (form) {
	case DW_FORM_udata:
	case DW_FORM_sdata:
	case DW_FORM_ref_udata:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_GNU_str_index:
	case DW_FORM_GNU_addr_index:
		return pd_take_varint(cursor);
	case DW_FORM_string:
		number = unit->whole.left - cursor->left;
		pd_take_string(cursor);
		return number;
	case FORM_LLVM_ADDRX_OFFSET:
		number = pd_take_varint(cursor);
		return number << 32 | pd_take_u32(cursor);
	case DW_FORM_block1:
		return skip(cursor, pd_take_u8(cursor));
	case DW_FORM_block2:
		return skip(cursor, pd_take_u16(cursor));
	case DW_FORM_block4:
		return skip(cursor, pd_take_u32(cursor));
	case DW_FORM_block:
	case DW_FORM_exprloc:
		return skip(cursor, pd_take_varint(cursor));
	default:
		return skip(cursor, UINT64_MAX); /* nothing after it can be read */
	}
}

PD_INLINE struct pd_die_value take_value(const struct pd_unit *unit, struct pd_cursor *cursor,
					 const struct pd_attribute *attribute)
{
	uint64_t form =
		attribute->form == DW_FORM_indirect ? pd_take_varint(cursor) : attribute->form;
	unsigned size = pd_form_size(unit->sizes, form);
	uint64_t number = size == PD_SIZE_VARIES ? take_varying(unit, cursor, form)
						 : pd_take_sized(cursor, size);

	return (struct pd_die_value){ form, number + attribute->constant };
}

PD_INLINE struct pd_die_value *place_in(struct pd_die *die, uint64_t attribute)
{
	switch (attribute) {
	case DW_AT_low_pc:
		return &die->low_pc;
	case DW_AT_high_pc:
		return &die->high_pc;
	case DW_AT_ranges:
		return &die->ranges;
	case DW_AT_name:
		return &die->name;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return &die->linkage_name;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		return &die->origin;
	case DW_AT_decl_line:
		return &die->first_line;
	case DW_AT_call_file:
		return &die->call_file;
	case DW_AT_call_line:
		return &die->call_line;
	default:
		return NULL;
	}
}

static struct pd_die_value *place_in_top(struct pd_top_die *top, uint64_t attribute)
{
	switch (attribute) {
	case DW_AT_stmt_list:
		return &top->line_table;
	case DW_AT_comp_dir:
		return &top->folder;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return &top->split_name;
	case DW_AT_GNU_dwo_id:
		return &top->split_id;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return &top->addresses;
	case DW_AT_str_offsets_base:
		return &top->string_offsets;
	case DW_AT_rnglists_base:
		return &top->range_lists;
	case DW_AT_GNU_ranges_base:
		return &top->split_ranges;
	default:
		return place_in(&top->die, attribute);
	}
}

/* `top` is NULL, or holds `die`. */
PD_INLINE void take_values(const struct pd_unit *unit, const struct pd_abbreviation *abbreviation,
			   struct pd_cursor *cursor, struct pd_die *die, struct pd_top_die *top)
{
	struct pd_cursor attributes =
		pd_cursor_at(pd_cursor_over(pd_buf_text(&unit->abbreviations->bytes), false),
			     abbreviation->attributes);

	for (struct pd_attribute attribute; pd_take_attribute(&attributes, &attribute);) {
		struct pd_die_value value = take_value(unit, cursor, &attribute);
		struct pd_die_value *place =
			top ? place_in_top(top, attribute.name) : place_in(die, attribute.name);

		if (place)
			*place = value;
	}
}

void pd_unit_take_values(const struct pd_unit *unit, const struct pd_abbreviation *abbreviation,
			 struct pd_cursor *cursor, struct pd_die *die)
{
	*die = (struct pd_die){ 0 };
	take_values(unit, abbreviation, cursor, die, NULL);
}

bool pd_unit_may_reread(const struct pd_unit *unit)
{
	uint64_t done = unit->file->bytes_reread;
	bool may = done < FREE_REREAD_BYTES ||
		   done / MAX_REREADS < unit->program->unit_bytes_opened +
						pd_dwarf_size(unit->file, PD_DEBUG_STR);

	unit->program->has_unread_dies |= !may;
	return may;
}

bool pd_unit_die_at(const struct pd_unit *unit, uint64_t offset, struct pd_die *die)
{
	struct pd_cursor cursor = pd_cursor_at(unit->whole, offset);
	size_t left = cursor.left;
	const struct pd_abbreviation *abbreviation =
		pd_abbreviation_of(unit->abbreviations, pd_take_varint(&cursor));

	if (abbreviation && pd_unit_may_reread(unit)) {
		pd_unit_take_values(unit, abbreviation, &cursor, die);
		unit->file->bytes_reread += left - cursor.left;
		if (!cursor.overrun)
			return true;
	}
	unit->program->has_unread_dies = true;
	return false;
}

static bool take_header(struct pd_unit *unit, struct pd_cursor *cursor)
{
	struct pd_form_sizes *sizes = &unit->sizes;
	uint8_t type = DW_UT_compile;

	pd_take_unit_length(cursor, &sizes->offset);
	unit->version = pd_take_u16(cursor);
	if (unit->version >= 5) {
		type = pd_take_u8(cursor);
		sizes->address = pd_take_u8(cursor);
	}
	unit->starts.abbreviations += pd_take_sized(cursor, sizes->offset);
	if (unit->version < 5)
		sizes->address = pd_take_u8(cursor);
	sizes->reference = unit->version == 2 ? sizes->address : sizes->offset;
	if (type == DW_UT_skeleton || type == DW_UT_split_compile)
		unit->top.split_id = (struct pd_die_value){ DW_FORM_data8, pd_take_u64(cursor) };
	else if (type == DW_UT_type || type == DW_UT_split_type)
		pd_take(cursor, sizeof(uint64_t) + sizes->offset);
	return unit->version >= 2 && unit->version <= 5 &&
	       (sizes->address == 4 || sizes->address == 8);
}

static bool read_top(struct pd_unit *unit, struct pd_text bytes)
{
	struct pd_dwarf_file *file = unit->file;
	struct pd_cursor *cursor = &unit->children;

	unit->program->unit_bytes_opened += bytes.length;
	unit->whole = *cursor = pd_cursor_over(bytes, file->swap);
	if (!take_header(unit, cursor))
		return false;
	unit->abbreviations =
		pd_abbreviation_table_at(&file->abbreviations, &file->sections[PD_DEBUG_ABBREV],
					 unit->starts.abbreviations, unit->sizes);

	const struct pd_abbreviation *abbreviation =
		unit->abbreviations
			? pd_abbreviation_of(unit->abbreviations, pd_take_varint(cursor))
			: NULL;

	if (!abbreviation)
		return false;
	unit->top.tag = abbreviation->tag;
	unit->top.has_children = abbreviation->has_children;
	take_values(unit, abbreviation, cursor, &unit->top.die, &unit->top);
	return !cursor->overrun;
}

/* From version 5, a table of offsets comes after a header, unless the unit says where it is. */
static void find_offset_tables(struct pd_unit *unit)
{
	const struct pd_top_die *top = &unit->top;
	bool is_wide = unit->sizes.offset == 8;

	if (unit->version < 5)
		return;
	unit->starts.string_offsets +=
		top->string_offsets.form ? top->string_offsets.number : (is_wide ? 16 : 8);
	unit->range_offsets =
		unit->starts.range_lists +
		(top->range_lists.form ? top->range_lists.number : (is_wide ? 20 : 12));
}

bool pd_unit_open(struct pd_unit *unit, struct pd_dwarf_file *file, uint64_t offset,
		  struct pd_text bytes)
{
	*unit = (struct pd_unit){ .file = file, .offset = offset, .program = file };
	if (!read_top(unit, bytes))
		return false;
	find_offset_tables(unit);
	unit->starts.addresses = unit->top.addresses.number;
	pd_unit_address(unit, unit->top.die.low_pc, &unit->base_address);
	return true;
}

bool pd_unit_open_split(struct pd_unit *unit, struct pd_dwarf_file *file, uint64_t offset,
			struct pd_text bytes, struct pd_unit_tables starts,
			const struct pd_unit *skeleton)
{
	starts.addresses = skeleton->starts.addresses;
	starts.ranges = skeleton->top.split_ranges.number;
	*unit = (struct pd_unit){ .file = file,
				  .offset = offset,
				  .program = skeleton->file,
				  .base_address = skeleton->base_address,
				  .starts = starts };
	if (!read_top(unit, bytes))
		return false;
	find_offset_tables(unit);
	return unit->top.split_id.form &&
	       unit->top.split_id.number == skeleton->top.split_id.number;
}

uint64_t pd_unit_indexed_address(const struct pd_unit *unit, uint64_t index)
{
	uint64_t address;

	pd_dwarf_number(unit->program, PD_DEBUG_ADDR, unit->starts.addresses, index,
			unit->sizes.address, &address);
	return address;
}

bool pd_unit_address(const struct pd_unit *unit, struct pd_die_value value, uint64_t *address)
{
	switch (value.form) {
	case DW_FORM_addr:
		*address = value.number;
		return true;
	case DW_FORM_addrx:
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		*address = pd_unit_indexed_address(unit, value.number);
		return true;
	case FORM_LLVM_ADDRX_OFFSET:
		*address = pd_unit_indexed_address(unit, value.number >> 32);
		if (!pd_is_discarded_address(*address, unit->sizes.address))
			*address += (uint32_t)value.number;
		return true;
	default:
		return false;
	}
}

struct pd_dwarf_string pd_unit_string_of(const struct pd_unit *unit, struct pd_die_value value)
{
	struct pd_dwarf_string string = { PD_NO_STRING, 0 };

	switch (value.form) {
	case DW_FORM_string:
		return (struct pd_dwarf_string){ PD_IN_UNIT, value.number };
	case DW_FORM_strx:
	case DW_FORM_strx1 ... DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		if (pd_dwarf_number(unit->file, PD_DEBUG_STR_OFFSETS, unit->starts.string_offsets,
				    value.number, unit->sizes.offset, &string.offset))
			string.place = PD_IN_STR;
		return string;
	default:
		return pd_dwarf_string_of(value.form, value.number);
	}
}

struct pd_text pd_unit_read_string(const struct pd_unit *unit, struct pd_dwarf_string string,
				   size_t limit)
{
	if (string.place != PD_IN_UNIT)
		return pd_dwarf_read_string(unit->file, string, limit);
	struct pd_cursor start = pd_cursor_at(unit->whole, string.offset);

	start.left = PD_MIN(start.left, limit);
	struct pd_text text = pd_take_string(&start);

	return (struct pd_text){ start.overrun ? NULL : text.bytes, text.length };
}
