#include "stream/inputs.h"

#include "format/input.h"
#include "model/info.h"
#include "stream/resolve/resolver.h"

#include <inttypes.h>

struct pd_reader {
	struct pd_input input;
	struct pd_resolver *resolver;
	struct pd_stack_cursor cursor;
	struct pd_machine *machine;
	uint64_t samples, lost; /* of this input */
	struct pd_reader_options options;
	size_t inputs_opened;
	bool is_between_streams, has_finished;
	struct pd_record last_start;
	struct pd_diag *diag;
};

bool pd_reader_new(struct pd_reader **made, const struct pd_reader_options *options,
		   struct pd_names *names, struct pd_diag *diag)
{
	PD_AUTO(pd_reader) reader = PD_NEW(pd_reader);
	unsigned needs = options->needs;

	reader->options = *options;
	reader->diag = diag;
	reader->input = (struct pd_input){ .needs = needs, .names = names };
	if (!pd_resolver_new(&reader->resolver, &reader->options.symbols,
			     needs | (needs & PD_NEED_LINE ? PD_NEED_FRAMES : 0), names, diag))
		return false;
	*made = PD_MOVE(reader);
	return true;
}

void pd_reader_free(struct pd_reader *reader)
{
	pd_input_close(&reader->input);
	if (reader->resolver)
		pd_resolver_free(reader->resolver);
	if (reader->machine)
		pd_machine_free(reader->machine);
	pd_stack_cursor_release(&reader->cursor);
	free(reader);
}

static void start_machine(struct pd_reader *reader)
{
	PD_AUTO(pd_machine) previous = reader->machine;
	const struct stat *status = &reader->input.source->status;

	reader->machine = pd_machine_new(reader->input.names);
	struct pd_origin *origin = pd_machine_origin(reader->machine);

	origin->has_owner = S_ISREG(status->st_mode);
	origin->owner = status->st_uid;
	origin->written = status->st_mtim;
	origin->is_binary = reader->input.binary;
	origin->kallsyms = reader->input.kallsyms;
	pd_resolver_start(reader->resolver, reader->machine);
}

static void take_other(struct pd_reader *reader, struct pd_record *record)
{
	reader->is_between_streams = record->kind == PD_END;
	if (record->kind == PD_START) {
		record->start.needs = reader->options.needs;
		start_machine(reader);
	} else if (record->kind == PD_LOST) {
		reader->lost += record->absent.samples;
	} else if (record->kind == PD_DROPPED) {
		reader->samples += record->absent.samples;
	} else if (record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_THROTTLED)) {
		pd_say(reader->diag, PD_WARNING,
		       "%s: the kernel throttled sampling %.*s; record at a lower rate",
		       reader->input.source->name, PD_TEXT_ARGS(record->info.value));
	}
	pd_machine_feed(reader->machine, record);
}

static void say_losses(struct pd_reader *reader)
{
	if (reader->lost)
		pd_say(reader->diag, PD_WARNING,
		       "%s: the kernel lost %" PRIu64
		       " sample%s (%.2f%% of all); record with larger "
		       "rings (-m) or at a lower rate",
		       reader->input.source->name, reader->lost, reader->lost == 1 ? "" : "s",
		       100 * (double)reader->lost /
			       ((double)reader->lost + (double)reader->samples));
	reader->lost = reader->samples = 0;
}

static void flush_output(void *output)
{
	pd_output_flush(output);
}

static bool is_written_by(const struct pd_source *source, const struct pd_output *output)
{
	struct stat status;

	return S_ISREG(source->status.st_mode) && !fstat(output->fd, &status) &&
	       status.st_dev == source->status.st_dev && status.st_ino == source->status.st_ino;
}

static bool open_next_input(struct pd_reader *reader)
{
	const struct pd_reader_options *options = &reader->options;
	struct pd_source *source = reader->inputs_opened ? NULL : options->source;

	pd_input_close(&reader->input);
	if (!source) {
		if (!pd_input_open(&reader->input, options->paths[reader->inputs_opened],
				   reader->diag))
			return false;
		source = reader->input.source;
	}
	reader->inputs_opened++;
	if (options->flush_on_stall) {
		if (is_written_by(source, options->flush_on_stall))
			return pd_fail(reader->diag, "%s: the input is also the output",
				       source->name);
		source->on_stall = flush_output;
		source->stall_context = options->flush_on_stall;
	}
	return pd_input_adopt(&reader->input, source);
}

static bool move_on(struct pd_reader *reader)
{
	if (reader->diag->failed || reader->has_finished)
		return false;
	say_losses(reader);
	if (pd_input_reopen(&reader->input))
		return true;
	if (reader->inputs_opened <
	    PD_MAX(reader->options.path_count, (size_t) !!reader->options.source))
		return open_next_input(reader);
	reader->has_finished = true;
	pd_resolver_finish(reader->resolver);
	return false;
}

/* An input that fails after a whole one opens a stream that never ends, so that it shows later. */
static const struct pd_record *end_reading(struct pd_reader *reader)
{
	if (!reader->diag->failed || !reader->is_between_streams)
		return NULL;
	reader->is_between_streams = false;
	reader->last_start = pd_record_of(PD_START);
	return &reader->last_start;
}

const struct pd_record *pd_reader_next(struct pd_reader *reader)
{
	struct pd_record *record;

	while (PD_UNLIKELY(!(record = pd_input_next(&reader->input))))
		if (!move_on(reader))
			return end_reading(reader);
	if (PD_UNLIKELY(record->kind != PD_SAMPLE)) {
		take_other(reader, record);
		return record;
	}
	reader->samples += record->sample.count;
	if (pd_resolve(reader->resolver, record, &reader->cursor))
		record->line = NULL;
	return record;
}

struct pd_machine *pd_reader_machine(struct pd_reader *reader)
{
	return reader->machine;
}
