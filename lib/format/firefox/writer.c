#include "format/firefox/writer.h"

#include "base/json.h"
#include "format/firefox/timeline.h"
#include "model/event.h"
#include "model/path.h"

#include <inttypes.h>

#define MILLISECOND UINT64_C(1000000)
/* Of the processed format. The viewer upgrades any older one. */
#define VERSIONS "\"version\":24,\"preprocessedProfileVersion\":60"

enum {
	/* A wait is cut into pieces this fine, so that a selected range gets its share of it. */
	PIECES_OF_WHOLE = 200,
	LIBRARY_RESOURCE = 1,
};

static const char categories[PD_FIREFOX_CATEGORIES][2][10] = {
	[PD_FIREFOX_OTHER] = { "Other", "grey" },
	[PD_FIREFOX_USER] = { "User", "yellow" },
	[PD_FIREFOX_KERNEL] = { "Kernel", "orange" },
	[PD_FIREFOX_BLOCKED] = { "Blocked", "blue" },
	[PD_FIREFOX_PREEMPTED] = { "Preempted", "red" },
	[PD_FIREFOX_SPAN] = { "Span", "green" },
};

/* A row of a track's table of samples. */
struct point {
	uint64_t time, weight;
	size_t order;
	uint32_t stack;
	bool is_on_cpu;
};

struct firefox_writer {
	struct pd_sink sink;
	struct pd_output *output;
	struct pd_buf *out;
	struct pd_timeline timeline;

	uint64_t first, last; /* of all times, each with its input's wall clock */
	uint64_t interval;
	bool has_wall_clock;
	struct pd_map uses_of_pid, uses_of_tid;
	PD_VEC(struct shown_process {
		uint64_t use;
		bool has_main;
	}) processes;
	PD_VEC(struct point) points;
	PD_VEC(struct pd_timeline_entry) markers;
};

/* Writes ,"NAME":[...] with `put` for each `i` below the count. A failed write shows at the end. */
#define COLUMN(writer, name, count, put)                                                           \
	do {                                                                                       \
		pd_put_string((writer)->out, ",\"" name "\":[");                                   \
		for (size_t i = 0; i < (count) && pd_output_drain((writer)->output); i++) {        \
			pd_put_repeated((writer)->out, ',', i > 0);                                \
			put;                                                                       \
		}                                                                                  \
		pd_put_char((writer)->out, ']');                                                   \
	} while (0)

/* `names` are joined by commas. */
static void put_constant_columns(struct firefox_writer *writer, struct pd_text names, size_t count,
				 const char *value)
{
	for (struct pd_text name; pd_text_split(&names, ',', &name);) {
		pd_putf(writer->out, ",\"%.*s\":[", PD_TEXT_ARGS(name));
		for (size_t i = 0; i < count; i++) {
			pd_put_repeated(writer->out, ',', i > 0);
			pd_put_string(writer->out, value);
		}
		pd_put_char(writer->out, ']');
	}
}

static void begin_table(struct pd_buf *out, const char *name, size_t count)
{
	pd_putf(out, ",\"%s\":{\"length\":%zu", name, count);
}

static void put_milliseconds(struct pd_buf *out, uint64_t nanoseconds)
{
	uint64_t rest = nanoseconds % MILLISECOND;

	pd_put_decimal(out, nanoseconds / MILLISECOND);
	pd_put_repeated(out, '.', rest > 0);
	for (uint64_t unit = MILLISECOND / 10; rest; rest %= unit, unit /= 10)
		pd_put_char(out, (char)('0' + rest / unit));
}

/* As the tables spell an index that may be missing, given that index plus one. */
static void put_index_or_null(struct pd_buf *out, uint64_t ordinal)
{
	if (ordinal)
		pd_put_decimal(out, ordinal - 1);
	else
		pd_put_string(out, "null");
}

static uint64_t shifted(const struct firefox_writer *writer, uint32_t input, uint64_t time)
{
	uint64_t shift = writer->has_wall_clock ? writer->timeline.wall_clocks.items[input] : 0;

	return time + PD_MIN(shift, UINT64_MAX - time);
}

static void include_time(struct firefox_writer *writer, uint32_t input, uint64_t time)
{
	if (time == PD_NO_TIME)
		return;
	writer->first = PD_MIN(writer->first, shifted(writer, input, time));
	writer->last = PD_MAX(writer->last, shifted(writer, input, time));
}

/* From the start of the time line, where whatever has no time goes. */
static uint64_t place_of(const struct firefox_writer *writer, uint32_t input, uint64_t time)
{
	return time == PD_NO_TIME ? 0 : shifted(writer, input, time) - writer->first;
}

static void measure(struct firefox_writer *writer)
{
	const struct pd_timeline *timeline = &writer->timeline;

	writer->has_wall_clock = true;
	PD_EACH (wall_clock, timeline->wall_clocks)
		writer->has_wall_clock &= *wall_clock != 0;
	writer->first = UINT64_MAX;
	PD_EACH (track, timeline->tracks) {
		const struct pd_timeline_task *thread = &timeline->threads.items[track->thread];
		const struct pd_timeline_task *process =
			&timeline->processes.items[thread->process];
		uint64_t times[] = { thread->start, thread->end, process->start, process->end };

		for (size_t i = 0; i < PD_COUNT(times); i++)
			include_time(writer, thread->input, times[i]);
		PD_EACH (entry, track->entries) {
			include_time(writer, thread->input, pd_timeline_start_of(entry));
			include_time(writer, thread->input, entry->time);
		}
	}
	writer->first = PD_MIN(writer->first, writer->last);
	writer->interval = timeline->clock_period ? timeline->clock_period : MILLISECOND;
}

static void put_marker_schema(struct pd_buf *out, const char *type, const char *more_displays)
{
	pd_putf(out,
		"{\"name\":\"%s\",\"display\":[\"marker-chart\",\"marker-table\"%s],"
		"\"tableLabel\":\"{marker.data.fields}\",\"fields\":"
		"[{\"key\":\"fields\",\"label\":\"Fields\",\"format\":\"unique-string\"}]}",
		type, more_displays);
}

static void put_meta(struct firefox_writer *writer)
{
	struct pd_buf *out = writer->out;
	uint64_t length = writer->last - writer->first;

	pd_put_string(out, "{\"meta\":{" VERSIONS ",\"product\":\"pd\",\"processType\":0,"
			   "\"stackwalk\":1,\"symbolicated\":true,\"usesOnlyOneStackType\":true,"
			   "\"sourceCodeIsNotOnSearchfox\":true,\"sampleUnits\":{\"time\":\"ms\","
			   "\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"},\"interval\":");
	put_milliseconds(out, writer->interval);
	pd_put_string(out, ",\"startTime\":");
	put_milliseconds(out, writer->has_wall_clock ? writer->first : 0);
	pd_put_string(out, ",\"profilingStartTime\":0,\"profilingEndTime\":");
	put_milliseconds(out, length + PD_MIN(writer->interval, UINT64_MAX - length));
	COLUMN(writer, "categories", PD_COUNT(categories),
	       pd_putf(out, "{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
		       categories[i][0], categories[i][1]));
	pd_put_string(out, ",\"markerSchema\":[");
	put_marker_schema(out, "pd-interval", ",\"timeline-overview\"");
	pd_put_char(out, ',');
	put_marker_schema(out, "pd-instant", "");
	pd_put_string(out, "]}");
}

static void put_library(struct pd_buf *out, struct pd_names *names, pd_name path)
{
	pd_name dso = pd_dso_of(names, path);
	const char *const keys[] = { "name", "debugName", "path", "debugPath" };

	pd_put_string(out, "{\"arch\":\"\",\"breakpadId\":\"\",\"codeId\":null");
	for (size_t i = 0; i < PD_COUNT(keys); i++) {
		pd_putf(out, ",\"%s\":", keys[i]);
		pd_put_json_string(out, pd_name_text(names, i < 2 ? dso : path));
	}
	pd_put_char(out, '}');
}

static void put_name(struct firefox_writer *writer, pd_name name)
{
	struct pd_firefox_stacks *stacks = &writer->timeline.stacks;

	pd_put_decimal(writer->out, pd_firefox_string(stacks, pd_name_text(stacks->names, name)));
}

static void put_files(struct firefox_writer *writer)
{
	const struct pd_firefox_stacks *stacks = &writer->timeline.stacks;
	size_t count = stacks->files.all.count;

	begin_table(writer->out, "resourceTable", count);
	COLUMN(writer, "lib", count, pd_put_decimal(writer->out, i));
	COLUMN(writer, "name", count,
	       put_name(writer, pd_dso_of(stacks->names, stacks->files.all.items[i].first)));
	COLUMN(writer, "type", count, pd_put_decimal(writer->out, LIBRARY_RESOURCE));
	put_constant_columns(writer, PD_TEXT("host"), count, "null");
	pd_put_char(writer->out, '}');
}

static void put_functions(struct firefox_writer *writer)
{
	const struct pd_firefox_stacks *stacks = &writer->timeline.stacks;
	const struct pd_firefox_pair *functions = stacks->functions.all.items;
	size_t count = stacks->functions.all.count;

	begin_table(writer->out, "funcTable", count);
	COLUMN(writer, "name", count, put_name(writer, functions[i].first));
	COLUMN(writer, "resource", count,
	       pd_put_signed(writer->out, (int64_t)pd_map_get(&stacks->files.numbers,
							      (uint64_t)functions[i].second << 32) -
						  1));
	put_constant_columns(writer, PD_TEXT("isJS,relevantForJS"), count, "false");
	put_constant_columns(writer, PD_TEXT("source,lineNumber,columnNumber"), count, "null");
	pd_put_char(writer->out, '}');
}

static void put_frames(struct firefox_writer *writer)
{
	const struct pd_firefox_pair *frames = writer->timeline.stacks.frames.all.items;
	size_t count = writer->timeline.stacks.frames.all.count;

	begin_table(writer->out, "frameTable", count);
	COLUMN(writer, "func", count, pd_put_decimal(writer->out, frames[i].first));
	COLUMN(writer, "category", count, pd_put_decimal(writer->out, frames[i].second));
	put_constant_columns(writer, PD_TEXT("address"), count, "-1");
	put_constant_columns(writer, PD_TEXT("subcategory,inlineDepth,innerWindowID"), count, "0");
	put_constant_columns(writer, PD_TEXT("nativeSymbol,line,column"), count, "null");
	pd_put_char(writer->out, '}');
}

static void put_shared(struct firefox_writer *writer)
{
	const struct pd_firefox_stacks *stacks = &writer->timeline.stacks;
	const struct pd_firefox_pair *nodes = stacks->stacks.all.items;
	size_t count = stacks->stacks.all.count;
	struct pd_buf *out = writer->out;

	COLUMN(writer, "libs", stacks->files.all.count,
	       put_library(out, stacks->names, stacks->files.all.items[i].first));
	pd_put_string(out, ",\"shared\":{\"sources\":{\"length\":0,\"uuid\":[],\"filename\":[]},"
			   "\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],"
			   "\"name\":[],\"functionSize\":[]}");
	put_files(writer);
	put_functions(writer);
	put_frames(writer);
	begin_table(out, "stackTable", count);
	COLUMN(writer, "prefix", count, put_index_or_null(out, nodes[i].first));
	COLUMN(writer, "frame", count, pd_put_decimal(out, nodes[i].second));
	pd_put_char(out, '}');
	COLUMN(writer, "stringArray", stacks->strings.keys.count,
	       pd_put_json_string(out, stacks->strings.keys.items[i]));
	pd_put_char(out, '}');
}

static void add_point(struct firefox_writer *writer, const struct pd_timeline_entry *entry,
		      uint64_t time, uint64_t weight)
{
	PD_PUSH(writer->points, (struct point){ time, weight, writer->points.count, entry->stack,
						entry->shape != PD_TIMELINE_WAIT });
}

/* The viewer draws a sample as far as the next, so a wait needs one of no weight at its end. */
static void add_wait(struct firefox_writer *writer, const struct pd_timeline_entry *entry,
		     uint64_t start, uint64_t end)
{
	uint64_t piece = PD_MAX((writer->last - writer->first) / PIECES_OF_WHOLE, MILLISECOND);
	uint64_t left = entry->period;

	for (; end - start > piece; start += piece, left -= piece)
		add_point(writer, entry, start, piece);
	add_point(writer, entry, start, left);
	add_point(writer, entry, end, 0);
}

static int compare_points(const void *first, const void *second)
{
	const struct point *a = first, *b = second;

	return a->time != b->time ? PD_ORDER(a->time, b->time) : PD_ORDER(a->order, b->order);
}

static void put_samples(struct firefox_writer *writer, const struct pd_timeline_track *track,
			uint32_t input)
{
	struct pd_buf *out = writer->out;
	bool is_time = track->unit >= PD_TIMELINE_NANOSECONDS;

	writer->points.count = 0;
	PD_EACH (entry, track->entries) {
		uint64_t end = place_of(writer, input, entry->time);

		if (entry->shape == PD_TIMELINE_WAIT)
			add_wait(writer, entry,
				 place_of(writer, input, pd_timeline_start_of(entry)), end);
		else if (entry->shape != PD_TIMELINE_SPAN)
			add_point(writer, entry, end, entry->period);
	}
	PD_SORT(writer->points, compare_points);
	const struct point *points = writer->points.items;
	size_t count = writer->points.count;

	begin_table(out, "samples", count);
	pd_putf(out, ",\"weightType\":\"%s\"",
		is_time                            ? "tracing-ms"
		: track->unit == PD_TIMELINE_BYTES ? "bytes"
						   : "samples");
	COLUMN(writer, "stack", count, pd_put_decimal(out, points[i].stack));
	COLUMN(writer, "time", count, put_milliseconds(out, points[i].time));
	COLUMN(writer, "weight", count,
	       (is_time ? put_milliseconds : pd_put_decimal)(out, points[i].weight));
	if (track->unit == PD_TIMELINE_THREAD_TIME)
		COLUMN(writer, "threadCPUDelta", count,
		       pd_put_decimal(out, points[i].is_on_cpu ? points[i].weight : 0));
	pd_put_char(out, '}');
}

static void put_marker_data(struct pd_buf *out, const struct pd_timeline_entry *marker)
{
	pd_put_string(out, marker->shape >= PD_TIMELINE_WAIT ? "{\"type\":\"pd-interval\""
							     : "{\"type\":\"pd-instant\"");
	pd_put_string(out, ",\"fields\":");
	pd_put_decimal(out, marker->fields);
	pd_put_string(out, ",\"cause\":{\"stack\":");
	pd_put_decimal(out, marker->stack);
	pd_put_string(out, "}}");
}

static void put_markers(struct firefox_writer *writer, const struct pd_timeline_track *track,
			uint32_t input)
{
	struct pd_buf *out = writer->out;

	writer->markers.count = 0;
	PD_EACH (entry, track->entries)
		if (entry->shape != PD_TIMELINE_SAMPLE && entry->time != PD_NO_TIME)
			PD_PUSH(writer->markers, *entry);
	const struct pd_timeline_entry *markers = writer->markers.items;
	size_t count = writer->markers.count;

	begin_table(out, "markers", count);
	COLUMN(writer, "name", count, pd_put_decimal(out, markers[i].name));
	COLUMN(writer, "startTime", count,
	       put_milliseconds(out, place_of(writer, input, pd_timeline_start_of(&markers[i]))));
	COLUMN(writer, "endTime", count,
	       put_milliseconds(out, place_of(writer, input, markers[i].time)));
	COLUMN(writer, "phase", count, pd_put_decimal(out, markers[i].shape >= PD_TIMELINE_WAIT));
	COLUMN(writer, "category", count, pd_put_decimal(out, markers[i].category));
	COLUMN(writer, "data", count, put_marker_data(out, &markers[i]));
	pd_put_char(out, '}');
}

static void put_lifetime(struct firefox_writer *writer, const struct pd_timeline_task *task,
			 const char *start_key, const char *end_key)
{
	pd_putf(writer->out, ",\"%s\":", start_key);
	put_milliseconds(writer->out, place_of(writer, task->input, task->start));
	pd_putf(writer->out, ",\"%s\":", end_key);
	if (task->end == PD_NO_TIME)
		pd_put_string(writer->out, "null");
	else
		put_milliseconds(writer->out, place_of(writer, task->input, task->end));
}

static uint64_t count_use(struct pd_map *uses, int32_t id)
{
	uint64_t use = pd_map_get(uses, (uint32_t)id) + 1;

	pd_map_set(uses, (uint32_t)id, use);
	return use;
}

/* The viewer joins whatever has the same id, so the second use of 7 is 7.2. */
static void put_id(struct pd_buf *out, const char *key, int32_t id, uint64_t use)
{
	pd_putf(out, ",\"%s\":\"%" PRId32, key, id);
	if (use > 1)
		pd_putf(out, ".%" PRIu64, use);
	pd_put_char(out, '"');
}

static void put_track(struct firefox_writer *writer, const struct pd_timeline_track *track)
{
	const struct pd_names *names = writer->timeline.stacks.names;
	const struct pd_timeline_task *thread = &writer->timeline.threads.items[track->thread];
	const struct pd_timeline_task *process = &writer->timeline.processes.items[thread->process];
	struct shown_process *shown = PD_SLOT(writer->processes, thread->process);
	bool is_main = thread->id == process->id && !shown->has_main;
	struct pd_buf *out = writer->out;
	PD_LOCAL(pd_buf) name = { 0 };

	shown->has_main |= is_main;
	shown->use = shown->use ? shown->use : count_use(&writer->uses_of_pid, process->id);
	pd_put_text(&name, pd_name_text(names, pd_or_unknown(thread->comm)));
	if (track->event)
		pd_putf(&name, " [%s]", pd_name_field(names, track->event).bytes);
	pd_putf(out,
		"\n{\"processType\":\"default\",\"pausedRanges\":[],\"isMainThread\":%s,\"name\":",
		is_main ? "true" : "false");
	pd_put_json_string(out, pd_buf_text(&name));
	pd_put_string(out, ",\"processName\":");
	pd_put_json_string(out, pd_name_text(names, pd_or_unknown(process->comm)));
	put_id(out, "pid", process->id, shown->use);
	put_id(out, "tid", thread->id, count_use(&writer->uses_of_tid, thread->id));
	put_lifetime(writer, process, "processStartupTime", "processShutdownTime");
	put_lifetime(writer, thread, "registerTime", "unregisterTime");
	put_samples(writer, track, thread->input);
	put_markers(writer, track, thread->input);
	pd_put_char(out, '}');
}

/* Threads in the order first seen, each with its time before its other events. */
static int compare_tracks(const void *first, const void *second, void *names)
{
	const struct pd_timeline_track *a = first, *b = second;

	if (a->thread != b->thread || !a->event || !b->event)
		return a->thread != b->thread ? PD_ORDER(a->thread, b->thread)
					      : PD_ORDER(a->event, b->event);
	return pd_event_compare(pd_name_field(names, a->event), pd_name_field(names, b->event));
}

static bool finish(struct pd_sink *sink)
{
	struct firefox_writer *writer = (struct firefox_writer *)sink;
	struct pd_timeline *timeline = &writer->timeline;
	struct pd_diag *diag = writer->output->diag;

	if (timeline->tracks.count)
		qsort_r(timeline->tracks.items, timeline->tracks.count,
			sizeof(*timeline->tracks.items), compare_tracks, timeline->stacks.names);
	else
		pd_say(diag, PD_WARNING, "there are no samples, so the time line has no tracks");
	if (timeline->timeless)
		pd_say(diag, PD_WARNING,
		       "%" PRIu64 " samples have no time: they are counted at the start of the "
		       "time line, and have no markers",
		       timeline->timeless);
	measure(writer);
	put_meta(writer);
	put_shared(writer);
	COLUMN(writer, "threads", timeline->tracks.count,
	       put_track(writer, &timeline->tracks.items[i]));
	pd_put_string(writer->out, "}\n");
	return !diag->failed;
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	pd_timeline_add(&((struct firefox_writer *)sink)->timeline, record);
	return true;
}

static void release(struct pd_sink *sink)
{
	struct firefox_writer *writer = (struct firefox_writer *)sink;

	pd_timeline_release(&writer->timeline);
	pd_map_release(&writer->uses_of_pid);
	pd_map_release(&writer->uses_of_tid);
	free(writer->processes.items);
	free(writer->points.items);
	free(writer->markers.items);
}

struct pd_sink *pd_firefox_writer_new(const struct pd_writing *writing)
{
	struct firefox_writer *writer = PD_NEW(firefox_writer);

	writer->sink =
		(struct pd_sink){ .needs = PD_NEED_NAMES | PD_NEED_EXTRAS | PD_NEED_ANY_WAITS,
				  .put = put,
				  .finish = finish,
				  .release = release };
	writer->output = writing->output;
	writer->out = &writing->output->buf;
	writer->timeline.stacks.names = writing->names;
	return &writer->sink;
}
