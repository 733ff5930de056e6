#include "format/perfdata/unpacker.h"

#include "base/cursor.h"
#include "base/decompressor.h"
#include "format/perfdata/header.h"

#include <unistd.h>

enum {
	STEP_SIZE = 256 << 10,
	/*
	 * The reader pauses to deal with a whole round, and the next batch should last that long.
	 */
	LARGEST_BATCH = 2 << 20,
	ROOM_FOR_UNREAD = PD_MAX_RECORD_SIZE + 1,
	MOST_PASSED = 1 << 20,     /* bytes of other records, in one batch */
	MOST_READ_EARLY = 1 << 20, /* a larger file has little to gain */
	MOST_STEPS = 1 << 12,      /* in one batch */
};

/* What one call of the decompressor gave. A record is known by the offset of its end. */
struct step {
	uint64_t record;
	size_t size;
	const char *fault;
};

struct batch {
	struct pd_buf bytes; /* after ROOM_FOR_UNREAD */
	PD_VEC(struct step) steps;
	uint64_t last_record; /* that was entered, or 0 */
	bool is_full;         /* so that record may have more */
	bool holds_input_back;
};

struct pd_unpacker {
	struct pd_crew *crew;
	uint64_t record;
	struct batch in_use;
	size_t steps_given;
	bool has_batch_ahead;
	struct pd_task task;

	/* The task's. */
	struct batch ahead;
	size_t batch_size;
	struct pd_decompressor *decompressor;
	uint64_t last_record;
	struct pd_file_records later;
	const char *early_path;
	struct pd_buf early_copy;
	uint64_t early_offset;
};

enum pd_packing pd_packing_of(struct pd_text record, bool swap, struct pd_text *data)
{
	struct pd_cursor cursor = pd_cursor_over(record, swap);
	uint32_t type = pd_take_u32(&cursor);

	if (type != PD_RECORD_COMPRESSED && type != PD_RECORD_COMPRESSED2)
		return PD_NOT_PACKED;
	pd_take_u32(&cursor);
	uint64_t size = type == PD_RECORD_COMPRESSED2 ? pd_take_u64(&cursor) : cursor.left;

	*data = pd_take(&cursor, size);
	return cursor.overrun ? PD_BADLY_PACKED : PD_PACKED;
}

/* Only the reader knows where the records go on after a payload, or after the recording's end. */
static bool may_be_passed(uint32_t type)
{
	return type <= PD_RECORD_LAST_KNOWN && type != PD_RECORD_TRACING_DATA &&
	       type != PD_RECORD_AUXTRACE;
}

/* Feeds the next compressed record to the decompressor. False if it cannot tell which that is. */
static bool enter_later_record(struct pd_unpacker *unpacker, size_t *passed)
{
	struct pd_file_records *later = &unpacker->later;

	while (*passed < MOST_PASSED) {
		struct perf_event_header header = pd_header_in(later->bytes, later->swap);
		struct pd_text record = { later->bytes.bytes, header.size }, data;

		if (record.length < sizeof(struct perf_event_header) ||
		    record.length > later->bytes.length || !may_be_passed(header.type))
			break;
		enum pd_packing packing = pd_packing_of(record, later->swap, &data);

		if (packing == PD_BADLY_PACKED)
			break;
		later->bytes = pd_text_after(later->bytes, record.length);
		later->offset += record.length;
		if (packing == PD_PACKED) {
			unpacker->last_record = later->offset;
			pd_decompressor_feed(unpacker->decompressor, data);
			*passed += sizeof(struct perf_event_header);
			return true;
		}
		*passed += record.length;
	}
	return false;
}

static void fill_batch(struct pd_unpacker *unpacker, struct batch *batch)
{
	size_t passed = 0;

	batch->bytes.length = batch->steps.count = 0;
	pd_buf_room(&batch->bytes, ROOM_FOR_UNREAD + unpacker->batch_size + STEP_SIZE);
	batch->bytes.length = ROOM_FOR_UNREAD;
	for (batch->is_full = false; !batch->is_full;) {
		size_t before = batch->bytes.length;
		const char *fault = pd_decompress(unpacker->decompressor, &batch->bytes, STEP_SIZE);
		struct step step = { unpacker->last_record, batch->bytes.length - before, fault };

		if (step.size || fault)
			PD_PUSH(batch->steps, step);
		if (fault || (!step.size && !enter_later_record(unpacker, &passed)))
			break;
		batch->is_full = batch->bytes.length > ROOM_FOR_UNREAD + unpacker->batch_size ||
				 batch->steps.count == MOST_STEPS;
	}
	batch->last_record = unpacker->last_record;
	batch->holds_input_back = !pd_decompressor_is_flushed(unpacker->decompressor);
}

static void fill_batch_ahead(void *context)
{
	struct pd_unpacker *unpacker = context;

	fill_batch(unpacker, &unpacker->ahead);
}

static void take_batch(struct pd_unpacker *unpacker, struct pd_text *unread)
{
	struct batch *batch = &unpacker->in_use, spent = *batch;
	size_t front = ROOM_FOR_UNREAD - unread->length;

	if (unpacker->has_batch_ahead) {
		pd_task_await(&unpacker->task);
		*batch = unpacker->ahead;
		unpacker->ahead = spent;
	}
	if (unread->length)
		memmove(batch->bytes.bytes + front, unread->bytes, unread->length);
	if (!unpacker->has_batch_ahead)
		fill_batch(unpacker, batch);
	unread->bytes = batch->bytes.bytes + front;
	unpacker->steps_given = 0;
	unpacker->has_batch_ahead =
		batch->is_full && unpacker->later.bytes.length && pd_crew_size(unpacker->crew) > 1;
	if (!unpacker->has_batch_ahead)
		return;
	unpacker->batch_size = PD_MIN(2 * unpacker->batch_size + STEP_SIZE, (size_t)LARGEST_BATCH);
	pd_task_start(&unpacker->task, unpacker->crew, PD_NEEDED_NOW, fill_batch_ahead, unpacker);
}

void pd_unpacker_enter(struct pd_unpacker *unpacker, struct pd_text data,
		       struct pd_file_records later, struct pd_text *unread)
{
	unpacker->record = later.offset;
	while (later.offset > unpacker->in_use.last_record && unpacker->has_batch_ahead)
		take_batch(unpacker, unread);
	if (later.offset <= unpacker->in_use.last_record)
		return;
	pd_decompressor_feed(unpacker->decompressor, data);
	unpacker->last_record = later.offset;
	unpacker->later = later;
	take_batch(unpacker, unread);
}

bool pd_unpacker_next(struct pd_unpacker *unpacker, struct pd_text *unread, const char **fault)
{
	const struct batch *batch = &unpacker->in_use;

	*fault = NULL;
	while (unpacker->steps_given == batch->steps.count) {
		if (!batch->is_full || batch->last_record != unpacker->record)
			return false;
		take_batch(unpacker, unread);
	}
	const struct step *step = &batch->steps.items[unpacker->steps_given];

	if (step->record > unpacker->record)
		return false;
	unpacker->steps_given++;
	unread->length += step->size;
	return !(*fault = step->fault);
}

bool pd_unpacker_is_cut_short(const struct pd_unpacker *unpacker)
{
	return unpacker->in_use.last_record && unpacker->in_use.holds_input_back;
}

/* Copies the records, if it is a small perf.data of this byte order. */
static void read_early(struct pd_unpacker *unpacker)
{
	struct pd_file_header header;
	struct stat status;
	PD_AUTO_CLOSE int fd = pd_open_native_file(unpacker->early_path, &header, &status);

	if (fd < 0 || header.data.size > MOST_READ_EARLY)
		return;
	size_t size = header.data.size;
	ssize_t got = pread(fd, pd_buf_room(&unpacker->early_copy, size), size,
			    (off_t)header.data.offset);

	unpacker->early_copy.length = PD_MAX(got, (ssize_t)0);
	unpacker->early_offset = header.data.offset;
}

static void fill_first_batch(void *context)
{
	struct pd_unpacker *unpacker = context;

	read_early(unpacker);
	unpacker->later = (struct pd_file_records){ pd_buf_text(&unpacker->early_copy),
						    .offset = unpacker->early_offset };
	fill_batch_ahead(unpacker);
}

void pd_unpacker_start_early(struct pd_unpacker *unpacker, const char *path)
{
	pd_unpacker_stop(unpacker);
	unpacker->in_use.last_record = unpacker->last_record = unpacker->early_copy.length = 0;
	unpacker->early_path = path;
	unpacker->batch_size = LARGEST_BATCH;
	unpacker->has_batch_ahead = true;
	pd_task_start(&unpacker->task, unpacker->crew, PD_NEEDED_SOON, fill_first_batch, unpacker);
}

bool pd_unpacker_resume(struct pd_unpacker *unpacker, struct pd_file_records all)
{
	pd_task_await(&unpacker->task);
	size_t used = unpacker->later.offset - unpacker->early_offset;
	bool has_started = unpacker->early_path;

	unpacker->early_path = NULL; /* it serves one reader only */
	if (!has_started || !unpacker->last_record || all.swap ||
	    all.offset != unpacker->early_offset ||
	    !pd_text_starts(all.bytes, (struct pd_text){ unpacker->early_copy.bytes, used }))
		return false;
	unpacker->later.bytes = pd_text_after(all.bytes, used);
	return true;
}

void pd_unpacker_stop(struct pd_unpacker *unpacker)
{
	pd_task_await(&unpacker->task);
	pd_decompressor_reset(unpacker->decompressor);
}

struct pd_unpacker *pd_unpacker_new(struct pd_crew *crew)
{
	struct pd_unpacker *unpacker = PD_NEW(pd_unpacker);

	unpacker->crew = crew;
	unpacker->decompressor = pd_decompressor_new(PD_ZSTD);
	return unpacker;
}

static void release_batch(struct batch *batch)
{
	pd_buf_release(&batch->bytes);
	free(batch->steps.items);
}

void pd_unpacker_free(struct pd_unpacker *unpacker)
{
	pd_task_await(&unpacker->task);
	release_batch(&unpacker->in_use);
	release_batch(&unpacker->ahead);
	pd_decompressor_free(unpacker->decompressor);
	pd_buf_release(&unpacker->early_copy);
	free(unpacker);
}
