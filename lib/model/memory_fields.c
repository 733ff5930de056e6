/* The bits are those of union perf_mem_data_src, and the words are those that perf shows. */
#include "model/memory_fields.h"

#include "model/branch_fields.h"
#include "model/extras.h"
#include "model/places.h"

enum {
	CACHE_LINE = 64,
	/* A level and a TLB both start with three bits: not available, hit and miss. */
	HIT = 2,
	MISS = 4,
	OUTCOME_BITS = 3,
	NO_LEVEL_NUMBER = 15,
};

/* A tracepoint's field of that name is something else. */
static bool find_word(const struct pd_record *record, const char *name, uint64_t *word)
{
	struct pd_extra extra;

	return pd_find_extra(record->sample.extras, pd_text_of(name), &extra) &&
	       pd_text_is(extra.name, name) && pd_parse_hex(extra.value, word);
}

bool pd_data_address_of(const struct pd_record *record, uint64_t *address)
{
	return find_word(record, "addr", address);
}

static unsigned bits(uint64_t word, unsigned shift, unsigned width)
{
	return word >> shift & ((1U << width) - 1);
}

/* `words` has one for each bit, lowest first, between bars. */
static void put_set(struct pd_buf *out, unsigned set, struct pd_text words)
{
	for (struct pd_text word; set && pd_text_split(&words, '|', &word); set >>= 1) {
		if (!(set & 1))
			continue;
		pd_put_string(out, out->length ? " or " : "");
		pd_put_text(out, word);
	}
}

static void put_level_number(struct pd_buf *out, uint64_t source)
{
	static const char levels[][20] = {
		[1] = "L1",
		"L2",
		"L3",
		"L4",
		"L2 MHB",
		"Memory-side Cache",
		"Unknown level 7",
		"Uncached",
		"CXL",
		"I/O",
		"Any cache",
		"LFB/MAB",
		"RAM",
		"PMEM",
	};
	static const char hops[8][20] = {
		[1] = "core, same node ", "node, same socket ", "socket, same board ", "board "
	};

	pd_put_string(out, bits(source, 37, 1) ? "Remote " : "");
	pd_put_string(out, hops[bits(source, 43, 3)]);
	pd_put_string(out, levels[bits(source, 33, 4)]);
}

static void put_level(struct pd_buf *out, uint64_t source)
{
	unsigned level = bits(source, 5, 14), number = bits(source, 33, 4);

	if (number && number != NO_LEVEL_NUMBER)
		put_level_number(out, source);
	else
		put_set(out, level >> OUTCOME_BITS,
			PD_TEXT("L1|LFB/MAB|L2|L3|Local RAM|Remote RAM (1 hop)|Remote RAM (2 hops)|"
				"Remote Cache (1 hop)|Remote Cache (2 hops)|I/O|Uncached"));
	if (out->length)
		pd_put_string(out, level & HIT ? " hit" : level & MISS ? " miss" : "");
}

static void put_snoop(struct pd_buf *out, uint64_t source)
{
	put_set(out, bits(source, 19, 5), PD_TEXT("N/A|None|Hit|Miss|HitM"));
	put_set(out, bits(source, 38, 2), PD_TEXT("Fwd|Peer"));
}

static void put_tlb(struct pd_buf *out, uint64_t source)
{
	unsigned tlb = bits(source, 26, 7);

	put_set(out, tlb & ~(HIT | MISS), PD_TEXT("N/A|||L1|L2|Walker|Fault"));
	pd_put_string(out, out->length ? "" : "N/A");
	pd_put_string(out, tlb & HIT ? " hit" : "");
	pd_put_string(out, tlb & MISS ? " miss" : "");
}

static struct pd_value of_source(const struct pd_record *record, struct pd_buf *spelling,
				 void (*put)(struct pd_buf *out, uint64_t source))
{
	uint64_t source;

	if (!find_word(record, "data_src", &source))
		return (struct pd_value){ 0 };
	spelling->length = 0;
	put(spelling, source);
	return pd_value_spelled(spelling->length ? pd_buf_text(spelling) : PD_TEXT("N/A"),
				PD_TYPE_TEXT);
}

struct pd_value pd_get_mem(const struct pd_record *record, struct pd_field_memory *memory)
{
	return of_source(record, &memory->spelling, put_level);
}

struct pd_value pd_get_snoop(const struct pd_record *record, struct pd_field_memory *memory)
{
	return of_source(record, &memory->spelling, put_snoop);
}

struct pd_value pd_get_tlb(const struct pd_record *record, struct pd_field_memory *memory)
{
	return of_source(record, &memory->spelling, put_tlb);
}

/* All zeros if the sample has no address. */
static struct pd_datum datum_of(const struct pd_record *record)
{
	uint64_t address;

	if (!pd_data_address_of(record, &address))
		return (struct pd_datum){ 0 };
	struct pd_frame frame = pd_frame_at(record, address);

	return record->places->datum(record->places, &frame);
}

struct pd_value pd_get_symbol_daddr(const struct pd_record *record,
				    struct pd_field_memory *memory __attribute__((unused)))
{
	return pd_name_value(datum_of(record).variable);
}

struct pd_value pd_get_symoff_daddr(const struct pd_record *record, struct pd_field_memory *memory)
{
	struct pd_datum datum = datum_of(record);

	return datum.variable > PD_UNKNOWN ? pd_symoff_value(memory, datum.variable, datum.offset)
					   : pd_name_value(datum.variable);
}

struct pd_value pd_get_dso_daddr(const struct pd_record *record, struct pd_field_memory *memory)
{
	return pd_dso_value(memory, datum_of(record).path);
}

struct pd_value pd_get_dcacheline(const struct pd_record *record,
				  struct pd_field_memory *memory __attribute__((unused)))
{
	uint64_t address;

	if (!pd_data_address_of(record, &address))
		return (struct pd_value){ 0 };
	return (struct pd_value){ PD_HOLDS_UNSIGNED, .number = address - address % CACHE_LINE };
}
