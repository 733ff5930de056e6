#include "format/format.h"

#include "format/field_writer.h"
#include "format/firefox/writer.h"
#include "format/lines/reader.h"
#include "format/lines/writer.h"
#include "format/perfdata/framer.h"
#include "format/pprof/wire.h"
#include "format/repack/writer.h"
#include "model/event.h"

enum {
	ENOUGH_TO_TELL = 64 << 10
};

static bool starts_as_perf_data(struct pd_text start, bool is_last)
{
	return (is_last || start.length >= sizeof(uint64_t)) && pd_starts_as_perf_data(start);
}

/* In the order in which they are asked, so the least distinctive comes last. */
static const struct pd_data_format formats[] = {
	{ PD_FORMAT_PERF_DATA, starts_as_perf_data, pd_perfdata_reader_new,
	  pd_perfdata_writer_new },
	{ PD_FORMAT_LINES, pd_starts_as_lines, pd_lines_reader_new, pd_lines_writer_new },
	{ "pprof", pd_starts_as_pprof, pd_pprof_reader_new, pd_pprof_writer_new },
	{ "perf-script", pd_starts_as_script, pd_script_reader_new, pd_script_writer_new },
	{ PD_FOLDED, pd_starts_as_folded, pd_folded_reader_new, NULL },
	{ "json", NULL, NULL, pd_json_writer_new },
	{ "firefox", NULL, NULL, pd_firefox_writer_new },
};

const struct pd_data_format *pd_data_format_named(const char *name)
{
	for (size_t i = 0; i < PD_COUNT(formats); i++)
		if (!strcmp(name, formats[i].name))
			return &formats[i];
	return NULL;
}

static bool is_enough(struct pd_text start)
{
	return start.length > PD_MAX_LINE ||
	       (start.length >= ENOUGH_TO_TELL && memchr(start.bytes, '\n', start.length));
}

const struct pd_data_format *pd_data_format_of(struct pd_source *source)
{
	for (bool has_more = pd_source_fill(source, 1); source->window.length;) {
		struct pd_text start = source->window;
		bool is_last = !has_more || is_enough(start);

		for (size_t i = 0; i < PD_COUNT(formats); i++)
			if (formats[i].recognises && formats[i].recognises(start, is_last))
				return &formats[i];
		if (is_last)
			break;
		has_more = pd_source_fill(source, start.length < ENOUGH_TO_TELL ? start.length + 1
										: 2 * start.length);
	}
	return NULL;
}
