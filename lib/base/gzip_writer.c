#include "base/gzip_writer.h"

#include <libdeflate.h>

enum {
	PIECE_SIZE = 1 << 20,
	MOST_PIECES = 16, /* at a time */
};

struct piece {
	struct libdeflate_compressor *compressor;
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

static void compress_piece(void *context)
{
	struct piece *piece = context;
	size_t bound = libdeflate_gzip_compress_bound(piece->compressor, piece->plain.length);

	piece->packed.length =
		libdeflate_gzip_compress(piece->compressor, piece->plain.bytes, piece->plain.length,
					 pd_buf_room(&piece->packed, bound), bound);
	piece->plain.length = 0;
}

/* Starts on the piece that was being filled, and writes the next, which is the oldest. */
static bool advance(struct pd_gzip_writer *writer)
{
	struct piece *piece = &writer->pieces[writer->filling];

	if (piece->plain.length) {
		piece->compressor = piece->compressor ?: libdeflate_alloc_compressor(writer->level);
		if (!piece->compressor)
			pd_out_of_memory();
		pd_task_start(&piece->task, writer->crew, compress_piece, piece);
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
		libdeflate_free_compressor(piece->compressor);
		pd_buf_release(&piece->plain);
		pd_buf_release(&piece->packed);
	}
	free(writer);
}
