/*
 * sample_decoder: turns a sample record into a sample, doing only the work that was asked for.
 *
 * The sample borrows from the record and the decoder. Set `needs` and zero the rest.
 */
#pragma once

#include "format/perfdata/parts.h"

struct pd_sample_decoder {
	unsigned needs;
	struct pd_parts
		parts; /* of the last record, unless its tail is only a chain or a payload */
	struct pd_buf extras, chain;
};

/* False if a part overruns the record. */
bool pd_decode_tail(struct pd_sample_decoder *decoder, const struct pd_event *event,
		    struct pd_text bytes, struct pd_record *record);
/* Gives the sample the fields of its payload, as its only ones. */
void pd_decode_payload(struct pd_sample_decoder *decoder, const struct pd_event *event,
		       struct pd_text payload, struct pd_sample *sample);
void pd_sample_decoder_release(struct pd_sample_decoder *decoder);

/* The kernel writes -1 for no cpu. */
static inline int32_t pd_cpu_at(const char *field)
{
	int32_t cpu = PD_LOAD(int32_t, field);

	return cpu < 0 ? PD_NO_ID : cpu;
}

static inline int32_t pd_cpu_of_sample(const struct pd_event *event, struct pd_text bytes)
{
	return event->cpu_at ? pd_cpu_at(bytes.bytes + event->cpu_at) : PD_NO_ID;
}

static inline enum pd_mode pd_mode_of_misc(unsigned misc)
{
	unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

	return mode <= PD_MODE_GUEST_USER ? mode : PD_MODE_NONE;
}

/* For an event that `has_payload_last`. The record must reach its `fixed_size`. */
PD_INLINE bool pd_find_last_payload(const struct pd_event *event, struct pd_text bytes,
				    struct pd_text *chain, struct pd_text *payload)
{
	struct pd_cursor tail = pd_cursor_over(pd_text_after(bytes, event->fixed_size), false);

	*chain = event->attr.sample_type & PERF_SAMPLE_CALLCHAIN
			 ? pd_take_array(&tail, pd_take_u64(&tail), PD_WORD)
			 : (struct pd_text){ 0 };
	*payload = pd_take(&tail, pd_take_u32(&tail));
	return !tail.overrun;
}

/* All but the tail. The record must reach its event's `fixed_size`. */
PD_INLINE void pd_decode_head(const struct pd_event *event, struct pd_text bytes,
			      struct pd_record *record)
{
	struct pd_sample *sample = &record->sample;
	const char *at = bytes.bytes;

	if (PD_LIKELY(event->has_usual_head)) {
		sample->ip = PD_LOAD(uint64_t, at + event->ip_at);
		record->pid = PD_LOAD(int32_t, at + event->ip_at + 8);
		record->tid = PD_LOAD(int32_t, at + event->ip_at + 12);
		record->time = PD_LOAD(uint64_t, at + event->ip_at + 16);
	} else {
		sample->ip = event->ip_at ? PD_LOAD(uint64_t, at + event->ip_at) : 0;
		record->pid = event->tid_at ? PD_LOAD(int32_t, at + event->tid_at) : PD_NO_ID;
		record->tid = event->tid_at ? PD_LOAD(int32_t, at + event->tid_at + 4) : PD_NO_ID;
		record->time = event->time_at ? PD_LOAD(uint64_t, at + event->time_at) : PD_NO_TIME;
	}
	record->cpu = pd_cpu_of_sample(event, bytes);
	pd_sample_clear(sample);
	sample->event = event->name;
	sample->mode = pd_mode_of_misc(pd_header_of(bytes).misc);
	sample->has_ip = event->ip_at;
	sample->period = event->period_at ? PD_LOAD(uint64_t, at + event->period_at)
					  : event->attr.sample_period;
}

/* False if the record is too short for its event. */
PD_INLINE bool pd_decode_sample(struct pd_sample_decoder *decoder, const struct pd_event *event,
				struct pd_text bytes, struct pd_record *record)
{
	struct pd_sample *sample = &record->sample;

	if (PD_UNLIKELY(bytes.length < event->fixed_size))
		return false;
	pd_decode_head(event, bytes, record);
	if (!event->has_tail)
		return true;
	if (event->has_payload_last) {
		struct pd_text payload;

		if (!pd_find_last_payload(event, bytes, &sample->stack.chain, &payload))
			return false;
		if (decoder->needs & PD_NEED_EXTRAS)
			pd_decode_payload(decoder, event, payload, sample);
		return true;
	}
	if (!event->has_chain_alone)
		return pd_decode_tail(decoder, event, bytes, record);
	struct pd_cursor tail = pd_cursor_over(pd_text_after(bytes, event->fixed_size), false);

	sample->stack.chain = pd_take_array(&tail, pd_take_u64(&tail), PD_WORD);
	return !tail.overrun;
}
