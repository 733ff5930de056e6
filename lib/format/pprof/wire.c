#include "format/pprof/wire.h"

#include "format/pprof/proto.h"

enum {
	LONGEST_VARINT = 10,
	ENOUGH_SIGNS = 3,
};

static uint64_t take_varint(struct pd_pprof_walk *walk, struct pd_cursor *cursor)
{
	size_t before = cursor->left;
	uint64_t value = pd_take_varint(cursor);

	if (before - cursor->left == LONGEST_VARINT && (uint8_t)cursor->at[-1] > 1)
		walk->fault = "a number has more than 64 bits";
	else if (cursor->overrun)
		walk->fault = "a field is truncated";
	return value;
}

/* Returns its wire type. */
static unsigned take_field(struct pd_pprof_walk *walk)
{
	struct pd_cursor *rest = &walk->rest;

	walk->at = rest->at;
	uint64_t tag = take_varint(walk, rest);
	unsigned wire = tag & 7;

	walk->field = tag >> 3;
	if (walk->fault)
		return wire;
	if (walk->field && wire == WIRE_VARINT)
		walk->number = take_varint(walk, rest);
	else if (walk->field && wire == WIRE_BYTES)
		walk->bytes = pd_take(rest, take_varint(walk, rest));
	else if (walk->field && (wire == WIRE_FIXED_64 || wire == WIRE_FIXED_32))
		pd_take(rest, wire == WIRE_FIXED_64 ? 8 : 4);
	else
		walk->fault = "this is not the start of a valid field";
	if (rest->overrun && !walk->fault)
		walk->fault = "a field is truncated";
	return wire;
}

bool pd_pprof_next_field(struct pd_pprof_walk *walk)
{
	while (!walk->fault && !walk->packed.left && walk->rest.left) {
		unsigned wire = take_field(walk);

		if (walk->fault)
			break;
		if (walk->field > walk->shape.length) {
			walk->met_unknown_field = true;
			continue;
		}
		char kind = walk->shape.bytes[walk->field - 1];

		if (wire == (kind == 'B' ? WIRE_BYTES : WIRE_VARINT))
			return true;
		if (kind == 'R' && wire == WIRE_BYTES)
			walk->packed = pd_cursor_over(walk->bytes, false);
		else
			walk->fault = "a field has the wrong type";
	}
	if (walk->fault || !walk->packed.left)
		return false;
	walk->number = take_varint(walk, &walk->packed);
	return !walk->fault;
}

/*
 * Whether a field of a profile is a message just as pprof writes them. It must have its values,
 * or its id or name, and their tags are control bytes that no text has.
 */
static bool is_telling_message(const struct pd_pprof_walk *profile)
{
	static const char shapes[][sizeof(PD_PPROF_MAPPING)] = {
		[PROFILE_SAMPLE_TYPE] = PD_PPROF_TYPE,  [PROFILE_SAMPLE] = PD_PPROF_SAMPLE,
		[PROFILE_MAPPING] = PD_PPROF_MAPPING,   [PROFILE_LOCATION] = PD_PPROF_LOCATION,
		[PROFILE_FUNCTION] = PD_PPROF_FUNCTION, [PROFILE_PERIOD_TYPE] = PD_PPROF_TYPE,
	};
	bool has_key_field = false;

	if (profile->field >= PD_COUNT(shapes) || !shapes[profile->field][0])
		return false;
	struct pd_pprof_walk walk = pd_pprof_walk_over(profile->bytes, shapes[profile->field]);

	while (pd_pprof_next_field(&walk))
		has_key_field |=
			walk.field == (profile->field == PROFILE_SAMPLE ? SAMPLE_VALUES : ID);
	return has_key_field && !walk.fault && !walk.met_unknown_field;
}

/* A profile has no magic number and no fixed order, so signs of one are counted. */
bool pd_starts_as_pprof(struct pd_text start, bool is_last)
{
	struct pd_pprof_walk walk = pd_pprof_walk_over(start, PD_PPROF_PROFILE);
	unsigned signs = 0;
	bool has_strings = false;

	while (signs < ENOUGH_SIGNS && pd_pprof_next_field(&walk)) {
		if (walk.field != PROFILE_STRING) {
			signs += is_telling_message(&walk);
			continue;
		}
		if (!has_strings && walk.bytes.length) /* the first is always empty */
			return false;
		has_strings = true;
		signs += !!walk.bytes.length;
	}
	bool is_cut_in_known_field = walk.rest.overrun && walk.field <= walk.shape.length;

	return signs == ENOUGH_SIGNS ||
	       (signs && is_last && (!walk.fault || is_cut_in_known_field));
}
