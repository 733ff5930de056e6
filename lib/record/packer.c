#include "record/packer.h"

#include <zstd.h>

enum {
	METHOD_ZSTD = 1,
	MAX_PAYLOAD = PD_MAX_RECORD_SIZE - sizeof(struct perf_event_header),
	/* perf unpacks each record into a buffer of this size, and drops what does not fit. */
	MAX_UNPACKED = PD_BATCH_SIZE + PD_MAX_RECORD_SIZE + 1,
};

void pd_packer_begin(struct pd_packer *packer, struct pd_container *container, int level)
{
	uint32_t feature[] = { 0 /* version */, METHOD_ZSTD, level, 0 /* ratio */, MAX_UNPACKED };

	if (!packer->stream && !(packer->stream = ZSTD_createCCtx()))
		pd_out_of_memory();
	ZSTD_CCtx_reset(packer->stream, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(packer->stream, ZSTD_c_compressionLevel, level);
	pd_container_add_feature(container, PD_FEATURE_COMPRESSED,
				 (struct pd_text){ (const char *)feature, sizeof(feature) });
}

/* These records are not padded, since the padding would reach the decoder. */
void pd_packer_flush(struct pd_packer *packer, struct pd_buf *records)
{
	ZSTD_inBuffer in = { packer->batch.bytes, packer->batch.length, 0 };

	for (size_t left = in.size; left;) {
		struct perf_event_header header = { .type = PD_RECORD_COMPRESSED };
		char *record = pd_buf_room(records, PD_MAX_RECORD_SIZE);
		ZSTD_outBuffer out = { record + sizeof(header), MAX_PAYLOAD, 0 };

		left = ZSTD_compressStream2(packer->stream, &out, &in, ZSTD_e_flush);
		if (ZSTD_isError(left))
			pd_out_of_memory(); /* nothing else can go wrong with a valid level */
		header.size = sizeof(header) + out.pos;
		memcpy(record, &header, sizeof(header));
		records->length += out.pos ? header.size : 0;
	}
	packer->batch.length = 0;
}

void pd_packer_release(struct pd_packer *packer)
{
	ZSTD_freeCCtx(packer->stream);
	pd_buf_release(&packer->batch);
}
