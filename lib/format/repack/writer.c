#include "format/repack/writer.h"

#include "format/repack/builder.h"
#include "format/repack/copier.h"

/* What came from perf.data is copied. Anything else has no events to copy, and is built. */
struct perfdata_writer {
	struct pd_sink sink;
	bool has_start, has_end;
	struct pd_data_file file;
	struct pd_copier copier;
	struct pd_builder *builder;
};

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct perfdata_writer *writer = (struct perfdata_writer *)sink;

	if (record->kind == PD_START && record->start.was_moved) {
		writer->has_end = false;
		return true;
	}
	if (record->kind == PD_START) {
		if (writer->has_start)
			return pd_fail(writer->file.diag,
				       "-b takes one recording, and the input holds more");
		writer->has_start = true;
		writer->builder = record->binary ? NULL : pd_builder_new(&writer->file);
	}
	if (record->kind == PD_SAMPLE)
		pd_data_file_note_time(&writer->file, record->time);
	writer->has_end |= record->kind == PD_END;
	return writer->builder ? pd_builder_put(writer->builder, record)
			       : pd_copier_put(&writer->copier, record);
}

static bool finish(struct pd_sink *sink)
{
	struct perfdata_writer *writer = (struct perfdata_writer *)sink;

	/* Even a recording that was cut before its events has to declare one. */
	if (!writer->builder && !pd_data_file_has_started(&writer->file))
		writer->builder = pd_builder_new(&writer->file);
	return (!writer->builder || pd_builder_finish(writer->builder)) &&
	       pd_data_file_finish(&writer->file, writer->has_end);
}

static void release(struct pd_sink *sink)
{
	struct perfdata_writer *writer = (struct perfdata_writer *)sink;

	if (writer->builder)
		pd_builder_free(writer->builder);
	pd_copier_release(&writer->copier);
	pd_data_file_release(&writer->file);
}

struct pd_sink *pd_perfdata_writer_new(const struct pd_writing *writing)
{
	if (writing->output->is_terminal) {
		pd_fail_usage(writing->output->diag,
			      "-b does not write to a terminal; redirect it or give -o FILE");
		return NULL;
	}
	struct perfdata_writer *writer = PD_NEW(perfdata_writer);

	writer->sink = (struct pd_sink){ .needs = PD_NEED_FRAMES,
					 .put = put,
					 .finish = finish,
					 .release = release,
					 .is_stream = true };
	writer->copier.file = &writer->file;
	writer->copier.drops_copied_stacks = writing->has_unwound_stacks;
	pd_data_file_init(&writer->file, writing->output, writing->names);
	return &writer->sink;
}
