/*
 * Writes an input with every period doubled and every pid set to 77, and if an event is named,
 * a made-up sample of it after each. usage: edited_records FORMAT FILE [EVENT]
 */
#include "check.h"

#include "stream/pump.h"

struct editing {
	struct pd_sink sink, *writer;
	pd_name made_up;
};

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct editing *editing = (struct editing *)sink;
	struct pd_record edited = pd_record_to_edit(record), made_up = pd_record_of(PD_SAMPLE);

	if (record->kind != PD_SAMPLE)
		return editing->writer->put(editing->writer, record);
	edited.sample.period *= 2;
	edited.pid = 77;
	made_up.sample = (struct pd_sample){ .event = editing->made_up, .count = 1 };
	return editing->writer->put(editing->writer, &edited) &&
	       (!editing->made_up || editing->writer->put(editing->writer, &made_up));
}

int main(int argc, char **argv)
{
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_output) output = NULL;

	CHECK(argc > 2 && pd_output_open(&output, NULL, 0, &diag));
	struct pd_stream_options stream = { .inputs = { .paths = (const char **)argv + 2,
							.path_count = 1 } };
	PD_AUTO(pd_sink) writer = pd_data_format_named(argv[1])->write(
		&(struct pd_writing){ .output = output, .names = names });
	struct editing editing = { { .needs = writer->needs | PD_NEED_NAMES, .put = put },
				   writer,
				   pd_intern(names, pd_text_of(argc > 3 ? argv[3] : "")) };

	return !(pd_pump(&stream, &editing.sink, names, &diag) &&
		 (!writer->finish || writer->finish(writer)) && pd_output_finish(output));
}
