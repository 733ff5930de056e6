#include "stream/inputs.h"

#include "base/file.h"
#include "format/perfdata/recording.h"
#include "format/perfdata/unpacker.h"
#include "model/info.h"
#include "model/machine/machine.h"
#include "stream/labeller.h"
#include "stream/losses.h"
#include "stream/merge.h"
#include "stream/outbox.h"
#include "stream/waits/waits.h"

#include <errno.h>
#include <unistd.h>

enum {
	/* For the input in hand and the next ones. More would only wait for the reader. */
	UNPACKERS = 4
};

struct inputs {
	struct pd_stage stage;
	struct pd_stage *reader; /* NULL while nothing is open */
	struct pd_input input;
	struct pd_losses losses; /* of this input */
	struct pd_reading reading;
	struct pd_source *own_source;
	char *data_path;                   /* in a directory */
	const char *kallsyms;              /* a name's text, if the directory has one */
	struct pd_machine *former_machine; /* until all stages have seen the PD_START */
	const struct pd_input_options *options;
	size_t opened, looked_ahead;              /* paths */
	struct pd_unpacker *unpackers[UNPACKERS]; /* by a path's index, modulo that */
	bool is_between_streams;
	bool has_samples;                     /* this input */
	const struct pd_recording *recording; /* or NULL */
	bool wants_labels, reads_on;
	struct pd_labeller labeller;
	struct pd_record *held; /* while the labeller's records go first */
	pd_digest_judge *rules_out;
	void *judge;
	size_t *unread; /* with a judge */
	size_t unreadable;
	struct pd_map unread_places; /* of each event's totals in `last`, plus one */
	struct pd_outbox last;       /* a closing stream, for the inputs that gave none */
	struct pd_record last_start;
	bool is_in_head, has_ended;
	struct pd_diag *diag;
};

static void start_machine(struct inputs *inputs, const struct pd_record *start)
{
	const struct stat *status =
		inputs->has_ended ? &(struct stat){ 0 } : &inputs->reading.source->status;

	inputs->former_machine = inputs->input.machine;
	inputs->input.machine = pd_machine_new(inputs->reading.names);
	struct pd_origin *origin = pd_machine_origin(inputs->input.machine);

	origin->is_regular_file = S_ISREG(status->st_mode);
	origin->owner = status->st_uid;
	origin->written = status->st_mtim;
	origin->size = status->st_size;
	origin->is_binary = start->binary;
	origin->kallsyms = inputs->kallsyms;
}

static void start_labels(struct inputs *inputs, const struct pd_record *start)
{
	const struct pd_input_options *options = inputs->options;
	const char *path = options->paths[inputs->opened - 1];
	/* A later command could not tell them apart otherwise. */
	bool tells_path = options->path_count > 1 && !inputs->has_ended &&
			  inputs->reading.needs & (PD_NEED_LINE | PD_NEED_EXTRAS_UNLESS_COPIED);

	inputs->input.path = pd_intern(inputs->reading.names, pd_text_of(path));
	inputs->recording = start->binary ? start->binary->recording : NULL;
	inputs->is_in_head = true;
	pd_labeller_start(&inputs->labeller, tells_path ? path : NULL);
}

/* If so, `digest` is the file's. */
static bool is_unwanted(const struct inputs *inputs, size_t index, struct pd_digest *digest)
{
	const char *path = inputs->options->paths[index];

	return inputs->rules_out && strcmp(path, "-") != 0 && (index || !inputs->options->source) &&
	       pd_digest_read(digest, path) && inputs->rules_out(inputs->judge, digest);
}

/* One file's stream cannot be divided among threads, but several files can. */
static void unpack_next_inputs(struct inputs *inputs)
{
	const struct pd_input_options *options = inputs->options;
	size_t end = PD_MIN(options->path_count, inputs->opened + UNPACKERS - 1);
	PD_LOCAL(pd_digest) digest = { 0 };

	if (!inputs->recording || !inputs->recording->features[PD_FEATURE_COMPRESSED].bytes)
		return;
	for (size_t index = PD_MAX(inputs->looked_ahead, inputs->opened); index < end; index++) {
		struct pd_unpacker **slot = &inputs->unpackers[index % UNPACKERS];

		/* The judge notes the labels that it sees, so it is asked whatever the crew. */
		if (is_unwanted(inputs, index, &digest) || !strcmp(options->paths[index], "-") ||
		    pd_crew_size(options->crew) == 1)
			continue;
		*slot = *slot ?: pd_unpacker_new(options->crew);
		pd_unpacker_start_early(*slot, options->paths[index]);
	}
	inputs->looked_ahead = end;
}

static void track(struct inputs *inputs, struct pd_record *record)
{
	inputs->is_between_streams = record->kind == PD_END;
	if (inputs->former_machine)
		pd_machine_free(PD_MOVE(inputs->former_machine));
	if (record->kind == PD_START) {
		start_machine(inputs, record);
		start_labels(inputs, record);
		unpack_next_inputs(inputs);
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
	} else if (record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_INPUT)) {
		inputs->input.path = pd_intern(inputs->reading.names, record->info.value);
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
	PD_AUTO_FREE char *kallsyms = pd_format("%s/kcore_dir/kallsyms", path);
	struct pd_names *names = inputs->reading.names;

	if (!access(kallsyms, F_OK))
		inputs->kallsyms =
			pd_name_text(names, pd_intern(names, pd_text_of(kallsyms))).bytes;
	if (access(inputs->data_path, F_OK) && errno == ENOENT)
		return pd_fail(inputs->diag,
			       "%s: this directory is not a recording: it has no file named data",
			       path);
	return pd_source_open_regular(&inputs->own_source, inputs->data_path, inputs->diag);
}

static void close_input(struct inputs *inputs)
{
	PD_AUTO(pd_source) source = PD_MOVE(inputs->own_source);

	if (inputs->reader)
		pd_stage_free(PD_MOVE(inputs->reader));
	free(PD_MOVE(inputs->data_path));
	inputs->kallsyms = NULL;
}

static void flush_output(void *output)
{
	pd_output_flush(output);
}

static bool is_written_by(const struct pd_source *source, const struct pd_output *output)
{
	struct stat status;

	return S_ISREG(source->status.st_mode) && !fstat(output->fd, &status) &&
	       pd_is_same_file(&status, &source->status);
}

static void work_out_waits(struct inputs *inputs, const struct pd_record *first)
{
	inputs->reader = pd_waits_new(inputs->reader, first, inputs->reading.needs,
				      inputs->input.name, inputs->reading.names, inputs->diag);
}

static void count_unread(struct inputs *inputs, const struct pd_digest_event *event)
{
	pd_name name = pd_intern(inputs->reading.names, event->name);
	size_t place = pd_map_get(&inputs->unread_places, name);
	struct pd_absent *sum = place ? &inputs->last.records.items[place - 1].absent : NULL;

	if (!sum || !pd_tally_fits((struct pd_tally){ sum->samples, sum->period }, event->tally)) {
		sum = &pd_outbox_add(&inputs->last, pd_record_of(PD_DROPPED))->absent;
		*sum = (struct pd_absent){ .event = name };
		pd_map_set(&inputs->unread_places, name, inputs->last.records.count);
	}
	sum->samples += event->tally.samples;
	sum->period += event->tally.period;
}

static void pass_unwanted(struct inputs *inputs)
{
	PD_LOCAL(pd_digest) digest = { 0 };

	for (; inputs->opened < inputs->options->path_count &&
	       is_unwanted(inputs, inputs->opened, &digest);
	     inputs->opened++, ++*inputs->unread)
		PD_EACH (event, digest.events)
			if (event->tally.samples)
				count_unread(inputs, event);
}

static bool open_next_input(struct inputs *inputs)
{
	const struct pd_input_options *options = inputs->options;

	pd_losses_say(&inputs->losses, inputs->input.name, inputs->diag);
	pass_unwanted(inputs);
	if (inputs->opened == options->path_count)
		return false;
	struct pd_source *source = inputs->opened ? NULL : options->source;

	close_input(inputs);
	inputs->has_samples = false;
	inputs->opened++;
	if (!source && open_path(inputs, options->paths[inputs->opened - 1]))
		source = inputs->own_source;
	if (!source)
		return false;
	inputs->reading.source = source;
	inputs->reading.early_unpacker = inputs->unpackers[(inputs->opened - 1) % UNPACKERS];
	inputs->input.name = source->name;
	if (options->flush_on_stall) {
		if (is_written_by(source, options->flush_on_stall)) {
			inputs->reads_on = false;
			return pd_fail(inputs->diag, "%s: the input is also the output",
				       source->name);
		}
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

/* Whether the failure is of one input among several, and came before any of its samples. */
static bool pass_unreadable(struct inputs *inputs)
{
	struct pd_diag *diag = inputs->diag;

	if (!inputs->reads_on || inputs->has_samples || diag->bad_usage ||
	    ++inputs->unreadable == inputs->options->path_count)
		return false;
	pd_say(diag, PD_LOSS, "%s", diag->failure);
	diag->failed = false;
	diag->lost_input = true;
	close_input(inputs);
	inputs->input.name = inputs->options->paths[inputs->opened - 1];
	return true;
}

/* After an input that failed, the closing stream never ends, so that the loss shows later. */
static struct pd_record *end_reading(struct inputs *inputs)
{
	if (inputs->has_ended)
		return pd_outbox_next(&inputs->last);
	bool has_failed = inputs->diag->failed;

	inputs->has_ended = true;
	if (has_failed)
		inputs->last.records.count = 0;
	bool lacks_some = inputs->unreadable || (inputs->unread && *inputs->unread);

	if (has_failed ? !inputs->is_between_streams : !lacks_some)
		return NULL;
	close_input(inputs);
	inputs->input.name = inputs->options->paths[inputs->opened - 1];
	inputs->labeller.given.count = 0;
	if (!has_failed && !inputs->unreadable)
		pd_outbox_add(&inputs->last, pd_record_of(PD_END));
	inputs->last_start = pd_record_of(PD_START);
	return &inputs->last_start;
}

static struct pd_record *read_next_input(struct inputs *inputs)
{
	struct pd_record *record = NULL;

	while (!record) {
		if (inputs->has_ended || (inputs->diag->failed && !pass_unreadable(inputs)))
			return end_reading(inputs);
		if (open_next_input(inputs) && inputs->reader)
			record = inputs->reader->next(inputs->reader);
		else if (!inputs->diag->failed)
			return end_reading(inputs);
	}
	return record;
}

PD_INLINE struct pd_record *give(struct inputs *inputs, struct pd_record *record)
{
	record->input = &inputs->input;
	if (PD_UNLIKELY(record->kind != PD_SAMPLE)) {
		track(inputs, record);
		return record;
	}
	inputs->has_samples = true;
	pd_tally_add(&inputs->losses.taken, pd_tally_of(&record->sample));
	if (PD_UNLIKELY(inputs->labeller.has_any) && inputs->wants_labels)
		pd_labeller_apply(&inputs->labeller, record);
	return record;
}

static struct pd_record *next(struct pd_stage *stage);

/* What the labeller has to tell follows the input's own first PD_INFO records. */
static struct pd_record *next_of_head(struct pd_stage *stage)
{
	struct inputs *inputs = (struct inputs *)stage;
	struct pd_record *record = pd_labeller_next_info(&inputs->labeller);

	if (!record)
		stage->next = next;
	return give(inputs, record ? record : inputs->held);
}

static inline struct pd_record *read_on(const struct inputs *inputs)
{
	return inputs->reader ? inputs->reader->next(inputs->reader) : NULL;
}

/* `record` is what the reader has just given, or NULL. */
static __attribute__((noinline)) struct pd_record *take_any(struct inputs *inputs,
							    struct pd_record *record)
{
	for (;; record = read_on(inputs)) {
		if (!record && !(record = read_next_input(inputs)))
			return NULL;
		if (PD_LIKELY(record->kind == PD_SAMPLE))
			break;
		if (pd_asks_for_waits(record))
			work_out_waits(inputs, record);
		else if (record->kind != PD_INFO)
			break;
		else if (pd_labeller_take_info(&inputs->labeller, record,
					       inputs->recording &&
						       !inputs->recording->is_in_order))
			return give(inputs, record);
	}
	if (PD_LIKELY(!inputs->is_in_head) || record->kind == PD_START)
		return give(inputs, record);
	inputs->is_in_head = false;
	inputs->held = record;
	inputs->stage.next = next_of_head;
	return next_of_head(&inputs->stage);
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct inputs *inputs = (struct inputs *)stage;
	struct pd_record *record = read_on(inputs);

	return PD_LIKELY(record && record->kind == PD_SAMPLE && !inputs->is_in_head)
		       ? give(inputs, record)
		       : take_any(inputs, record);
}

void pd_inputs_ask_first(struct pd_stage *stage, pd_digest_judge *rules_out, void *context,
			 size_t *unread)
{
	((struct inputs *)stage)->rules_out = rules_out;
	((struct inputs *)stage)->judge = context;
	((struct inputs *)stage)->unread = unread;
}

struct pd_stage *pd_inputs_bare_reader(struct pd_stage *stage)
{
	struct inputs *inputs = (struct inputs *)stage;

	if (stage->next != next || !inputs->recording || !inputs->reader ||
	    inputs->reader->earlier || (inputs->labeller.has_any && inputs->wants_labels))
		return NULL;
	return inputs->reader;
}

const struct pd_input *pd_inputs_current(const struct pd_stage *stage)
{
	return &((const struct inputs *)stage)->input;
}

void pd_inputs_count(struct pd_stage *stage, struct pd_tally taken)
{
	pd_tally_add(&((struct inputs *)stage)->losses.taken, taken);
}

static void release(struct pd_stage *stage)
{
	struct inputs *inputs = (struct inputs *)stage;

	close_input(inputs);
	for (size_t i = 0; i < UNPACKERS; i++)
		pd_unpacker_cleanup(&inputs->unpackers[i]);
	pd_machine_cleanup(&inputs->former_machine);
	pd_machine_cleanup(&inputs->input.machine);
	free(inputs->input.event_details.items);
	free(inputs->last.records.items);
	pd_map_release(&inputs->unread_places);
	pd_labeller_release(&inputs->labeller);
}

struct pd_stage *pd_inputs_new(const struct pd_input_options *options, unsigned needs,
			       struct pd_names *names, struct pd_diag *diag)
{
	if (options->merges && options->path_count > 1)
		return pd_merger_new(options, needs, names, diag);
	struct inputs *inputs = PD_NEW(inputs);

	/* A line that gets a label is written anew, from all its parts. */
	if (options->labels.count && needs & PD_NEED_LINE)
		needs |= PD_NEED_FRAMES | PD_NEED_EXTRAS;
	*inputs = (struct inputs){
		.stage = { .next = next, .release = release },
		.reading = { .needs = needs,
			     .folded_form = options->folded_form,
			     .names = names,
			     .crew = options->crew },
		.options = options,
		.reads_on = options->reads_on,
		.wants_labels =
			needs & (PD_NEED_EXTRAS | PD_NEED_LINE | PD_NEED_EXTRAS_UNLESS_COPIED),
		.labeller.given = options->labels,
		.diag = diag,
	};
	return &inputs->stage;
}
