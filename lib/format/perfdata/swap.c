#include "format/perfdata/swap.h"

#include "format/perfdata/parts.h"

#include <endian.h>

static void reverse(char *bytes, size_t size)
{
	for (size_t i = 0; i < size / 2; i++) {
		char byte = bytes[i];

		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = byte;
	}
}

/* A shape lists the widths of fields; "*" repeats the last as far as `end`. */
static void swap_shape(char *at, const char *end, const char *shape)
{
	for (size_t width; *shape && (width = *shape - '0') <= (size_t)(end - at); at += width) {
		reverse(at, width);
		shape += shape[1] != '*';
	}
}

/* Bit-fields are laid out from the top of a word on a big-endian machine, else from the bottom. */
static void mirror_bit_fields(char *word, const char *widths)
{
	uint64_t theirs = PD_LOAD(uint64_t, word), ours = 0;
	bool from_top = BYTE_ORDER == LITTLE_ENDIAN;

	for (unsigned low = 0, width; low < 64; low += width) {
		width = *widths ? *widths++ : 1;
		unsigned high = 64 - low - width;

		ours |= (theirs >> (from_top ? high : low) & ((UINT64_C(1) << width) - 1))
			<< (from_top ? low : high);
	}
	memcpy(word, &ours, sizeof(ours));
}

struct perf_event_attr pd_attr_of(struct pd_text bytes, bool swap)
{
	struct perf_event_attr attr = { 0 };
	char *start = (char *)&attr;

	memcpy(start, bytes.bytes, PD_MIN(bytes.length, sizeof(attr)));
	if (swap) {
		swap_shape(start, start + sizeof(attr), "448888844888844842248*");
		/* The flags: fifteen single bits, precise_ip, and more single bits. */
		mirror_bit_fields(start + offsetof(struct perf_event_attr, read_format) + 8,
				  "\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\2");
	}
	attr.size = sizeof(attr);
	return attr;
}

static void swap_part(const struct pd_parts *parts, enum pd_part part, const char *shape)
{
	swap_shape((char *)parts->bounds[part], parts->bounds[part + 1], shape);
}

static void swap_tail(const struct pd_parts *parts)
{
	struct pd_text branches = parts->branch_entries;
	struct pd_text stack = pd_part(parts, PD_PART_USER_STACK);

	for (enum pd_part part = 0; part < PD_PART_COUNT; part++)
		swap_part(parts, part,
			  part == PD_PART_RAW                                 ? "4"
			  : part == PD_PART_USER_STACK || part == PD_PART_AUX ? "8"
									      : "8*");
	if (stack.length > sizeof(uint64_t))
		reverse((char *)stack.bytes + stack.length - sizeof(uint64_t), sizeof(uint64_t));
	for (size_t at = 16; at < branches.length; at += sizeof(struct perf_branch_entry))
		mirror_bit_fields((char *)branches.bytes + at, "\1\1\1\1\20\4\2\4\3");
}

/* For two u32 that were swapped as one u64. */
static void exchange_halves(char *pair)
{
	reverse(pair, 8);
	swap_shape(pair, pair + 8, "44");
}

static void swap_sample(const struct pd_events *events, struct pd_buf *record)
{
	const struct pd_event *event = pd_event_of_sample(events, pd_buf_text(record), true);
	struct pd_parts parts;

	if (!event || record->length < event->fixed_size ||
	    !pd_parts_find(&parts, event, pd_buf_text(record), true)) {
		record->length = sizeof(struct perf_event_header); /* to be reported as malformed */
		memcpy(record->bytes + 6, &(uint16_t){ record->length }, sizeof(uint16_t));
		return;
	}
	swap_shape(record->bytes + 8, record->bytes + event->fixed_size, "8*");
	if (event->tid_at)
		exchange_halves(record->bytes + event->tid_at);
	if (event->cpu_at)
		exchange_halves(record->bytes + event->cpu_at);
	swap_tail(&parts);
}

static const char *shape_of(uint32_t type)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return "44888";
	case PERF_RECORD_COMM:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return "44";
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return "44448";
	case PERF_RECORD_READ:
	case PERF_RECORD_NAMESPACES:
		return "448*";
	case PERF_RECORD_KSYMBOL:
		return "8422";
	case PERF_RECORD_BPF_EVENT:
		return "224";
	case PERF_RECORD_CGROUP:
		return "8";
	case PERF_RECORD_TEXT_POKE:
		return "822";
	default:
		return "8*";
	}
}

static void swap_sideband(const struct pd_events *events, struct pd_buf *record)
{
	const struct pd_event *event = pd_event_of_sideband(events, pd_buf_text(record), true);
	struct perf_event_header header = pd_header_of(pd_buf_text(record));
	char *body = record->bytes + sizeof(header), *end = record->bytes + record->length;

	if (event->trailer_size > end - body)
		return;
	char *trailer = end - event->trailer_size;

	swap_shape(body, trailer, shape_of(header.type));
	if (header.type == PERF_RECORD_MMAP2 && trailer - body >= 64) {
		if (!(header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
			swap_shape(body + 32, trailer, "4488");
		swap_shape(body + 56, trailer, "44");
	}
	swap_shape(trailer, end, "8*");
	if (event->trailer_size && event->tid_at)
		exchange_halves(trailer);
	if (event->trailer_cpu_at)
		exchange_halves(end - event->trailer_cpu_at);
}

struct pd_text pd_swap_record(struct pd_buf *native, const struct pd_events *events,
			      struct pd_text record)
{
	native->length = 0;
	pd_put_text(native, record);
	swap_shape(native->bytes, native->bytes + native->length, "422");
	if (pd_header_of(pd_buf_text(native)).type == PERF_RECORD_SAMPLE)
		swap_sample(events, native);
	else
		swap_sideband(events, native);
	return pd_buf_text(native);
}
