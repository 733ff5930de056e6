#include "format/pprof/locations.h"

#include "base/cursor.h"
#include "base/map.h"

#include <endian.h>

enum {
	FEWEST_BITS = 10,
	MOST_BITS = 18,
	/*
	 * A lane's number is a code, then its length, and then its region or FAR_REGION. With a
	 * length of 0, an area's id takes the place of the code.
	 */
	LENGTH_SHIFT = 24,
	REGION_SHIFT = 26,
	FAR_REGION = 63,
	SHORT_IDS = 1 << 14, /* have codes of two bytes */
	MOST_PROBES = 16,    /* so that no input can make a search long */
};

/* What a frame is to its location. */
enum role {
	HOLDS_INLINED,
	ENDS_INNERMOST,
	ENDS_CALLER,
	STANDS_FOR_AREA, /* its code is then the area's id, or NO_AREA */
	ROLES,
};

/* One function at one address. */
struct pd_recent_pprof_frame {
	uint64_t ip;
	pd_name symbol, path, srcline;
	uint32_t inlined_into; /* a code */
	uint32_t place; /* ROLES * region + role; in the cache, a context stands for the region */
	uint32_t code;  /* the id's varint, with its last byte lowest */
};

#define NO_AREA UINT32_MAX
#define KEY_SIZE offsetof(struct pd_recent_pprof_frame, code)
_Static_assert(KEY_SIZE == 28, "a key must have no padding");

/* The least ids get a byte to spare, so that most programs have codes of one length only. */
static uint32_t code_of(uint32_t id)
{
	uint32_t code = 0;

	if (id >> 7 * sizeof(code))
		pd_out_of_memory();
	for (; id >= 0x80 || !code; id >>= 7)
		code = (code | 0x80 | id % 0x80) << 8;
	return code | id;
}

static inline uint32_t id_of(uint32_t code)
{
	uint32_t id = 0;

	for (; code; code >>= 8)
		id = id << 7 | code % 0x80;
	return id;
}

static inline uint32_t length_of(uint32_t code)
{
	return sizeof(code) - __builtin_clz(code) / 8;
}

static inline char *write_code(char *out, uint32_t code)
{
	uint32_t bytes = htole32(code);

	memcpy(out, &bytes, sizeof(bytes));
	return out + length_of(code);
}

/* `frames` are those at the address, up to the one that the key is for. */
static __attribute__((noinline)) uint32_t look_up(struct pd_pprof_locations *locations,
						  const struct pd_record *record,
						  struct pd_frames frames,
						  struct pd_recent_pprof_frame key)
{
	enum role role = key.place % ROLES;

	locations->sites.has_inlined_frames |= frames.count > 1;
	if (role == HOLDS_INLINED) {
		key.place = role;
		return 1 + pd_keyset_add(&locations->frame_keys, &key, KEY_SIZE);
	}
	struct pd_places *places = record->places;
	struct pd_place place;
	bool is_found = key.ip && places->find(places, frames.items, role == ENDS_CALLER, &place);
	uint32_t region =
		pd_pprof_region_of(&locations->sites, key.path, is_found ? place.mapping : NULL);

	key.place = ROLES * region + (is_found ? role : ENDS_INNERMOST);
	uint32_t number = pd_keyset_add(&locations->frame_keys, &key, KEY_SIZE);

	if (!PD_SLOT(locations->sites.all, number)->count)
		pd_pprof_site_set(&locations->sites, number, region,
				  key.ip - (is_found && role == ENDS_CALLER), frames, key.srcline,
				  is_found ? places : NULL);
	return number + 1;
}

void pd_pprof_locations_start(struct pd_pprof_locations *locations, bool sources_can_wait)
{
	locations->sources_can_wait = sources_can_wait;
	locations->first_context = ++locations->last_context;
}

/* Frames that are alike and have the same context lie in the same region. */
static inline uint32_t context_of(const struct pd_pprof_locations *locations,
				  const struct pd_record *record, const struct pd_frame *frame)
{
	return locations->first_context + record->places->version(record->places, frame);
}

static inline bool is_same(const struct pd_recent_pprof_frame *a,
			   const struct pd_recent_pprof_frame *b)
{
	return !((a->ip ^ b->ip) | (a->symbol ^ b->symbol) | (a->path ^ b->path) |
		 (a->srcline ^ b->srcline) | (a->inlined_into ^ b->inlined_into) |
		 (a->place ^ b->place));
}

/* The first of two slots, which share a cache line. Frames of some inputs have no addresses. */
static inline size_t home_of(unsigned bits, uint64_t ip, pd_name symbol, uint32_t place)
{
	uint64_t key = (ip ?: (uint64_t)symbol * 16) + ((uint64_t)place << 24);

	return key * PD_SCATTER_CODE >> (65 - bits) << 1;
}

/* The key's slot, or a free one, or else the last that was tried. */
static inline struct pd_recent_pprof_frame *recent_slot(const struct pd_recent_pprof_frames *recent,
							const struct pd_recent_pprof_frame *key)
{
	for (size_t tried = 1, at = home_of(recent->bits, key->ip, key->symbol,
					    key->place + key->inlined_into);
	     ; tried++, at++) {
		struct pd_recent_pprof_frame *slot =
			&recent->slots[at & (((size_t)1 << recent->bits) - 1)];

		if (PD_LIKELY(is_same(slot, key)) || !slot->code || tried == MOST_PROBES)
			return slot;
	}
}

/*
 * The usual frames: callers with no line that are in one of their two home slots. Names that lie
 * side by side are compared in pairs. Returns the first frame that is left.
 */
static __attribute__((noinline)) const struct pd_frame *
write_plain_callers(const struct pd_recent_pprof_frames *recent, const struct pd_frame *frame,
		    const struct pd_frame *leaf, uint32_t place, char **written)
{
	const struct pd_recent_pprof_frame *slots = recent->slots;
	unsigned bits = recent->bits;
	uint8_t mode = frame->mode;
	char *out = *written;

	for (; frame < leaf && frame[1].mode == mode && !frame[1].inlined; frame++) {
		const struct pd_recent_pprof_frame *slot =
			&slots[home_of(bits, frame->ip, frame->symbol, place)];

		slot += slot->ip != frame->ip;
		if (PD_UNLIKELY(slot->ip != frame->ip || slot->place != place ||
				PD_LOAD(uint64_t, &slot->symbol) !=
					PD_LOAD(uint64_t, &frame->symbol) ||
				PD_LOAD(uint64_t, &slot->srcline)))
			break;
		out = write_code(out, slot->code);
	}
	*written = out;
	return frame;
}

/* The tables do not stay in the CPU's cache, so the misses of all the frames should overlap. */
PD_PREFETCHER prefetch_homes(const struct pd_pprof_locations *locations,
			     const struct pd_frame *first, const struct pd_frame *leaf,
			     uint32_t context)
{
	const struct pd_recent_pprof_frames *callers = &locations->callers;

	for (const struct pd_frame *frame = first; frame < leaf; frame++)
		__builtin_prefetch(&callers->slots[home_of(callers->bits, frame->ip, frame->symbol,
							   ROLES * context + ENDS_CALLER)]);
}

static inline uint32_t region_of(const struct pd_pprof_locations *locations, uint32_t code)
{
	return locations->sites.site_regions.items[id_of(code) - 1];
}

static inline uint32_t region_of_area(const struct pd_pprof_locations *locations, uint32_t area)
{
	return locations->areas.regions.items[area - 1];
}

/* Returns the end of the words that the bytes up to `end` lie in. */
static inline uint32_t *pad(uint32_t *words, char *end)
{
	memset(end, 0, sizeof(*words));
	return words + (end - (char *)words + sizeof(*words) - 1) / sizeof(*words);
}

static inline struct pd_recent_pprof_frame key_of_area(const struct pd_frame *frame,
						       uint32_t context)
{
	return (struct pd_recent_pprof_frame){ frame->ip - frame->ip % PD_AREA_SIZE, frame->symbol,
					       frame->path,
					       .place = ROLES * context + STANDS_FOR_AREA };
}

/* For a sample's own frame, if that stands alone and has no line. 0 if it is yet to be learnt. */
static inline uint32_t recall_area(const struct pd_pprof_locations *locations,
				   const struct pd_frame *frame, uint32_t context)
{
	if (!frame->ip || frame->symbol <= PD_UNKNOWN)
		return NO_AREA;
	struct pd_recent_pprof_frame key = key_of_area(frame, context);
	const struct pd_recent_pprof_frame *recent = recent_slot(&locations->others, &key);

	return is_same(recent, &key) ? recent->code : 0;
}

static inline bool lacks_source(const struct pd_pprof_locations *locations, pd_pprof_hit hit)
{
	return !locations->sources_can_wait && hit &&
	       !pd_map_get(&locations->areas.early_hits, hit);
}

static uint32_t learn_area(struct pd_pprof_locations *locations, const struct pd_record *record,
			   const struct pd_frame *frame, uint32_t context)
{
	struct pd_recent_pprof_frame key = key_of_area(frame, context);

	key.code = pd_pprof_area_of(&locations->areas, &locations->sites, record->places, frame)
			   ?: NO_AREA;
	*recent_slot(&locations->others, &key) = key;
	locations->others.count++;
	return key.code;
}

static inline __attribute__((always_inline)) uint32_t *
number_frames(struct pd_pprof_locations *locations, const struct pd_record *record, uint32_t *words,
	      uint32_t *region, bool may_learn)
{
	const struct pd_sample *sample = &record->sample;
	struct pd_frame spare;
	struct pd_frames shown = pd_shown_frames(sample, &spare);
	const struct pd_frame *first = shown.items, *leaf = first + shown.count - 1;
	uint32_t outer = 0, code = 0, area = NO_AREA,
		 context = context_of(locations, record, first);
	uint8_t mode = first->mode;
	char *out = (char *)(words + 1);

	prefetch_homes(locations, first, leaf, context);
	for (const struct pd_frame *frame = first; frame <= leaf; frame++) {
		if (frame->mode != mode) {
			mode = frame->mode;
			context = context_of(locations, record, frame);
		}
		if (may_learn)
			locations->last_context = PD_MAX(locations->last_context, context);
		if (!outer && !frame->srcline)
			first = frame = write_plain_callers(&locations->callers, frame, leaf,
							    ROLES * context + ENDS_CALLER, &out);
		struct pd_recent_pprof_frame key = {
			.ip = frame->ip,
			.symbol = pd_or_unknown(frame->symbol),
			.path = pd_or_unknown(frame->path),
			.srcline = frame->srcline,
			.inlined_into = outer,
		};
		enum role role = ENDS_INNERMOST;

		if (frame == leaf) {
			if (frame->ip == sample->ip)
				key.srcline = key.srcline ?: sample->srcline;
			area = outer || key.srcline ? NO_AREA
						    : recall_area(locations, frame, context);
			if (!area && !may_learn)
				return NULL;
			if ((area = area ?: learn_area(locations, record, frame, context)) !=
			    NO_AREA)
				break;
		} else if (!frame[1].inlined) {
			role = frame[1].mode == frame->mode ? ENDS_CALLER : ENDS_INNERMOST;
		} else if (frame + 1 < leaf || frame[1].symbol != sample->symbol ||
			   frame->symbol == sample->symbol) {
			/* An inlined function that is the sample's own stands alone, to be read
			 * back so. */
			role = HOLDS_INLINED;
		} else if (!locations->sites.has_inlined_frames) {
			if (!may_learn)
				return NULL;
			locations->sites.has_inlined_frames = true;
		}
		key.place = ROLES * context + role;

		struct pd_recent_pprof_frames *table =
			role == ENDS_CALLER ? &locations->callers : &locations->others;
		struct pd_recent_pprof_frame *recent = recent_slot(table, &key);

		if (PD_UNLIKELY(!is_same(recent, &key))) {
			if (!may_learn)
				return NULL;
			table->count++;
			key.code = code_of(look_up(locations, record,
						   (struct pd_frames){ first, frame - first + 1 },
						   key));
			*recent = key;
		}
		outer = code = recent->code;
		if (role != HOLDS_INLINED) {
			out = write_code(out, code);
			outer = 0;
			first = frame + 1;
		}
	}
	*region = area == NO_AREA ? region_of(locations, code) : region_of_area(locations, area);
	*words = area == NO_AREA ? 0 : pd_pprof_hit_in(area, leaf->ip);
	if (lacks_source(locations, *words)) {
		if (!may_learn)
			return NULL;
		pd_pprof_areas_find_source(&locations->areas, &locations->sites, *words);
	}
	return pad(words, out);
}

static void make_room(struct pd_recent_pprof_frames *recent)
{
	struct pd_recent_pprof_frames old = *recent;

	if (old.slots && 2 * old.count < (size_t)1 << old.bits)
		return;
	recent->bits = old.slots ? PD_MIN(old.bits + 1, (unsigned)MOST_BITS) : FEWEST_BITS;
	recent->slots = pd_alloc_apart(sizeof(*recent->slots) << recent->bits);
	if (recent->bits == old.bits)
		recent->count = 0;
	for (size_t i = 0; old.slots && recent->count && i < (size_t)1 << old.bits; i++)
		if (old.slots[i].code)
			*recent_slot(recent, &old.slots[i]) = old.slots[i];
	free(old.slots);
}

uint32_t *pd_write_pprof_locations(struct pd_pprof_locations *locations,
				   const struct pd_record *record, uint32_t *out, uint32_t *region)
{
	make_room(&locations->callers);
	make_room(&locations->others);
	return number_frames(locations, record, out, region, true);
}

static inline size_t length_in(uint32_t number)
{
	return number % (1 << REGION_SHIFT) >> LENGTH_SHIFT;
}

static inline char *write_numbers(char *out, const uint32_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint32_t bytes = htole32(numbers[i]);

		memcpy(out, &bytes, sizeof(bytes));
		out += length_in(numbers[i]);
	}
	return out;
}

/* The same, eight at a time, if all the codes are of two bytes. */
static inline char *write_short_numbers(char *out, const uint32_t *numbers, size_t count)
{
	typedef uint32_t eight_numbers __attribute__((vector_size(32)));
	typedef uint16_t eight_codes __attribute__((vector_size(16)));

	for (size_t i = 0; i < count; i += 8) {
		eight_codes codes =
			__builtin_convertvector(PD_LOAD(eight_numbers, numbers + i), eight_codes);

		memcpy(out + 2 * i, &codes, sizeof(codes));
	}
	return out + 2 * count;
}

uint32_t *pd_recall_pprof_locations(struct pd_pprof_locations *locations,
				    const struct pd_record *record, uint32_t *out, uint32_t *region)
{
	if (!record->numbers)
		return locations->callers.slots
			       ? number_frames(locations, record, out, region, false)
			       : NULL;
	const uint32_t *numbers = record->numbers->items;
	uint32_t own = numbers[record->numbers->count - 1], id = own % (1 << LENGTH_SHIFT);
	bool is_area = !length_in(own);
	size_t count = record->numbers->count - is_area;

	*region = own >> REGION_SHIFT;
	if (*region == FAR_REGION)
		*region = is_area ? region_of_area(locations, id) : region_of(locations, id);
	*out = is_area ? pd_pprof_hit_in(id, record->sample.ip) : 0;
	return pad(out, locations->frame_keys.keys.count < SHORT_IDS && BYTE_ORDER == LITTLE_ENDIAN
				? write_short_numbers((char *)(out + 1), numbers, count)
				: write_numbers((char *)(out + 1), numbers, count));
}

static inline uint32_t with_region(uint32_t number, uint32_t region)
{
	return number | PD_MIN(region, (uint32_t)FAR_REGION) << REGION_SHIFT;
}

struct pd_frame_number pd_recall_pprof_location(const struct pd_pprof_locations *locations,
						const struct pd_record *record,
						const struct pd_frame *frame, bool is_caller)
{
	const struct pd_frame_number none = { 0 };

	if (!locations->callers.slots)
		return none;
	uint32_t context = context_of(locations, record, frame);
	uint32_t area = is_caller || frame->mode != record->sample.mode
				? NO_AREA
				: recall_area(locations, frame, context);

	if (!area || (area != NO_AREA && lacks_source(locations, pd_pprof_hit_in(area, frame->ip))))
		return none;
	if (area != NO_AREA)
		return (struct pd_frame_number){ with_region(area, region_of_area(locations, area)),
						 .holds_for_area = locations->sources_can_wait };
	struct pd_recent_pprof_frame key = { frame->ip, frame->symbol, frame->path,
					     .place = ROLES * context +
						      (is_caller ? ENDS_CALLER : ENDS_INNERMOST) };
	const struct pd_recent_pprof_frame *recent =
		recent_slot(is_caller ? &locations->callers : &locations->others, &key);

	if (!is_same(recent, &key) || recent->code >> LENGTH_SHIFT)
		return none;
	uint32_t code = recent->code | length_of(recent->code) << LENGTH_SHIFT;

	return (struct pd_frame_number){ .value = with_region(code,
							      region_of(locations, recent->code)) };
}

void pd_pprof_locations_stop_numbering(struct pd_pprof_locations *locations)
{
	pd_keyset_release(&locations->frame_keys);
	free(PD_MOVE(locations->callers.slots));
	free(PD_MOVE(locations->others.slots));
}

void pd_pprof_locations_release(struct pd_pprof_locations *locations)
{
	pd_pprof_locations_stop_numbering(locations);
	pd_pprof_sites_release(&locations->sites);
	pd_pprof_areas_release(&locations->areas);
}
