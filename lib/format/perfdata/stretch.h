/*
 * stretch: samples that follow one another in a perf.data, taken from its reader undecoded so that
 * other threads can decode them. All zeros is an empty one.
 */
#pragma once

#include "format/perfdata/deferred.h"
#include "format/perfdata/recording.h"
#include "format/perfdata/sample_decoder.h"
#include "model/stage.h"

enum {
	PD_SAMPLES_AHEAD =
		8 /* how far decoders prefetch, and so the spare room after the samples */
};

struct pd_raw_sample {
	const char *bytes;
	uint64_t offset_and_size; /* in the input, for messages; and in the low 16 bits */
};

struct pd_stretch {
	PD_VEC(struct pd_raw_sample) samples;
	size_t size;          /* of their bytes */
	struct pd_buf copies; /* of those that are not in a mapped file */
};

static inline void pd_stretch_free(struct pd_stretch *stretch)
{
	free(stretch->samples.items);
	pd_buf_release(&stretch->copies);
	free(stretch);
}

/*
 * Takes the samples that the reader would give next, up to about `size` bytes. There are none if it
 * has to see each itself. They last until the next record that is read in the usual way. Decoders
 * may meanwhile work on the stretch before.
 */
void pd_stretch_gather(struct pd_stage *reader, struct pd_stretch *stretch, size_t size);
/* Makes that sample the reader's next record. If it is malformed, that is a bare PD_OPAQUE. */
void pd_stretch_give_back(struct pd_stage *reader, const struct pd_stretch *stretch, size_t index);

/* One thread's means to decode. All zeros is ready to be started. */
struct pd_stretch_decoder {
	struct pd_events events; /* a shallow copy, away from what the reader writes */
	struct pd_record record;
	struct pd_binary_origin origin;
	struct pd_sample_decoder samples;
};

/* Call it before each stretch. */
void pd_stretch_decoder_start(struct pd_stretch_decoder *decoder, const struct pd_stage *reader,
			      const struct pd_input *input);

static inline void pd_stretch_decoder_release(struct pd_stretch_decoder *decoder)
{
	pd_sample_decoder_release(&decoder->samples);
}

static inline struct pd_text pd_raw_sample_bytes(const struct pd_raw_sample *raw)
{
	return (struct pd_text){ raw->bytes, (uint16_t)raw->offset_and_size };
}

/* Borrowed until the next call. NULL if the sample must be given back. */
static inline struct pd_record *pd_stretch_decode(struct pd_stretch_decoder *decoder,
						  const struct pd_raw_sample *raw)
{
	struct pd_text bytes = pd_raw_sample_bytes(raw);
	const struct pd_event *event = pd_event_of_sample(&decoder->events, bytes, false);

	__builtin_prefetch(raw[PD_SAMPLES_AHEAD].bytes);
	if (PD_UNLIKELY(!event ||
			!pd_decode_sample(&decoder->samples, event, bytes, &decoder->record)))
		return NULL;
	if (!event->has_tail)
		return &decoder->record;
	__builtin_prefetch(raw[PD_SAMPLES_AHEAD / 2].bytes + 64);
	__builtin_prefetch(raw[PD_SAMPLES_AHEAD / 2].bytes + 128);
	__builtin_prefetch(raw[PD_SAMPLES_AHEAD / 2].bytes + 192);
	return pd_chain_is_deferred(decoder->record.sample.stack.chain) ? NULL : &decoder->record;
}
