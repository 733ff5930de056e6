#include "format/perfdata/compressor.h"

enum {
	METHOD_ZSTD = 1,
	MAX_PAYLOAD = PD_MAX_RECORD_SIZE - sizeof(struct perf_event_header),
	/* perf unpacks each record into a buffer of this size, and drops what does not fit. */
	MAX_UNPACKED = PD_BATCH_SIZE + PD_MAX_RECORD_SIZE + 1,
};

void pd_start_compressing(ZSTD_CCtx **context, int level, struct pd_container *container)
{
	uint32_t feature[] = { 0 /* version */, METHOD_ZSTD, level, 0 /* ratio */, MAX_UNPACKED };

	if (!*context && !(*context = ZSTD_createCCtx()))
		pd_out_of_memory();
	ZSTD_CCtx_reset(*context, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(*context, ZSTD_c_compressionLevel, level);
	pd_container_add_feature(container, PD_FEATURE_COMPRESSED,
				 (struct pd_text){ (const char *)feature, sizeof(feature) });
}

/* The records have no padding, which would reach zstd. */
static void pack(ZSTD_CCtx *context, ZSTD_inBuffer in, struct pd_buf *records)
{
	for (size_t left = in.size; left;) {
		struct perf_event_header header = { .type = PD_RECORD_COMPRESSED };
		char *record = pd_buf_room(records, PD_MAX_RECORD_SIZE);
		ZSTD_outBuffer out = { record + sizeof(header), MAX_PAYLOAD, 0 };

		left = ZSTD_compressStream2(context, &out, &in, ZSTD_e_flush);
		if (ZSTD_isError(left))
			pd_out_of_memory(); /* nothing else can go wrong with a valid level */
		header.size = sizeof(header) + out.pos;
		memcpy(record, &header, sizeof(header));
		records->length += out.pos ? header.size : 0;
	}
}

void pd_compress(ZSTD_CCtx *context, struct pd_buf *batch, struct pd_buf *records)
{
	for (size_t done = 0, size; done < batch->length; done += size) {
		size = PD_MIN(batch->length - done, (size_t)MAX_UNPACKED - 1);
		pack(context, (ZSTD_inBuffer){ batch->bytes + done, size, 0 }, records);
	}
	batch->length = 0;
}
