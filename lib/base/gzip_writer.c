#include "base/gzip_writer.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

enum {
	PIECE_SIZE = 1 << 20,
	QUICK_HEAD = 16,
	MOST_PIECES = 16, /* at a time */
};

struct piece {
	int level;
	struct pd_buf plain, packed;
	struct pd_task task;
};

struct pd_gzip_writer {
	struct piece pieces[MOST_PIECES];
	size_t count, filling;
	int level;
	struct pd_output *output;
	struct pd_crew *crew;
};

struct pd_gzip_writer *pd_gzip_writer_new(struct pd_output *output, int level, struct pd_crew *crew)
{
	struct pd_gzip_writer *writer = PD_NEW(pd_gzip_writer);

	writer->count = PD_MIN(2 * pd_crew_size(crew), (unsigned)MOST_PIECES);
	writer->level = level;
	writer->output = output;
	writer->crew = crew;
	return writer;
}

/* Everything that it has been given, as far as `flush` or `end_of_stream` says. */
static void deflate_quickly(struct isal_zstream *stream, size_t size, struct pd_buf *out)
{
	stream->avail_in = size;
	do {
		stream->avail_out = size / 2 + ISAL_DEF_MAX_HDR_SIZE;
		stream->next_out = (uint8_t *)pd_buf_room(out, stream->avail_out);
		if (isal_deflate(stream) != COMP_OK)
			pd_out_of_memory();
		pd_buf_reach(out, (char *)stream->next_out);
	} while (!stream->avail_out);
}

/*
 * ISA-L 2.30's main loop hashes the address of its own state if it has no history yet, and the
 * output then varies between runs. So a head that is too short for that loop goes first.
 */
static void put_quick_member(struct pd_buf *out, struct pd_text plain)
{
	struct quick_gzip {
		struct isal_zstream stream;
		uint8_t tables[ISAL_DEF_LVL1_EXTRA_LARGE];
	};
	PD_AUTO_FREE struct quick_gzip *gzip = pd_resize(NULL, 1, sizeof(*gzip));
	struct isal_zstream *stream = memset(&gzip->stream, 0, sizeof(*stream));
	size_t head = PD_MIN(plain.length, (size_t)QUICK_HEAD);

	isal_deflate_init(stream);
	stream->level = 1;
	stream->level_buf = gzip->tables;
	stream->level_buf_size = sizeof(gzip->tables);
	stream->gzip_flag = IGZIP_GZIP;
	stream->next_in = (uint8_t *)plain.bytes;
	stream->flush = SYNC_FLUSH;
	deflate_quickly(stream, head, out);
	stream->flush = NO_FLUSH;
	stream->end_of_stream = true;
	deflate_quickly(stream, plain.length - head, out);
}

void pd_put_gzip_member(struct pd_buf *out, struct pd_text plain, int level)
{
	if (level == PD_GZIP_QUICK)
		return put_quick_member(out, plain);
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);

	if (!compressor)
		pd_out_of_memory();
	size_t bound = libdeflate_gzip_compress_bound(compressor, plain.length);

	out->length += libdeflate_gzip_compress(compressor, plain.bytes, plain.length,
						pd_buf_room(out, bound), bound);
	libdeflate_free_compressor(compressor);
}

static void compress_piece(void *context)
{
	struct piece *piece = context;

	pd_put_gzip_member(&piece->packed, pd_buf_text(&piece->plain), piece->level);
	piece->plain.length = 0;
}

/* Starts on the piece that was being filled, and writes the next, which is the oldest. */
static bool advance(struct pd_gzip_writer *writer)
{
	struct piece *piece = &writer->pieces[writer->filling];

	if (piece->plain.length) {
		piece->level = writer->level;
		pd_task_start(&piece->task, writer->crew, PD_NEEDED_SOON, compress_piece, piece);
	}
	writer->filling = (writer->filling + 1) % writer->count;
	piece = &writer->pieces[writer->filling];
	pd_task_await(&piece->task);
	pd_put_text(&writer->output->buf, pd_buf_text(&piece->packed));
	piece->packed.length = 0;
	return pd_output_drain(writer->output);
}

bool pd_gzip_writer_put(struct pd_gzip_writer *writer, struct pd_text bytes)
{
	while (bytes.length) {
		struct pd_buf *plain = &writer->pieces[writer->filling].plain;
		size_t taken = PD_MIN(bytes.length, PIECE_SIZE - plain->length);

		pd_put(plain, bytes.bytes, taken);
		bytes = pd_text_after(bytes, taken);
		if (plain->length == PIECE_SIZE && !advance(writer))
			return false;
	}
	return true;
}

bool pd_gzip_writer_finish(struct pd_gzip_writer *writer)
{
	for (size_t i = 0; i < writer->count; i++)
		if (!advance(writer))
			return false;
	return true;
}

void pd_gzip_writer_free(struct pd_gzip_writer *writer)
{
	for (struct piece *piece = writer->pieces; piece < writer->pieces + writer->count;
	     piece++) {
		pd_task_await(&piece->task);
		pd_buf_release(&piece->plain);
		pd_buf_release(&piece->packed);
	}
	free(writer);
}
