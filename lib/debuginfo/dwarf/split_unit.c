#include "debuginfo/dwarf/split_unit.h"

#include "base/map.h"

#include <dwarf.h>

enum {
	FORM_LLVM_ADDRX_OFFSET = 0x2001,
	MAX_ATTRIBUTES = 128, /* some take no bytes, so the unit's size does not bound the work */
	MAX_REFERENCES = 16,  /* from a call to its function's name */
	RANGES_PER_BYTE = 4,  /* many calls could share one long list */
};

struct unit {
	const struct pd_skeleton *skeleton;
	const struct pd_split_parts *parts;
	struct pd_cursor whole; /* with its header */
	unsigned version, offset_size, address_size;
	struct pd_map abbreviations; /* by code: where the tag is */
	uint64_t abbreviations_offset;
	bool abbreviations_are_read;
	uint64_t ranges_left;
};

struct value {
	uint64_t form; /* 0: the DIE has no such attribute */
	uint64_t number;
};

struct die {
	uint64_t tag; /* 0 ends a list of children */
	bool has_children;
	struct value id, low_pc, high_pc, ranges, name, linkage_name, origin;
	struct value first_line, call_file, call_line;
};

static struct pd_cursor at(const struct unit *unit, struct pd_text section, uint64_t offset)
{
	return pd_cursor_at(pd_cursor_over(section, unit->whole.swap), offset);
}

static uint64_t take_sized(struct pd_cursor *cursor, unsigned size)
{
	struct pd_text bytes = pd_take(cursor, size);
	bool is_big_endian = cursor->swap != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	uint64_t value = 0;

	for (size_t i = 0; i < bytes.length; i++)
		value = value << 8 | (uint8_t)bytes.bytes[is_big_endian ? i : size - 1 - i];
	return value;
}

/* 0 if it is not there, as for code that the linker threw away. */
static uint64_t address_at(const struct unit *unit, uint64_t index)
{
	struct pd_cursor cursor = at(unit, unit->skeleton->addresses, index * unit->address_size);

	return take_sized(&cursor, unit->address_size);
}

/* Indexed addresses are looked up. An inline string gives its offset in the unit. */
static struct value take_value(const struct unit *unit, struct pd_cursor *cursor, uint64_t form)
{
	uint64_t number = 0;

	if (form == DW_FORM_indirect)
		form = pd_take_varint(cursor);
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return (struct value){ form, 0 };
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
		return (struct value){ form, pd_take_u8(cursor) };
	case DW_FORM_data2:
	case DW_FORM_ref2:
		return (struct value){ form, pd_take_u16(cursor) };
	case DW_FORM_data4:
	case DW_FORM_ref4:
		return (struct value){ form, pd_take_u32(cursor) };
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
		return (struct value){ form, pd_take_u64(cursor) };
	case DW_FORM_udata:
	case DW_FORM_sdata:
	case DW_FORM_ref_udata:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
		return (struct value){ form, pd_take_varint(cursor) };
	case DW_FORM_sec_offset:
	case DW_FORM_ref_addr:
	case DW_FORM_strp:
	case DW_FORM_line_strp:
		return (struct value){ form, take_sized(cursor, unit->offset_size) };
	case DW_FORM_strx:
	case DW_FORM_GNU_str_index:
		return (struct value){ DW_FORM_strx, pd_take_varint(cursor) };
	case DW_FORM_strx1 ... DW_FORM_strx4:
		return (struct value){ DW_FORM_strx, take_sized(cursor, form - DW_FORM_strx1 + 1) };
	case DW_FORM_string:
		number = unit->whole.left - cursor->left;
		pd_take_string(cursor);
		return (struct value){ form, number };
	case DW_FORM_addr:
		return (struct value){ form, take_sized(cursor, unit->address_size) };
	case DW_FORM_addrx:
	case DW_FORM_GNU_addr_index:
		return (struct value){ DW_FORM_addr, address_at(unit, pd_take_varint(cursor)) };
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
		number = take_sized(cursor, form - DW_FORM_addrx1 + 1);
		return (struct value){ DW_FORM_addr, address_at(unit, number) };
	case FORM_LLVM_ADDRX_OFFSET:
		number = address_at(unit, pd_take_varint(cursor));
		return (struct value){ DW_FORM_addr, (number + pd_take_u32(cursor)) * !!number };
	case DW_FORM_data16:
		number = 16;
		break;
	case DW_FORM_block1:
		number = pd_take_u8(cursor);
		break;
	case DW_FORM_block2:
		number = pd_take_u16(cursor);
		break;
	case DW_FORM_block4:
		number = pd_take_u32(cursor);
		break;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		number = pd_take_varint(cursor);
		break;
	default:
		number = UINT64_MAX; /* nothing after it can be read */
	}
	pd_take(cursor, number);
	return (struct value){ form, 0 };
}

struct attribute {
	uint64_t name, form, constant;
};

static bool take_attribute(struct pd_cursor *abbreviation, struct attribute *attribute)
{
	attribute->name = pd_take_varint(abbreviation);
	attribute->form = pd_take_varint(abbreviation);
	attribute->constant =
		attribute->form == DW_FORM_implicit_const ? pd_take_varint(abbreviation) : 0;
	return attribute->name;
}

static void index_abbreviations(struct unit *unit, uint64_t offset)
{
	struct pd_cursor cursor = at(unit, unit->parts->abbreviations, offset);
	struct attribute attribute;

	for (uint64_t code; (code = pd_take_varint(&cursor));) {
		uint64_t start = unit->parts->abbreviations.length - cursor.left, count = 0;

		pd_take_varint(&cursor);
		pd_take_u8(&cursor);
		while (take_attribute(&cursor, &attribute))
			count++;
		if (count <= MAX_ATTRIBUTES)
			pd_map_set(&unit->abbreviations, code, start);
	}
}

static struct value *place_for(struct die *die, uint64_t attribute)
{
	switch (attribute) {
	case DW_AT_GNU_dwo_id:
		return &die->id;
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

static bool take_die(const struct unit *unit, struct pd_cursor *cursor, struct die *die)
{
	uint64_t code = pd_take_varint(cursor), start = pd_map_get(&unit->abbreviations, code);
	struct pd_cursor abbreviation = at(unit, unit->parts->abbreviations, start);
	struct attribute attribute;

	*die = (struct die){ 0 };
	if (!start)
		return !code && !cursor->overrun;
	die->tag = pd_take_varint(&abbreviation);
	die->has_children = pd_take_u8(&abbreviation);
	while (take_attribute(&abbreviation, &attribute)) {
		struct value value = take_value(unit, cursor, attribute.form);
		struct value *place = place_for(die, attribute.name);

		if (place)
			*place = (struct value){ value.form, value.number + attribute.constant };
	}
	return !cursor->overrun;
}

static struct pd_text string_of(const struct unit *unit, struct value value)
{
	struct pd_cursor cursor = { 0 };

	if (value.form == DW_FORM_strx) {
		/* From version 5, the table has a header as long as two entries. */
		cursor = at(unit, unit->parts->string_offsets,
			    (value.number + (unit->version < 5 ? 0 : 2)) * unit->offset_size);
		value.number = take_sized(&cursor, unit->offset_size);
		value.form = cursor.overrun ? 0 : DW_FORM_strp;
	}
	if (value.form == DW_FORM_strp)
		cursor = at(unit, unit->parts->strings, value.number);
	else if (value.form == DW_FORM_string)
		cursor = pd_cursor_at(unit->whole, value.number);
	else
		return PD_TEXT("");
	return pd_take_string(&cursor);
}

static bool go_to_origin(const struct unit *unit, struct die *die)
{
	struct pd_cursor origin = pd_cursor_at(unit->whole, die->origin.number);

	return die->origin.form >= DW_FORM_ref1 && die->origin.form <= DW_FORM_ref_udata &&
	       take_die(unit, &origin, die);
}

static uint32_t first_line_of(const struct unit *unit, struct die die)
{
	for (unsigned followed = 0; !die.first_line.form; followed++)
		if (followed == MAX_REFERENCES || !go_to_origin(unit, &die))
			return 0;
	return die.first_line.number;
}

static void name_call(const struct unit *unit, struct die die, struct pd_split_call *call)
{
	for (unsigned followed = 0; followed < MAX_REFERENCES; followed++) {
		call->is_mangled = die.linkage_name.form;
		if (call->is_mangled || !call->name.length)
			call->name =
				string_of(unit, call->is_mangled ? die.linkage_name : die.name);
		if (call->is_mangled || !go_to_origin(unit, &die))
			return;
	}
}

static void add_old_ranges(struct unit *unit, uint64_t offset, struct pd_die_ranges *ranges,
			   uint32_t number)
{
	struct pd_cursor list = at(unit, unit->skeleton->ranges, offset);
	uint64_t base = unit->skeleton->base_address;
	bool is_discarded = false;

	for (; unit->ranges_left; unit->ranges_left--) {
		uint64_t start = take_sized(&list, unit->address_size);
		uint64_t end = take_sized(&list, unit->address_size);

		if (!start && !end)
			return;
		if (start == UINT64_MAX >> (64 - 8 * unit->address_size)) {
			base = end;
			is_discarded = base < PD_LOWEST_ADDRESS;
		} else if (!is_discarded) {
			pd_die_ranges_add_one(ranges, base + start, base + end, number);
		}
	}
}

static struct pd_cursor range_list(const struct unit *unit, struct value value)
{
	uint64_t header_size = unit->offset_size == 8 ? 20 : 12;

	if (value.form != DW_FORM_rnglistx)
		return at(unit, unit->parts->range_lists, value.number);

	struct pd_cursor table = at(unit, unit->parts->range_lists, header_size);
	struct pd_cursor entry = pd_cursor_at(table, value.number * unit->offset_size);
	uint64_t offset = take_sized(&entry, unit->offset_size);

	return entry.overrun ? entry : pd_cursor_at(table, offset);
}

/* A split file has no relocations, so its lists hold only indexed addresses. */
static void add_ranges(struct unit *unit, struct pd_cursor list, struct pd_die_ranges *ranges,
		       uint32_t number)
{
	uint64_t base = unit->skeleton->base_address;

	for (; unit->ranges_left; unit->ranges_left--) {
		uint8_t kind = pd_take_u8(&list);
		uint64_t first = pd_take_varint(&list);

		if (kind == DW_RLE_base_addressx) {
			base = address_at(unit, first);
			continue;
		}
		uint64_t second = pd_take_varint(&list), start = address_at(unit, first);

		if (kind == DW_RLE_startx_endx)
			pd_die_ranges_add_one(ranges, start, address_at(unit, second), number);
		else if (kind == DW_RLE_startx_length)
			pd_die_ranges_add_one(ranges, start, start + second, number);
		else if (kind != DW_RLE_offset_pair)
			return;
		else if (base)
			pd_die_ranges_add_one(ranges, base + first, base + second, number);
	}
}

static void add_code(struct unit *unit, const struct die *die, struct pd_die_ranges *ranges,
		     uint32_t number)
{
	uint64_t low = die->low_pc.number, high = die->high_pc.number;

	if (!die->ranges.form)
		pd_die_ranges_add_one(
			ranges, low, die->high_pc.form == DW_FORM_addr ? high : low + high, number);
	else if (unit->version < 5)
		add_old_ranges(unit, die->ranges.number, ranges, number);
	else
		add_ranges(unit, range_list(unit, die->ranges), ranges, number);
}

static uint32_t add_call(struct unit *unit, const struct die *die, uint32_t outer,
			 struct pd_split_calls *calls)
{
	uint32_t number = calls->first_number + calls->all.count;
	struct pd_split_call call = { .outer = outer,
				      .file = die->call_file.number,
				      .line = die->call_line.number,
				      .first_line = first_line_of(unit, *die) };

	add_code(unit, die, calls->ranges, number);
	name_call(unit, *die, &call);
	PD_PUSH(calls->all, call);
	return number;
}

static void read_calls(struct unit *unit, struct pd_cursor *dies, struct pd_split_calls *calls)
{
	struct scope {
		uint32_t call;
		bool is_discarded;
	};
	PD_VEC(struct scope) scopes = { 0 };
	struct die die;

	unit->ranges_left =
		RANGES_PER_BYTE * ((uint64_t)unit->whole.left + unit->parts->range_lists.length +
				   unit->skeleton->ranges.length);
	PD_PUSH(scopes, (struct scope){ .call = PD_NO_DIE });
	while (scopes.count && take_die(unit, dies, &die)) {
		struct scope scope = scopes.items[scopes.count - 1];

		if (die.tag == DW_TAG_subprogram)
			scope = (struct scope){ PD_NO_DIE, die.low_pc.form && !die.low_pc.number };
		else if (die.tag == DW_TAG_inlined_subroutine && !scope.is_discarded)
			scope.call = add_call(unit, &die, scope.call, calls);
		if (die.tag == DW_TAG_subprogram && (die.low_pc.number || die.ranges.form))
			add_code(unit, &die, calls->functions, first_line_of(unit, die));
		if (!die.tag)
			scopes.count--;
		else if (die.has_children)
			PD_PUSH(scopes, scope);
	}
	free(scopes.items);
}

/* Takes a unit off `units`, and reads it if it is the skeleton's. */
static bool try_unit(struct unit *unit, struct pd_cursor *units, struct pd_split_calls *calls)
{
	struct pd_cursor dies = *units;
	uint64_t length = pd_take_u32(&dies), abbreviations, id = 0;
	struct die top;

	unit->offset_size = length == UINT32_MAX ? 8 : 4;
	if (length == UINT32_MAX)
		length = pd_take_u64(&dies);

	size_t length_size = units->left - dies.left;

	unit->whole = pd_cursor_over(pd_take(units, length_size + PD_MIN(length, units->left)),
				     units->swap);
	dies = pd_cursor_at(unit->whole, length_size);
	unit->version = pd_take_u16(&dies);
	if (unit->version < 5) {
		abbreviations = take_sized(&dies, unit->offset_size);
		unit->address_size = pd_take_u8(&dies);
	} else {
		uint8_t type = pd_take_u8(&dies);

		unit->address_size = pd_take_u8(&dies);
		abbreviations = take_sized(&dies, unit->offset_size);
		id = pd_take_u64(&dies);
		if (type != DW_UT_split_compile || id != unit->skeleton->id)
			return false;
	}
	if (dies.overrun || (unit->address_size != 4 && unit->address_size != 8))
		return false;
	/* The units of one file share a table, which is therefore read once. */
	if (!unit->abbreviations_are_read) {
		unit->abbreviations_are_read = true;
		unit->abbreviations_offset = abbreviations;
		index_abbreviations(unit, abbreviations);
	}
	if (abbreviations != unit->abbreviations_offset || !take_die(unit, &dies, &top) ||
	    (unit->version < 5 && top.id.number != unit->skeleton->id))
		return false;
	if (top.has_children)
		read_calls(unit, &dies, calls);
	return true;
}

bool pd_read_split_calls(const struct pd_split_file *file, const struct pd_skeleton *skeleton,
			 struct pd_split_calls *calls)
{
	struct pd_split_parts parts;
	struct unit unit = { .skeleton = skeleton, .parts = &parts };
	bool is_found = false;

	for (size_t i = 0; !is_found && pd_split_file_parts(file, skeleton->id, i, &parts); i++)
		while (!is_found && parts.info.left)
			is_found = try_unit(&unit, &parts.info, calls);
	pd_map_release(&unit.abbreviations);
	return is_found;
}
