#include "base/decompressor.h"

#include <zlib.h>
#include <zstd.h>

enum {
	ZSTD_BLOCK_HEADER_SIZE = 3
};

struct pd_decompressor {
	ZSTD_DStream *zstd; /* NULL for gzip */
	z_stream gzip;
	struct pd_buf input;
	size_t used;
	uint64_t total_in, total_out;
	bool is_whole, is_between_blocks;
};

enum pd_compression pd_compression_of(struct pd_text start)
{
	if (pd_text_starts(start, PD_TEXT("\x1f\x8b")))
		return PD_GZIP;
	/* The second is a skippable frame, which pzstd writes first. */
	if (pd_text_starts(start, PD_TEXT("\x28\xb5\x2f\xfd")) ||
	    pd_text_starts(start, PD_TEXT("\x50\x2a\x4d\x18")))
		return PD_ZSTD;
	return PD_PLAIN;
}

struct pd_decompressor *pd_decompressor_new(enum pd_compression compression)
{
	struct pd_decompressor *decompressor = PD_NEW(pd_decompressor);

	if (compression == PD_ZSTD ? !(decompressor->zstd = ZSTD_createDStream())
				   : inflateInit2(&decompressor->gzip, MAX_WBITS + 16) != Z_OK)
		pd_out_of_memory();
	return decompressor;
}

void pd_decompressor_free(struct pd_decompressor *decompressor)
{
	if (!decompressor)
		return;
	if (decompressor->zstd)
		ZSTD_freeDStream(decompressor->zstd);
	else
		inflateEnd(&decompressor->gzip);
	pd_buf_release(&decompressor->input);
	free(decompressor);
}

void pd_decompressor_reset(struct pd_decompressor *decompressor)
{
	const size_t most_kept = 4 << 20;

	if (ZSTD_sizeof_DStream(decompressor->zstd) > most_kept) {
		ZSTD_freeDStream(decompressor->zstd);
		if (!(decompressor->zstd = ZSTD_createDStream()))
			pd_out_of_memory();
	}
	ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only);
	decompressor->input.length = 0;
	*decompressor = (struct pd_decompressor){ .zstd = decompressor->zstd,
						  .input = decompressor->input };
}

void pd_decompressor_feed(struct pd_decompressor *decompressor, struct pd_text input)
{
	decompressor->input.length = decompressor->used = 0;
	pd_put_text(&decompressor->input, input);
	decompressor->total_in += input.length;
}

static const char *step_zstd(struct pd_decompressor *decompressor, struct pd_buf *out, size_t most)
{
	ZSTD_inBuffer from = { decompressor->input.bytes, decompressor->input.length,
			       decompressor->used };
	ZSTD_outBuffer to = { pd_buf_room(out, most), most, 0 };
	size_t result = ZSTD_decompressStream(decompressor->zstd, &to, &from);

	decompressor->used = from.pos;
	decompressor->is_whole = !result;
	/* It asks for the rest of the block that it is in, plus the next block's header. */
	decompressor->is_between_blocks = result == ZSTD_BLOCK_HEADER_SIZE;
	out->length += to.pos;
	return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static const char *step_gzip(struct pd_decompressor *decompressor, struct pd_buf *out, size_t most)
{
	z_stream *gzip = &decompressor->gzip;

	if (decompressor->is_whole)
		inflateReset(gzip);
	gzip->next_in = (Bytef *)decompressor->input.bytes + decompressor->used;
	gzip->avail_in = decompressor->input.length - decompressor->used;
	gzip->next_out = (Bytef *)pd_buf_room(out, most);
	gzip->avail_out = most;
	int result = inflate(gzip, Z_NO_FLUSH);

	decompressor->used = decompressor->input.length - gzip->avail_in;
	decompressor->is_whole = result == Z_STREAM_END;
	out->length += most - gzip->avail_out;
	if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
		return NULL;
	return gzip->msg ? gzip->msg : zError(result);
}

const char *pd_decompress(struct pd_decompressor *decompressor, struct pd_buf *out, size_t most)
{
	size_t before = out->length;
	const char *fault = NULL;
	/* A filled output may have left bytes inside the library, with all input used. */
	bool may_hold_more = decompressor->total_in && !decompressor->is_whole;

	while (!fault && out->length == before &&
	       (may_hold_more || decompressor->used < decompressor->input.length)) {
		fault = decompressor->zstd ? step_zstd(decompressor, out, most)
					   : step_gzip(decompressor, out, most);
		may_hold_more = false;
	}
	decompressor->total_out += out->length - before;
	if (decompressor->total_out >
	    PD_EXPANSION_ALLOWANCE + PD_MAX_EXPANSION * decompressor->total_in)
		return "it expands by more than the limit of 10000 times";
	return fault;
}

bool pd_decompressor_is_whole(const struct pd_decompressor *decompressor)
{
	return decompressor->is_whole;
}

bool pd_decompressor_is_flushed(const struct pd_decompressor *decompressor)
{
	return !decompressor->total_in || decompressor->is_whole || decompressor->is_between_blocks;
}
