#include "format/lines/spool.h"

#include "base/file.h"
#include "format/lines/reader.h"
#include "format/lines/writer.h"

#include <unistd.h>

struct pd_spool {
	struct pd_buf lines;
	int scratch;
	/* By input. In the lines each has an end, so that a cut is not said a second time. */
	PD_VEC(bool) is_whole;
	size_t ends_read;
	struct pd_source *source;
	struct pd_stage *reader;
	struct pd_names *names;
	struct pd_diag *diag;
};

struct pd_spool *pd_spool_new(struct pd_names *names, struct pd_diag *diag)
{
	struct pd_spool *spool = PD_NEW(pd_spool);

	*spool = (struct pd_spool){ .scratch = -1, .names = names, .diag = diag };
	return spool;
}

void pd_spool_free(struct pd_spool *spool)
{
	pd_stage_cleanup(&spool->reader);
	pd_source_cleanup(&spool->source);
	pd_close_at(&spool->scratch);
	pd_buf_release(&spool->lines);
	free(spool->is_whole.items);
	free(spool);
}

static bool flush(struct pd_spool *spool)
{
	struct pd_text lines = pd_buf_text(&spool->lines);

	spool->lines.length = 0;
	if (spool->scratch < 0)
		spool->scratch = pd_open_scratch();
	return (spool->scratch >= 0 && pd_write_all(spool->scratch, lines.bytes, lines.length)) ||
	       pd_fail_errno(spool->diag, "cannot keep a working copy in $TMPDIR");
}

static void end_input(struct pd_spool *spool)
{
	struct pd_record end = pd_record_of(PD_END);

	if (spool->is_whole.count)
		pd_put_line(&spool->lines, spool->names, &end);
}

bool pd_spool_put(struct pd_spool *spool, const struct pd_record *record)
{
	if (record->kind == PD_END || (record->kind == PD_START && record->start.was_moved)) {
		spool->is_whole.items[spool->is_whole.count - 1] = record->kind == PD_END;
		return true;
	}
	if (record->kind == PD_START) {
		end_input(spool);
		PD_PUSH(spool->is_whole, false);
	}
	pd_put_line(&spool->lines, spool->names, record);
	return spool->lines.length < PD_OUTPUT_BLOCK || flush(spool);
}

static bool start_reading(struct pd_spool *spool)
{
	end_input(spool);
	if (!spool->is_whole.count || !flush(spool) || lseek(spool->scratch, 0, SEEK_SET) ||
	    !pd_source_borrow(&spool->source, spool->scratch, "the working copy", spool->diag))
		return false;
	spool->reader = pd_lines_reader_new(&(struct pd_reading){
		.source = spool->source, .needs = PD_NEED_FRAMES, .names = spool->names });
	return true;
}

struct pd_record *pd_spool_next(struct pd_spool *spool)
{
	struct pd_record *record;

	if (!spool->reader && !start_reading(spool))
		return NULL;
	do
		record = spool->reader->next(spool->reader);
	while (record && record->kind == PD_END && spool->ends_read < spool->is_whole.count &&
	       !spool->is_whole.items[spool->ends_read++]);
	return record;
}
