#include "format/perfdata/deferred.h"

#include "format/perfdata/sideband.h"

enum {
	MOST_HELD_BYTES = 256 << 20,
};

/* Comes before each record in a thread's `samples`. */
struct held {
	uint64_t offset;
	uint32_t chain_at, chain_length;
};

struct thread {
	int32_t tid;
	uint64_t cookie;
	uint64_t sequence;
	struct pd_buf samples;
};

static void put_joined(struct pd_buf *out, const struct held *held, struct pd_text record,
		       struct pd_text frames)
{
	size_t end = held->chain_at + held->chain_length, kept = held->chain_length - 2 * PD_WORD;
	size_t added =
		PD_MIN(frames.length, (PD_MAX_RECORD_SIZE - record.length) / PD_WORD * PD_WORD);

	pd_put_u64(out, held->offset);
	size_t start = out->length;

	pd_put(out, record.bytes, held->chain_at - PD_WORD);
	pd_put_u64(out, (kept + added) / PD_WORD + !!added);
	pd_put(out, record.bytes + held->chain_at, kept);
	if (added)
		pd_put_u64(out, PERF_CONTEXT_USER);
	pd_put(out, frames.bytes, added);
	pd_put_text(out, pd_text_after(record, end));
	pd_end_record(out, start);
}

void pd_deferred_complete(struct pd_deferred *deferred, int32_t tid, uint64_t cookie,
			  struct pd_text frames)
{
	struct thread *thread = pd_map_pointer(&deferred->by_tid, (uint32_t)tid);

	if (!thread)
		return;
	if (cookie != thread->cookie)
		frames.length = 0;
	for (struct pd_text rest = pd_buf_text(&thread->samples); rest.length;) {
		struct held held = PD_LOAD(struct held, rest.bytes);
		struct pd_text record = pd_text_after(rest, sizeof(held));

		record.length = pd_header_of(record).size;
		put_joined(&deferred->ready, &held, record, frames);
		rest = pd_text_after(rest, sizeof(held) + record.length);
	}
	deferred->held_bytes -= thread->samples.length;
	pd_map_set(&deferred->by_tid, (uint32_t)tid, 0);
	pd_buf_release(&thread->samples);
	free(thread);
}

void pd_deferred_hold(struct pd_deferred *deferred, const struct pd_bytes *record, int32_t tid,
		      struct pd_text chain)
{
	uint64_t cookie = PD_LOAD(uint64_t, chain.bytes + chain.length - PD_WORD);
	struct held held = { record->offset, chain.bytes - record->text.bytes, chain.length };
	struct thread *thread = pd_map_pointer(&deferred->by_tid, (uint32_t)tid);

	if (!thread || thread->cookie != cookie) {
		pd_deferred_complete(deferred, tid, 0, PD_TEXT(""));
		thread = PD_NEW(thread);
		*thread = (struct thread){ tid, cookie, deferred->sequence++, { 0 } };
		pd_map_set(&deferred->by_tid, (uint32_t)tid, (uintptr_t)thread);
	}
	pd_put(&thread->samples, &held, sizeof(held));
	pd_put_text(&thread->samples, record->text);
	deferred->held_bytes += sizeof(held) + record->text.length;
	if (deferred->held_bytes > MOST_HELD_BYTES)
		pd_deferred_give_up(deferred);
}

static int by_sequence(const void *a, const void *b)
{
	return PD_ORDER(((const struct thread *)a)->sequence, ((const struct thread *)b)->sequence);
}

void pd_deferred_give_up(struct pd_deferred *deferred)
{
	PD_VEC(struct thread) threads = { 0 };

	for (size_t i = 0; i < deferred->by_tid.capacity; i++)
		if (deferred->by_tid.slots[i].value)
			PD_PUSH(threads,
				*(struct thread *)(uintptr_t)deferred->by_tid.slots[i].value);
	PD_SORT(threads, by_sequence);
	PD_EACH (thread, threads)
		pd_deferred_complete(deferred, thread->tid, 0, PD_TEXT(""));
	free(threads.items);
}

bool pd_deferred_next(struct pd_deferred *deferred, struct pd_bytes *record)
{
	if (deferred->ready_used == deferred->ready.length) {
		deferred->ready_used = deferred->ready.length = 0;
		return false;
	}
	const char *at = deferred->ready.bytes + deferred->ready_used;

	*record = (struct pd_bytes){ .offset = PD_LOAD(uint64_t, at) };
	record->text = (struct pd_text){ at + PD_WORD,
					 PD_LOAD(struct perf_event_header, at + PD_WORD).size };
	deferred->ready_used += PD_WORD + record->text.length;
	return true;
}

void pd_deferred_release(struct pd_deferred *deferred)
{
	pd_deferred_give_up(deferred);
	pd_map_release(&deferred->by_tid);
	pd_buf_release(&deferred->ready);
}
