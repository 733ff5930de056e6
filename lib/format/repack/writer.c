#include "format/repack/writer.h"

#include "format/lines/writer.h"
#include "format/repack/builder.h"
#include "format/repack/copier.h"

struct pd_writer {
	struct pd_output *output;
	struct pd_names *names;

	/* For perf.data alone. Its start mark's origin chooses between the copier and the builder.
	 */
	bool is_binary;
	bool has_start, has_end;
	struct pd_data_file file;
	struct pd_copier copier;
	struct pd_builder *builder;
};

bool pd_writer_new(struct pd_writer **made, struct pd_output *output, bool binary,
		   struct pd_names *names, struct pd_diag *diag)
{
	if (binary && output->is_terminal)
		return pd_fail_usage(
			diag, "-b does not write to a terminal; redirect it or give -o FILE");
	struct pd_writer *writer = *made = PD_NEW(pd_writer);

	writer->output = output;
	writer->names = names;
	writer->is_binary = binary;
	if (binary)
		pd_data_file_init(&writer->file, output, names);
	return true;
}

void pd_writer_free(struct pd_writer *writer)
{
	if (writer->builder)
		pd_builder_free(writer->builder);
	pd_copier_release(&writer->copier);
	if (writer->is_binary)
		pd_data_file_release(&writer->file);
	free(writer);
}

unsigned pd_writer_needs(bool binary)
{
	return binary ? PD_NEED_FRAMES : PD_NEED_LINE;
}

static bool put_binary(struct pd_writer *writer, const struct pd_record *record)
{
	if (record->kind == PD_START && record->start.was_moved) {
		writer->has_end = false;
		return true;
	}
	if (record->kind == PD_START) {
		if (writer->has_start)
			return pd_fail(writer->file.diag,
				       "-b takes one recording, and the input holds more");
		writer->has_start = true;
		writer->copier.file = &writer->file;
		writer->builder = record->binary ? NULL : pd_builder_new(&writer->file);
	}
	if (record->kind == PD_SAMPLE)
		pd_data_file_note_time(&writer->file, record->time);
	writer->has_end |= record->kind == PD_END;
	return writer->builder ? pd_builder_put(writer->builder, record)
			       : pd_copier_put(&writer->copier, record);
}

bool pd_writer_put(struct pd_writer *writer, const struct pd_record *record)
{
	if (writer->is_binary)
		return put_binary(writer, record);
	pd_put_line(&writer->output->buf, writer->names, record);
	return pd_output_drain(writer->output);
}

bool pd_writer_finish(struct pd_writer *writer)
{
	if (!writer->is_binary)
		return true;
	/* Even a recording that was cut before its events has to declare one. */
	if (!writer->builder && !pd_data_file_has_started(&writer->file))
		writer->builder = pd_builder_new(&writer->file);
	return (!writer->builder || pd_builder_finish(writer->builder)) &&
	       pd_data_file_finish(&writer->file, writer->has_end);
}
