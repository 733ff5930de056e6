/*
 * The input is an expression on its first line, then a stream. Each sample is kept by exactly one
 * of the expression and its negation. Editing stacks keeps every sample.
 */
#include "fuzz.h"
#include "stream/pump.h"

struct counting {
	struct pd_sink sink;
	uint64_t samples;
};

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	((struct counting *)sink)->samples += record->kind == PD_SAMPLE;
	return true;
}

/* UINT64_MAX after a failure. */
static uint64_t count(const struct pd_stream_options *stream)
{
	struct counting counting = { .sink.put = put };
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();

	/* Some faults in a line are seen only by who needs that part. */
	counting.sink.needs = PD_NEED_NAMES | PD_NEED_EXTRAS;
	return pd_pump(stream, &counting.sink, names, &diag) ? counting.samples : UINT64_MAX;
}

static uint64_t count_where(struct pd_stream_options stream, const char *expression)
{
	stream.select.expressions.list.items = &expression;
	stream.select.expressions.list.count = 1;
	return count(&stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct pd_text rest = { (const char *)bytes, size }, first;
	const char *patterns[] = { "^[a-m]", "a" };

	if (!pd_text_split(&rest, '\n', &first) || !rest.length)
		return 0;
	PD_AUTO_FREE char *expression = pd_format("%.*s", PD_TEXT_ARGS(first));
	PD_AUTO_FREE char *negation = pd_format("!(%s)", expression);
	const char *path = fuzz_file(rest.bytes, rest.length);
	struct pd_stream_options stream = { .inputs = { .paths = &path,
							.path_count = 1,
							.symbols = { .symfs = getenv("HOME") } } };

	/* The C library's matcher takes exponential time and memory over repeats of repeats. */
	if (strpbrk(expression, "/~") && (strpbrk(expression, "{\\") || first.length > 40))
		return 0;
	uint64_t all = count(&stream), kept = count_where(stream, expression);
	uint64_t others = count_where(stream, negation);

	if (kept != UINT64_MAX && others != UINT64_MAX && kept + others != all)
		abort();
	struct pd_arguments *edits[] = { &stream.edit.root_at, &stream.edit.keep,
					 &stream.edit.drop };

	edits[size % 3]->list.items = &patterns[size % 2];
	edits[size % 3]->list.count = 1;
	if (count(&stream) != all)
		abort();
	return 0;
}
