#include "format/repack/builder.h"

#include "base/file.h"
#include "base/map.h"
#include "format/lines/reader.h"
#include "format/lines/writer.h"
#include "format/perfdata/sideband.h"
#include "model/event.h"
#include "model/machine/machine.h"
#include "model/path.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	ALWAYS_SAMPLED =
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD,
};

struct declared_event {
	pd_name name;
	uint64_t id;
	struct perf_event_attr attr;
};

/* What a perf.data has to declare ahead of its records, gathered from all of them. */
struct declarations {
	PD_VEC(struct declared_event) events;
	struct pd_map ids;                     /* by name; an event's place plus one */
	uint64_t sample_type;                  /* the optional fields that any record has */
	PD_VEC(struct pd_build_id) listed_ids; /* by path; PD_BUILD_ID_GONE if it has several */
	uint64_t last_time;
	bool is_out_of_order, has_maps;
	uint64_t with_extras, with_copied_stacks, with_bare_stacks, with_paths, totals;
};

struct pd_builder {
	struct pd_data_file *data;
	struct declarations declarations;
	struct pd_buf lines;
	int scratch;

	struct pd_machine *machine;     /* as perf will see it */
	PD_VEC(struct pd_inode) inodes; /* by path */
	struct pd_record exec;          /* waits for the name that comes with it */
};

static struct declared_event *event_named(struct declarations *declarations,
					  const struct pd_names *names, pd_name name)
{
	uint64_t id = pd_map_get(&declarations->ids, name);

	if (!id) {
		bool is_clock = pd_text_starts(pd_name_text(names, name), PD_TEXT("cpu-clock"));
		struct declared_event event = { name, id = declarations->events.count + 1, { 0 } };

		event.attr.type = is_clock ? PERF_TYPE_SOFTWARE : PERF_TYPE_RAW;
		event.attr.config = is_clock ? PERF_COUNT_SW_CPU_CLOCK : id;
		event.attr.sample_period = event.attr.sample_id_all = 1;
		PD_PUSH(declarations->events, event);
		pd_map_set(&declarations->ids, name, id);
	}
	return &declarations->events.items[id - 1];
}

static bool find_detail(struct pd_text details, const char *name, uint64_t *number)
{
	return pd_parse_decimal(pd_event_detail(details, name), number);
}

static void note_details(struct perf_event_attr *attr, struct pd_text details)
{
	uint64_t type, number;

	/* Lines hold no tracepoint's format, and perf refuses a file that lacks one. */
	if (find_detail(details, "type", &type) && find_detail(details, "config", &number)) {
		attr->type = type == PERF_TYPE_TRACEPOINT ? PERF_TYPE_RAW : type;
		attr->config = number;
	}
	attr->freq = find_detail(details, "freq", &number);
	if (attr->freq || find_detail(details, "period", &number))
		attr->sample_period = number;
}

static void note_sample(struct declarations *declarations, struct perf_event_attr *attr,
			const struct pd_sample *sample)
{
	if (pd_stack_has_addresses(&sample->stack))
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	declarations->with_extras += sample->extras.length != 0;
	declarations->with_copied_stacks += sample->stack.user.abi != 0;
	declarations->with_bare_stacks +=
		sample->stack.depth && !pd_stack_has_addresses(&sample->stack);
	declarations->with_paths += sample->path && sample->path != PD_UNKNOWN;
	declarations->totals += sample->count != 1;
}

static void note_build_id(struct pd_build_id *listed, const struct pd_build_id *id)
{
	*listed = !listed->length || pd_build_id_equal(listed, id) ? *id : PD_BUILD_ID_GONE;
}

static void note_record(struct declarations *declarations, const struct pd_names *names,
			const struct pd_record *record)
{
	if (record->kind == PD_SAMPLE)
		note_sample(declarations,
			    &event_named(declarations, names, record->sample.event)->attr,
			    &record->sample);
	else if (record->kind == PD_EVENT)
		note_details(&event_named(declarations, names, record->event.name)->attr,
			     record->event.details);
	else if (record->kind == PD_LOST)
		event_named(declarations, names, record->absent.event);
	else if (record->kind == PD_BUILD_ID)
		note_build_id(PD_SLOT(declarations->listed_ids, record->file.path),
			      &record->file.build_id);
	declarations->has_maps |= record->kind == PD_MMAP;
	if (record->cpu != PD_NO_ID)
		declarations->sample_type |= PERF_SAMPLE_CPU;
	if (record->time && record->time != PD_NO_TIME) {
		declarations->is_out_of_order |= record->time < declarations->last_time;
		declarations->last_time = record->time;
	}
	if (record->time != PD_NO_TIME)
		declarations->sample_type |= PERF_SAMPLE_TIME;
}

static void warn_of(struct pd_diag *diag, uint64_t lines, const char *what)
{
	if (lines)
		pd_say(diag, PD_WARNING, "-b: on %" PRIu64 " line%s, %s", lines,
		       lines == 1 ? "" : "s", what);
}

/* Adds the events to the file, and warns of what perf.data will not hold. */
static void declare(struct declarations *declarations, struct pd_data_file *data)
{
	declarations->sample_type |= ALWAYS_SAMPLED;
	if (!declarations->events.count)
		event_named(declarations, data->names, PD_UNKNOWN);
	PD_EACH (event, declarations->events) {
		event->attr.sample_type |= declarations->sample_type;
		pd_data_file_add_event(data, event->attr, &event->id, 1, event->name);
	}
	/* Without markers, perf sorts the whole file. */
	data->marks_rounds = !declarations->is_out_of_order;
	warn_of(data->diag, declarations->with_extras,
		"the name=value fields are left out; to keep them, start from the recording");
	warn_of(data->diag, declarations->with_copied_stacks,
		"the registers and copied stack are left out; pd-resolve -b unwinds them first");
	warn_of(data->diag, declarations->with_bare_stacks,
		"the stack is kept for pd, but perf sees none without addresses in field 15");
	warn_of(data->diag, declarations->has_maps ? 0 : declarations->with_paths,
		"the names are kept for pd, but perf finds none without mmap lines");
	warn_of(data->diag, declarations->totals,
		"count= is kept for pd, but perf sees one sample");
}

struct pd_builder *pd_builder_new(struct pd_data_file *data)
{
	struct pd_builder *builder = PD_NEW(pd_builder);

	builder->data = data;
	builder->scratch = -1;
	builder->machine = pd_machine_new(data->names);
	return builder;
}

void pd_builder_free(struct pd_builder *builder)
{
	free(builder->declarations.events.items);
	pd_map_release(&builder->declarations.ids);
	free(builder->declarations.listed_ids.items);
	pd_buf_release(&builder->lines);
	pd_close_at(&builder->scratch);
	pd_machine_free(builder->machine);
	free(builder->inodes.items);
	free(builder);
}

static bool spool(struct pd_builder *builder)
{
	struct pd_text lines = pd_buf_text(&builder->lines);

	builder->lines.length = 0;
	if (builder->scratch < 0)
		builder->scratch = pd_open_scratch();
	return (builder->scratch >= 0 &&
		pd_write_all(builder->scratch, lines.bytes, lines.length)) ||
	       pd_fail_errno(builder->data->diag, "cannot keep a working copy in $TMPDIR");
}

bool pd_builder_put(struct pd_builder *builder, const struct pd_record *record)
{
	if (record->kind == PD_END)
		return true;
	note_record(&builder->declarations, builder->data->names, record);
	pd_put_line(&builder->lines, builder->data->names, record);
	return builder->lines.length < PD_OUTPUT_BLOCK || spool(builder);
}

static struct pd_stamp stamp_of(const struct pd_builder *builder, const struct pd_record *record)
{
	return (struct pd_stamp){ .sample_type = builder->declarations.sample_type,
				  .pid = record->pid,
				  .tid = record->tid,
				  .cpu = record->cpu == PD_NO_ID ? -1 : record->cpu,
				  .time = record->time,
				  .id = 1 };
}

static void put_comm(struct pd_builder *builder, const struct pd_record *task, pd_name name,
		     uint16_t misc)
{
	struct pd_stamp stamp = stamp_of(builder, task);
	struct pd_record comm = *task;

	comm.kind = PD_COMM;
	comm.comm = name;
	pd_machine_feed(builder->machine, &comm);
	pd_put_comm(builder->data->out, &stamp, misc, pd_name_text(builder->data->names, name));
}

static pd_name comm_of(struct pd_builder *builder, const struct pd_record *task)
{
	return pd_machine_thread(builder->machine, task->pid, task->tid)->comm;
}

static void put_sample(struct pd_builder *builder, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	const struct declared_event *event =
		event_named(&builder->declarations, builder->data->names, sample->event);
	struct pd_stamp stamp = stamp_of(builder, record);
	struct pd_data_file *data = builder->data;
	struct pd_buf *out = data->out;

	if (sample->comm && sample->comm != comm_of(builder, record))
		put_comm(builder, record, sample->comm, 0);
	pd_carried_put(&data->carried, out, data->names, record);
	size_t start = pd_begin_record(out, PERF_RECORD_SAMPLE, sample->mode);

	pd_put_u64(out, event->id);
	pd_put_u64(out, sample->ip);
	/* Task, time and cpu are laid out as in a trailer. */
	stamp.sample_type &= ~(uint64_t)PERF_SAMPLE_IDENTIFIER;
	pd_put_trailer(out, &stamp);
	pd_put_u64(out, sample->period);
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		pd_put_chain(out, sample, PD_MAX_RECORD_SIZE - (out->length - start));
	pd_end_record(out, start);
}

static void put_kernel_symbol(struct pd_buf *out, const struct pd_stamp *stamp,
			      const struct pd_mmap *mmap, struct pd_text name)
{
	size_t start = pd_begin_record(out, PERF_RECORD_KSYMBOL, 0);
	uint16_t kind_and_flags[] = { PERF_RECORD_KSYMBOL_TYPE_OOL, 0 };

	if (mmap->path == PD_UNKNOWN)
		kind_and_flags[1] = PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	pd_put_u64(out, mmap->start);
	pd_put_u32(out, mmap->length);
	pd_put(out, kind_and_flags, sizeof(kind_and_flags));
	pd_put_record_string(out, name);
	pd_put_trailer(out, stamp);
	pd_end_record(out, start);
}

/* An id that was taken by path is less sure than one in the mapping, and has to stay so. */
static bool is_listed(struct pd_builder *builder, const struct pd_mmap *mmap)
{
	const struct pd_build_id *only = PD_SLOT(builder->declarations.listed_ids, mmap->path);

	return !pd_build_id_is_gone(only) && pd_build_id_equal(only, &mmap->build_id);
}

static void put_mapping(struct pd_builder *builder, const struct pd_record *record)
{
	const struct pd_mmap *mmap = &record->mmap;
	const struct pd_inode *inode = PD_SLOT(builder->inodes, mmap->path);
	struct pd_text path = pd_name_text(builder->data->names, mmap->path);
	struct pd_stamp stamp = stamp_of(builder, record);
	/* Executable memory with no file has another path by now. */
	bool is_data = pd_path_is_anonymous(path);
	struct pd_mmap_fields fields = {
		.misc = mmap->mode | (is_data ? PERF_RECORD_MISC_MMAP_DATA : 0),
		.start = mmap->start,
		.length = mmap->length,
		.offset = mmap->offset,
		.path = path,
		.inode = *inode,
		.protection = PROT_READ | (is_data ? 0 : PROT_EXEC),
	};

	if (!inode->number || !is_listed(builder, mmap))
		fields.build_id = mmap->build_id;
	if (mmap->mode == PD_MODE_KERNEL &&
	    (mmap->path == PD_UNKNOWN || !pd_path_is_kernel_code(path)))
		put_kernel_symbol(builder->data->out, &stamp, mmap, path);
	else
		pd_put_mmap2(builder->data->out, &stamp, &fields);
}

/* perf.data says "exec" on a name. Returns whether the record was that name. */
static bool put_exec(struct pd_builder *builder, const struct pd_record *next)
{
	struct pd_record *exec = &builder->exec;
	bool is_its_name = next->kind == PD_COMM && next->tid == exec->tid;

	put_comm(builder, exec, is_its_name ? next->comm : comm_of(builder, exec),
		 PERF_RECORD_MISC_COMM_EXEC);
	exec->kind = PD_OPAQUE;
	return is_its_name;
}

static void put_record(struct pd_builder *builder, struct pd_record *record)
{
	struct pd_stamp stamp = stamp_of(builder, record);
	struct pd_buf *out = builder->data->out;

	switch (record->kind) {
	case PD_SAMPLE:
		put_sample(builder, record);
		break;
	case PD_INFO:
	case PD_BUILD_ID:
	case PD_DROPPED:
		pd_data_file_put_header(builder->data, record);
		break;
	case PD_INODE:
		*PD_SLOT(builder->inodes, record->file.path) = record->file.inode;
		break;
	case PD_COMM:
		put_comm(builder, record, record->comm, 0);
		break;
	case PD_EXEC:
		builder->exec = *record;
		break;
	case PD_MMAP:
		put_mapping(builder, record);
		break;
	case PD_FORK:
	case PD_EXIT:
		pd_machine_feed(builder->machine, record);
		pd_put_task(out, &stamp,
			    record->kind == PD_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0,
			    record->parent.pid, record->parent.tid);
		break;
	case PD_LOST:
		stamp.id = event_named(&builder->declarations, builder->data->names,
				       record->absent.event)
				   ->id;
		pd_put_lost(out, &stamp, record->absent.samples);
		break;
	default:
		break;
	}
}

bool pd_builder_finish(struct pd_builder *builder)
{
	struct pd_data_file *data = builder->data;
	PD_AUTO(pd_source) source = NULL;
	struct pd_record end = pd_record_of(PD_END), *record;

	declare(&builder->declarations, data);
	if (!pd_data_file_start(data))
		return false;
	if (builder->scratch < 0 && !builder->lines.length)
		return true;
	pd_put_line(&builder->lines, data->names, &end);
	if (!spool(builder) || lseek(builder->scratch, 0, SEEK_SET) ||
	    !pd_source_borrow(&source, builder->scratch, "the working copy", data->diag))
		return false;
	PD_AUTO(pd_stage) reader = pd_lines_reader_new(&(struct pd_reading){
		.source = source, .needs = PD_NEED_FRAMES, .names = data->names });

	while ((record = reader->next(reader))) {
		if (builder->exec.kind != PD_EXEC || !put_exec(builder, record))
			put_record(builder, record);
		if (!pd_data_file_drain(data))
			return false;
	}
	return !data->diag->failed;
}
