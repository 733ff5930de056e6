/*
 * stretch: samples that follow one another in a perf.data, taken from its reader undecoded so that
 * other threads can decode them. A zeroed struct is empty.
 */
#pragma once

#include "format/perfdata/deferred.h"
#include "format/perfdata/recording.h"
#include "format/perfdata/sample_decoder.h"
#include "model/stage.h"

/* Samples that lie side by side. */
struct pd_raw_samples {
	const char *bytes;
	uint16_t size;
	bool were_packed;
	uint64_t offset; /* as in struct pd_bytes */
};

static inline struct pd_text pd_raw_samples_bytes(struct pd_raw_samples raw)
{
	return (struct pd_text){ raw.bytes, raw.size };
}

struct pd_stretch {
	/* Its owner sets these two. Out of order, it holds all samples up to some time, in pieces
	 * that overlap. */
	bool must_be_in_order;
	bool follows_one_in_use; /* while it is gathered */
	PD_VEC(struct pd_raw_samples) pieces;
	size_t size; /* of their bytes */
	uint64_t last_time;
	struct pd_buf copies; /* of those that are not in a mapped file; it has room for all */
};

static inline void pd_stretch_add(struct pd_stretch *stretch, struct pd_bytes piece,
				  uint64_t last_time)
{
	if (!piece.stable)
		piece.text.bytes = memcpy(stretch->copies.bytes + stretch->size, piece.text.bytes,
					  piece.text.length);
	PD_PUSH(stretch->pieces, (struct pd_raw_samples){ piece.text.bytes, piece.text.length,
							  piece.were_packed, piece.offset });
	stretch->size += piece.text.length;
	stretch->last_time = PD_MAX(stretch->last_time, last_time);
}

static inline void pd_stretch_free(struct pd_stretch *stretch)
{
	free(stretch->pieces.items);
	pd_buf_release(&stretch->copies);
	free(stretch);
}

/*
 * `stage` is a reader of perf.data. Takes the samples that it would give next, up to about `size`
 * bytes. There are none if it has to see each itself. They last until the next record that is read
 * in the usual way. Decoders may meanwhile work on the stretch before.
 */
void pd_stretch_gather(struct pd_stage *stage, struct pd_stretch *stretch, size_t size);
/* Makes one sample the reader's next record. If it is malformed, that is an empty PD_OPAQUE. */
void pd_stretch_give_back(struct pd_stage *stage, struct pd_raw_samples sample);
/* The same for a sample that the caller has decoded. */
void pd_stretch_give_decoded(struct pd_stage *stage, struct pd_record *record);
/* Whether a stretch might be had now. If so, all the recording's events are known. */
bool pd_stretch_may_gather(const struct pd_stage *stage);
const struct pd_events *pd_stretch_events(const struct pd_stage *stage);

/* One thread's decoding state. A zeroed struct is ready to be started. */
struct pd_stretch_decoder {
	struct pd_events events; /* a shallow copy, away from what the reader writes */
	struct pd_record record;
	struct pd_binary_origin origin;
	struct pd_sample_decoder samples;
};

/* Call it before each stretch. */
void pd_stretch_decoder_start(struct pd_stretch_decoder *decoder, const struct pd_stage *stage,
			      const struct pd_input *input);

static inline void pd_stretch_decoder_release(struct pd_stretch_decoder *decoder)
{
	pd_sample_decoder_release(&decoder->samples);
}

/* The first sample of a piece. If the file has been overwritten, that is all of it. */
static inline struct pd_text pd_first_sample(struct pd_text piece)
{
	size_t size = pd_header_of(piece).size;

	if (PD_LIKELY(size >= sizeof(struct perf_event_header) &&
		      size + sizeof(struct perf_event_header) <= piece.length))
		piece.length = size;
	return piece;
}

/* One or more of its samples, as a piece of their own. */
static inline struct pd_raw_samples pd_sample_of_piece(struct pd_raw_samples piece,
						       struct pd_text sample)
{
	return (struct pd_raw_samples){
		sample.bytes, sample.length, piece.were_packed,
		piece.offset + (piece.were_packed ? 0 : sample.bytes - piece.bytes)
	};
}

/* Borrowed until the next call. NULL if the sample must be given back. */
static inline struct pd_record *pd_stretch_decode(struct pd_stretch_decoder *decoder,
						  struct pd_text bytes)
{
	const struct pd_event *event = pd_event_of_sample(&decoder->events, bytes, false);

	if (PD_UNLIKELY(!event ||
			!pd_decode_sample(&decoder->samples, event, bytes, &decoder->record) ||
			pd_chain_is_deferred(decoder->record.sample.stack.chain)))
		return NULL;
	return &decoder->record;
}
