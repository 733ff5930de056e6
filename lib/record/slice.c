#include "record/slice.h"

#include "base/clock.h"
#include "base/date.h"
#include "format/perfdata/compressor.h"
#include "format/perfdata/digest.h"
#include "record/cgroup_paths.h"
#include "record/host_features.h"
#include "record/tracefs.h"

#include <sys/utsname.h>

enum {
	ROUND_SIZE = 256 << 10, /* a reader holds two rounds in memory */
	ROUNDS_TO_RELEASE = 2,
};

static void add_events(struct pd_slice *slice)
{
	const struct pd_event_specs *list = &slice->counters->options->events;
	PD_VEC(struct pd_buf) ids = { 0 };

	(void)PD_SLOT(ids, list->all.count - 1);
	PD_EACH (counter, slice->counters->all)
		if (counter->event != PD_TRACKING)
			pd_put_u64(&ids.items[counter->event], counter->id);
	for (size_t i = 0; i < list->all.count; i++) {
		const struct pd_event_spec *event = &list->all.items[i];
		struct perf_event_attr attr = event->attr;
		const struct perf_event_attr *tracking = &slice->counters->tracking.attr;

		/* The tracking event's records go under the first, and perf looks for these. */
		if (!i) {
			attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
			attr.mmap_data = tracking->mmap_data;
			attr.build_id = tracking->build_id;
			attr.cgroup = tracking->cgroup;
			attr.ksymbol = tracking->ksymbol;
		}
		pd_container_add_event(
			slice->container, (struct pd_text){ (const char *)&attr, attr.size },
			(const uint64_t *)ids.items[i].bytes,
			ids.items[i].length / sizeof(uint64_t), pd_text_of(event->name));
		pd_buf_release(&ids.items[i]);
	}
	free(ids.items);
}

static void add_features(struct pd_slice *slice)
{
	const struct pd_recorder_options *options = slice->counters->options;

	slice->wall_clock_offset = pd_add_host_features(slice->container, options);
	if (slice->tracing_data.length)
		pd_container_add_feature(slice->container, PD_FEATURE_TRACING_DATA,
					 pd_buf_text(&slice->tracing_data));
	if (options->compression_level)
		pd_start_compressing(&slice->compressor, options->compression_level,
				     slice->container);
}

static void put_time(struct pd_buf *records, const char *key, uint64_t time)
{
	PD_LOCAL(pd_buf) seconds = { 0 };

	pd_put_seconds(&seconds, time);
	pd_put_info(records, pd_text_of(key), pd_buf_text(&seconds));
}

static void describe_watch(const struct pd_slice *slice, struct pd_buf *records)
{
	PD_LOCAL(pd_buf) cpus = { 0 };

	put_time(records, PD_INFO_WAITS_FROM, slice->watched_from);
	PD_EACH (cpu, slice->counters->options->cpus)
		pd_putf(&cpus, "%s%d", cpus.length ? "," : "", *cpu);
	if (cpus.length)
		pd_put_info(records, PD_TEXT(PD_INFO_WAITS_CPUS), pd_buf_text(&cpus));
}

/* For whoever reads --info. Dates are worked out from the feature. */
static void describe_start(struct pd_buf *records)
{
	PD_LOCAL(pd_buf) date = { 0 };

	pd_put_date(&date, pd_clock_now(CLOCK_REALTIME), true);
	pd_put_info(records, PD_TEXT("started"), pd_buf_text(&date));
}

static void describe_labels(const struct pd_recorder_options *options, struct pd_buf *records)
{
	PD_EACH (label, options->labels) {
		PD_AUTO_FREE char *key = pd_format("%s%.*s", PD_INFO_LABEL.bytes,
						   PD_TEXT_ARGS(pd_label_key(*label)));

		pd_put_info(records, pd_text_of(key), pd_label_value(*label));
	}
}

/* There is none if a reader would count other events than the recorder did. */
static void add_digest(const struct pd_slice *slice, struct pd_container *container)
{
	const struct pd_recorder_options *options = slice->counters->options;
	PD_LOCAL(pd_digest) digest = { slice->first_time + slice->wall_clock_offset,
				       .last_date = slice->last_time + slice->wall_clock_offset };
	PD_LOCAL(pd_buf) body = { 0 };
	struct utsname system = { 0 };
	bool may_have_host_field = false;

	if (options->off_cpu || options->switch_events)
		return;
	for (size_t i = 0; i < slice->tallies.count; i++) {
		struct pd_digest_event event = { pd_text_of(options->events.all.items[i].name),
						 slice->tallies.items[i] };

		PD_EACH (earlier, digest.events)
			if (pd_text_is(earlier->name, event.name.bytes))
				return;
		PD_PUSH(digest.events, event);
		may_have_host_field |=
			options->events.all.items[i].attr.type == PERF_TYPE_TRACEPOINT;
	}
	if (!may_have_host_field && !uname(&system) && *system.nodename)
		pd_set_label(&digest.bytes, PD_TEXT("host"), pd_text_of(system.nodename));
	PD_EACH (label, options->labels)
		pd_set_label(&digest.bytes, pd_label_key(*label), pd_label_value(*label));
	digest.fields = pd_buf_text(&digest.bytes);
	pd_put_digest(&body, &digest);
	pd_container_add_feature(container, PD_FEATURE_DIGEST, pd_buf_text(&body));
}

bool pd_slice_end_head(struct pd_slice *slice)
{
	bool is_written = pd_slice_checkpoint(slice);

	slice->head_size = pd_slice_size(slice);
	return is_written;
}

static bool begin(struct pd_slice *slice)
{
	const struct pd_recorder_options *options = slice->counters->options;
	uint64_t sample_type = options->events.all.items->attr.sample_type;
	PD_LOCAL(pd_buf) picture = { 0 };

	if (!pd_destination_open(slice->destination))
		return false;
	struct pd_output *output = slice->destination->output;

	slice->container = pd_container_new(output);
	slice->records = options->compression_level ? &slice->batch : &output->buf;
	slice->drain_size = options->compression_level ? PD_BATCH_SIZE : PD_OUTPUT_BLOCK;
	slice->first_time = slice->last_time = slice->round_position = 0;
	slice->tallies.count = 0;
	PD_EACH (event, options->events.all)
		PD_PUSH(slice->tallies, (struct pd_tally){ 0 });
	add_events(slice);
	add_features(slice);
	describe_start(&picture);
	describe_labels(options, &picture);
	if (options->sample_cgroup)
		pd_describe_cgroups(&slice->counters->cgroups, sample_type, &picture);
	if (options->off_cpu)
		describe_watch(slice, &picture);
	pd_kernel_describe(slice->kernel, sample_type, slice->container, &picture);
	pd_live_tasks_describe(slice->tasks, sample_type, &picture);
	return pd_container_start(slice->container, 0) &&
	       pd_container_put(slice->container, pd_buf_text(&picture)) &&
	       pd_slice_end_head(slice);
}

bool pd_slice_open(struct pd_slice *slice, const struct pd_counters *counters,
		   struct pd_destination *destination, struct pd_live_tasks *tasks,
		   const struct pd_kernel *kernel, uint64_t time)
{
	*slice = (struct pd_slice){ .counters = counters,
				    .destination = destination,
				    .tasks = tasks,
				    .kernel = kernel,
				    .watched_from = time };
	return pd_put_tracing_data(&slice->tracing_data, &counters->options->events,
				   counters->diag) &&
	       begin(slice);
}

static void pack(struct pd_slice *slice)
{
	pd_compress(slice->compressor, &slice->batch, &slice->destination->output->buf);
}

bool pd_slice_write_out(struct pd_slice *slice)
{
	pack(slice);
	return pd_output_flush(slice->destination->output);
}

bool pd_slice_end_pass(struct pd_slice *slice)
{
	if (pd_slice_size(slice) - slice->round_position < ROUND_SIZE)
		return true;
	pack(slice);
	slice->round_position = pd_slice_size(slice); /* before the marker: a checkpoint is owed */
	return pd_container_end_round(slice->container);
}

bool pd_slice_checkpoint(struct pd_slice *slice)
{
	pack(slice);
	if (pd_slice_size(slice) > slice->round_position)
		slice->rounds_owed = ROUNDS_TO_RELEASE;
	if (!slice->rounds_owed)
		return true;
	slice->rounds_owed--;
	bool is_written = pd_container_checkpoint(slice->container);

	slice->round_position = pd_slice_size(slice);
	return is_written;
}

void pd_slice_note_watch(struct pd_slice *slice, uint64_t time)
{
	slice->watched_until = PD_MAX(slice->watched_until, time);
	put_time(slice->records, PD_INFO_WAITS_UNTIL, slice->watched_until);
}

bool pd_slice_end(struct pd_slice *slice, uint64_t time)
{
	PD_AUTO(pd_container) container = PD_MOVE(slice->container);
	uint64_t times[] = { slice->first_time, slice->last_time };

	pack(slice);
	pd_live_tasks_copy_jit(slice->tasks, PD_JIT_SLICE_ENDS);
	if (slice->counters->options->off_cpu)
		put_time(&slice->destination->output->buf, PD_INFO_WAITS_UNTIL, time);
	pd_held_files_end_slice(&slice->tasks->files, container);
	if (slice->destination->output->can_seek) {
		add_digest(slice, container);
		pd_container_add_feature(container, PD_FEATURE_SAMPLE_TIME,
					 (struct pd_text){ (const char *)times, sizeof(times) });
	}
	return pd_container_finish(container, true) && pd_destination_close(slice->destination);
}

bool pd_slice_rotate(struct pd_slice *slice, uint64_t time)
{
	time = PD_MAX(time, slice->watched_until); /* or both slices would count that time */
	slice->watched_from = PD_MAX(slice->watched_from, time);
	return pd_slice_end(slice, time) && begin(slice);
}

void pd_slice_release(struct pd_slice *slice)
{
	if (slice->container)
		pd_container_free(slice->container);
	ZSTD_freeCCtx(slice->compressor);
	free(slice->tallies.items);
	pd_buf_release(&slice->batch);
	pd_buf_release(&slice->tracing_data);
}
