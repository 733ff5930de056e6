#include "format/repack/builder.h"

#include "format/lines/spool.h"
#include "format/perfdata/sideband.h"
#include "format/repack/declarations.h"
#include "format/repack/joiner.h"
#include "model/machine/machine.h"
#include "model/path.h"

#include <inttypes.h>
#include <sys/mman.h>

enum {
	ROOM_FOR_REGISTERS = (1 + 64 + 2) * PD_WORD /* with their ABI and a stack's two sizes */
};

struct pd_builder {
	struct pd_data_file *data;
	struct pd_declarations declarations;
	struct pd_spool *spool;
	struct pd_joiner joiner;

	uint32_t input;             /* from 1 */
	struct pd_machine *machine; /* as perf will see it */
	struct pd_record exec;      /* waits for the name that comes with it */
	uint64_t cut_stacks, bare_copies;
};

struct pd_builder *pd_builder_new(struct pd_data_file *data)
{
	struct pd_builder *builder = PD_NEW(pd_builder);

	builder->data = data;
	builder->spool = pd_spool_new(data->names, data->diag);
	return builder;
}

void pd_builder_free(struct pd_builder *builder)
{
	pd_declarations_release(&builder->declarations);
	pd_spool_free(builder->spool);
	pd_joiner_release(&builder->joiner);
	pd_machine_cleanup(&builder->machine);
	free(builder);
}

bool pd_builder_put(struct pd_builder *builder, const struct pd_record *record)
{
	pd_declarations_note(&builder->declarations, builder->data->names, record);
	pd_joiner_note(&builder->joiner, builder->data->names, record);
	return pd_spool_put(builder->spool, record);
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
		     struct pd_launch launch, uint16_t misc)
{
	struct pd_stamp stamp = stamp_of(builder, task);
	struct pd_record comm = *task;

	comm.kind = PD_COMM;
	comm.comm = name;
	comm.launch = launch;
	pd_machine_feed(builder->machine, &comm);
	pd_put_launch(builder->data->out, &stamp, misc, pd_name_text(builder->data->names, name),
		      launch.ppid,
		      launch.argv ? pd_name_text(builder->data->names, launch.argv).bytes : NULL);
}

static pd_name comm_of(struct pd_builder *builder, const struct pd_record *task)
{
	return pd_machine_thread(builder->machine, task->pid, task->tid)->comm;
}

/* Returns whether all of the copied stack fits in a record that began at `start`. */
static bool put_user_state(struct pd_buf *out, size_t start, uint64_t sample_type,
			   const struct pd_user_state *user)
{
	pd_put_u64(out, user->abi);
	if (user->abi)
		pd_put_text(out, user->registers);
	if (!(sample_type & PERF_SAMPLE_STACK_USER))
		return true;
	size_t room = (PD_MAX_RECORD_SIZE & -PD_WORD) - (out->length - start) - 2 * PD_WORD;
	struct pd_text stack = { user->stack.bytes,
				 user->abi ? PD_MIN(user->stack.length, room) : 0 };

	pd_put_u64(out, stack.length + -stack.length % PD_WORD);
	if (stack.length) {
		pd_put_text(out, stack);
		pd_put_repeated(out, 0, -stack.length % PD_WORD);
		pd_put_u64(out, stack.length);
	}
	return user->stack.length <= room;
}

static void put_sample(struct pd_builder *builder, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	const struct pd_declared_event *event =
		pd_event_to_hold(&builder->declarations, builder->data->names, sample);
	struct pd_stamp stamp = stamp_of(builder, record);
	struct pd_data_file *data = builder->data;
	struct pd_buf *out = data->out;
	bool has_registers = event->attr.sample_type & PERF_SAMPLE_REGS_USER;

	if (sample->comm && sample->comm != comm_of(builder, record))
		put_comm(builder, record, sample->comm, (struct pd_launch){ 0 }, 0);
	pd_carried_put(&data->carried, out, data->names, record);
	pd_data_file_put_fields(data, &event->attr, record, sample->extras, 0);
	size_t start = pd_begin_record(out, PERF_RECORD_SAMPLE, sample->mode);

	pd_put_u64(out, event->id);
	pd_put_u64(out, sample->ip);
	/* Task, time and cpu are laid out as in a trailer. */
	stamp.sample_type &= ~(uint64_t)PERF_SAMPLE_IDENTIFIER;
	pd_put_trailer(out, &stamp);
	pd_put_u64(out, sample->period);
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		size_t chain = out->length;

		pd_put_chain(out, sample,
			     PD_MAX_RECORD_SIZE - (chain - start) -
				     (has_registers ? ROOM_FOR_REGISTERS : 0));
		pd_joiner_disguise_chain(&builder->joiner, out->bytes + chain);
	}
	builder->bare_copies += !sample->stack.user.abi && sample->stack.user.stack.length;
	if (has_registers)
		builder->cut_stacks +=
			!put_user_state(out, start, event->attr.sample_type, &sample->stack.user);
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
	struct pd_build_id only = pd_listed_id(&builder->declarations, builder->input, mmap->path);

	return !pd_build_id_is_gone(&only) && pd_build_id_equal(&only, &mmap->build_id);
}

static void put_mapping(struct pd_builder *builder, const struct pd_record *record)
{
	const struct pd_mmap *mmap = &record->mmap;
	struct pd_inode inode = pd_files_inode_of(pd_machine_files(builder->machine), mmap->path);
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
		.inode = inode,
		.protection = PROT_READ | (is_data ? 0 : PROT_EXEC),
	};

	if (!inode.number || !is_listed(builder, mmap))
		fields.build_id = mmap->build_id;
	if (mmap->mode == PD_MODE_KERNEL &&
	    (mmap->path == PD_UNKNOWN || !pd_path_is_kernel_code(path)))
		put_kernel_symbol(builder->data->out, &stamp, mmap, path);
	else
		pd_put_mmap2(builder->data->out, &stamp, &fields);
}

/* pd is to see it as it is, and perf perhaps under another path or not at all. */
static void put_joined_mapping(struct pd_builder *builder, const struct pd_record *record)
{
	struct pd_buf *out = builder->data->out;
	struct pd_record shown = *record;

	if (!shown.mmap.build_id.length)
		shown.mmap.build_id =
			pd_listed_id(&builder->declarations, builder->input, shown.mmap.path);
	shown.mmap.path = pd_joiner_path_for(&builder->joiner, builder->data, &record->mmap,
					     &shown.mmap.build_id);
	if (shown.mmap.path != record->mmap.path) {
		size_t start = pd_begin_update(out, PD_UPDATE_MAPPING, 0);

		pd_put_u64(out, shown.mmap.path != PD_NONE);
		put_mapping(builder, record);
		pd_end_record(out, start);
		record = &shown;
	}
	if (shown.mmap.path)
		put_mapping(builder, record);
}

/* perf.data says "exec" on a name. Returns whether the record was that name. */
static bool put_exec(struct pd_builder *builder, const struct pd_record *next)
{
	struct pd_record *exec = &builder->exec;
	bool is_its_name = next->kind == PD_COMM && next->tid == exec->tid;

	put_comm(builder, exec, is_its_name ? next->comm : comm_of(builder, exec),
		 is_its_name ? next->launch : (struct pd_launch){ 0 }, PERF_RECORD_MISC_COMM_EXEC);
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
		pd_machine_feed(builder->machine, record);
		break;
	case PD_COMM:
		put_comm(builder, record, record->comm, record->launch, 0);
		break;
	case PD_EXEC:
		builder->exec = *record;
		break;
	case PD_EVENT:
		if (pd_joiner_has_parts(&builder->joiner))
			pd_data_file_put_details(
				builder->data,
				pd_event_named(&builder->declarations, builder->data->names,
					       record->event.name)
					->id,
				pd_intern(builder->data->names, record->event.details));
		break;
	case PD_MMAP:
		if (pd_joiner_has_parts(&builder->joiner))
			put_joined_mapping(builder, record);
		else
			put_mapping(builder, record);
		pd_machine_feed(builder->machine, record); /* which frees unused names */
		break;
	case PD_FORK:
	case PD_EXIT:
		pd_machine_feed(builder->machine, record);
		pd_put_task(out, &stamp,
			    record->kind == PD_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0,
			    record->parent.pid, record->parent.tid);
		break;
	case PD_SWITCH:
		pd_put_switch(out, &stamp, record->switched_to);
		break;
	case PD_LOST:
		stamp.id = pd_event_named(&builder->declarations, builder->data->names,
					  record->absent.event)
				   ->id;
		pd_put_lost(out, &stamp, record->absent.samples);
		break;
	default:
		break;
	}
}

static void end_input(struct pd_builder *builder)
{
	struct pd_record end = pd_record_of(PD_END);

	if (builder->exec.kind == PD_EXEC)
		put_exec(builder, &end);
	pd_machine_cleanup(&builder->machine);
	builder->machine = NULL;
}

static void take(struct pd_builder *builder, struct pd_record *record)
{
	if (record->kind == PD_START) {
		end_input(builder);
		builder->machine = pd_machine_new(builder->data->names);
		builder->input++;
	}
	if (pd_joiner_has_parts(&builder->joiner) &&
	    pd_joiner_take(&builder->joiner, builder->data, record))
		return;
	if (builder->exec.kind != PD_EXEC || !put_exec(builder, record))
		put_record(builder, record);
}

bool pd_builder_finish(struct pd_builder *builder)
{
	struct pd_data_file *data = builder->data;

	if (pd_joiner_has_parts(&builder->joiner))
		pd_joiner_declare(&builder->joiner, data);
	if (!pd_declare(&builder->declarations, data))
		return false;
	for (struct pd_record *record; (record = pd_spool_next(builder->spool));) {
		take(builder, record);
		if (!pd_data_file_drain(data))
			return false;
	}
	end_input(builder);
	if (builder->cut_stacks)
		pd_say(data->diag, PD_WARNING,
		       "-b: a record holds at most 64 KiB, so %" PRIu64 " copied stacks lose "
		       "their outermost frames; use pd-resolve -b to unwind them first",
		       builder->cut_stacks);
	if (builder->bare_copies)
		pd_say(data->diag, PD_WARNING,
		       "-b: perf.data holds a copied stack only with its registers, so %" PRIu64
		       " samples that have no regs lose their ustack",
		       builder->bare_copies);
	return !data->diag->failed;
}
