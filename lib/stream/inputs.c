#include "stream/inputs.h"

#include "model/info.h"
#include "model/machine/machine.h"
#include "stream/losses.h"
#include "stream/merge.h"
#include "stream/waits/waits.h"

#include <errno.h>
#include <unistd.h>

struct inputs {
	struct pd_stage stage;
	struct pd_stage *reader; /* NULL while nothing is open */
	struct pd_input input;
	struct pd_losses losses; /* of this input */
	struct pd_reading reading;
	struct pd_source *own_source;
	char *data_path, *kallsyms; /* in a directory; the second only if it is there */
	const struct pd_input_options *options;
	size_t opened;
	bool is_between_streams;
	struct pd_record last_start;
	struct pd_diag *diag;
};

static void start_machine(struct inputs *inputs, const struct pd_record *start)
{
	const struct stat *status = &inputs->reading.source->status;

	pd_machine_cleanup(&inputs->input.machine);
	inputs->input.machine = pd_machine_new(inputs->reading.names);
	struct pd_origin *origin = pd_machine_origin(inputs->input.machine);

	origin->has_owner = S_ISREG(status->st_mode);
	origin->owner = status->st_uid;
	origin->written = status->st_mtim;
	origin->is_binary = start->binary;
	origin->kallsyms = inputs->kallsyms;
}

static void track(struct inputs *inputs, struct pd_record *record)
{
	inputs->is_between_streams = record->kind == PD_END;
	if (record->kind == PD_START) {
		start_machine(inputs, record);
		if (!record->start.was_moved)
			inputs->input.event_details.count = 0;
	} else if (record->kind == PD_EVENT) {
		*PD_SLOT(inputs->input.event_details, record->event.name) =
			pd_intern(inputs->reading.names, record->event.details);
	} else if (record->kind == PD_LOST) {
		pd_losses_note(&inputs->losses, record, inputs->reading.names);
	} else if (record->kind == PD_DROPPED) {
		pd_tally_add(&inputs->losses.taken,
			     (struct pd_tally){ .samples = record->absent.samples,
						.period = record->absent.period });
	} else if (record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_THROTTLED)) {
		pd_say(inputs->diag, PD_WARNING,
		       "%s: the kernel throttled sampling %.*s; record at a lower rate",
		       inputs->reading.source->name, PD_TEXT_ARGS(record->info.value));
	} else if (record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_INCOMPLETE)) {
		pd_name what = pd_intern(inputs->reading.names, record->info.value);

		pd_say(inputs->diag, PD_WARNING, "%s: %.*s", inputs->reading.source->name,
		       PD_TEXT_ARGS(pd_name_field(inputs->reading.names, what)));
	}
	pd_machine_feed(inputs->input.machine, record);
	if (inputs->reading.needs & PD_NEED_PARALLELISM)
		pd_running_threads_feed(pd_machine_running(inputs->input.machine), record);
}

bool pd_input_is_directory(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool open_path(struct inputs *inputs, const char *path)
{
	inputs->reading.directory = pd_input_is_directory(path) ? path : NULL;
	if (!inputs->reading.directory)
		return pd_source_open(&inputs->own_source, path, inputs->diag);
	inputs->data_path = pd_format("%s/data", path);
	inputs->kallsyms = pd_format("%s/kcore_dir/kallsyms", path);
	if (access(inputs->kallsyms, F_OK))
		free(PD_MOVE(inputs->kallsyms));
	if (access(inputs->data_path, F_OK) && errno == ENOENT)
		return pd_fail(inputs->diag,
			       "%s: this directory is no recording: it has no file named data",
			       path);
	return pd_source_open_regular(&inputs->own_source, inputs->data_path, inputs->diag);
}

static void close_input(struct inputs *inputs)
{
	PD_AUTO(pd_source) source = PD_MOVE(inputs->own_source);

	if (inputs->reader)
		pd_stage_free(PD_MOVE(inputs->reader));
	free(PD_MOVE(inputs->data_path));
	free(PD_MOVE(inputs->kallsyms));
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

static void work_out_waits(struct inputs *inputs, const struct pd_record *first)
{
	inputs->reader = pd_waits_new(inputs->reader, first, inputs->reading.needs,
				      inputs->input.name, inputs->reading.names, inputs->diag);
}

static bool open_next_input(struct inputs *inputs)
{
	const struct pd_input_options *options = inputs->options;
	struct pd_source *source = inputs->opened ? NULL : options->source;

	pd_losses_say(&inputs->losses, inputs->input.name, inputs->diag);
	if (inputs->opened == options->path_count)
		return false;
	close_input(inputs);
	if (!source && !open_path(inputs, options->paths[inputs->opened]))
		return false;
	inputs->opened++;
	source = inputs->reading.source = source ? source : inputs->own_source;
	inputs->input.name = source->name;
	if (options->flush_on_stall) {
		if (is_written_by(source, options->flush_on_stall))
			return pd_fail(inputs->diag, "%s: the input is also the output",
				       source->name);
		source->on_stall = flush_output;
		source->stall_context = options->flush_on_stall;
	}
	const struct pd_data_format *format = pd_data_format_of(source);

	if (!source->window.length)
		return pd_fail(inputs->diag, "%s: the input is empty", source->name);
	/* Lines may follow any amount of other text, and their reader says if none do. */
	inputs->reader =
		(format ? format : pd_data_format_named(PD_FORMAT_LINES))->read(&inputs->reading);
	if (inputs->reader && inputs->reading.needs & (PD_NEED_WAITS | PD_NEED_ANY_WAITS))
		work_out_waits(inputs, NULL);
	return !inputs->diag->failed;
}

/* An input that fails after a whole one opens a stream that never ends, so that it shows later. */
static struct pd_record *end_reading(struct inputs *inputs)
{
	if (!inputs->diag->failed || !inputs->is_between_streams)
		return NULL;
	close_input(inputs);
	inputs->is_between_streams = false;
	inputs->last_start = pd_record_of(PD_START);
	inputs->last_start.input = &inputs->input;
	return &inputs->last_start;
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct inputs *inputs = (struct inputs *)stage;
	struct pd_record *record;

	for (;;) {
		while (PD_UNLIKELY(!inputs->reader ||
				   !(record = inputs->reader->next(inputs->reader))))
			if (inputs->diag->failed || !open_next_input(inputs))
				return end_reading(inputs);
		if (PD_LIKELY(record->kind == PD_SAMPLE) || !pd_asks_for_waits(record))
			break;
		work_out_waits(inputs, record);
	}
	record->input = &inputs->input;
	if (PD_LIKELY(record->kind == PD_SAMPLE))
		pd_tally_add(&inputs->losses.taken,
			     (struct pd_tally){ .samples = record->sample.count,
						.period = record->sample.period });
	else
		track(inputs, record);
	return record;
}

static void release(struct pd_stage *stage)
{
	struct inputs *inputs = (struct inputs *)stage;

	close_input(inputs);
	pd_machine_cleanup(&inputs->input.machine);
	free(inputs->input.event_details.items);
}

struct pd_stage *pd_inputs_new(const struct pd_input_options *options, unsigned needs,
			       struct pd_names *names, struct pd_diag *diag)
{
	if (options->merges && options->path_count > 1)
		return pd_merger_new(options, needs, names, diag);
	struct inputs *inputs = PD_NEW(inputs);

	*inputs = (struct inputs){
		.stage = { .next = next, .release = release },
		.reading = { .needs = needs, .folded_form = options->folded_form, .names = names },
		.options = options,
		.diag = diag,
	};
	return &inputs->stage;
}
