#include "base/gzip_writer.h"

#include <libdeflate.h>

enum {
	PIECE_SIZE = 1 << 20,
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

void pd_put_gzip_member(struct pd_buf *out, struct pd_text plain, int level)
{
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
		pd_buf_release(&piece->plain);
		pd_buf_release(&piece->packed);
	}
	free(writer);
}
