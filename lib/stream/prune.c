#include "stream/prune.h"

#include "base/cursor.h"
#include "base/map.h"
#include "format/lines/spool.h"
#include "model/machine/machine.h"
#include "model/path.h"

/* One address space: of a process from its fork or exec to its next exec. Numbered from 1. */
struct life {
	uint32_t input;
	int32_t pid;
	uint32_t parent;       /* whose maps it started with, or 0 */
	uint32_t before_exec;  /* or 0 */
	uint32_t last_mapping; /* in `mappings`, from 1 */
	bool is_sampled, is_needed, needs_all_maps;
};

struct mapping {
	pd_name path;
	uint32_t earlier; /* of the same life */
};

enum fact {
	/* Of a life: */
	MAPS_PATH,
	NEEDS_PATH,
	/* Of an input: */
	KEEPS_PATH,
	KEEPS_PID,
	KEEPS_TID,
	KEEPS_COMM,
};

struct pruner {
	struct pd_sink sink;
	struct pd_sink *writer;
	struct pd_spool *spool;
	struct pd_names *names;
	struct pd_diag *diag;

	PD_VEC(struct life) lives;
	PD_VEC(struct mapping) mappings;
	struct pd_keyset facts;

	/* Both passes count these alike. */
	uint32_t input, life_count;
	struct pd_map life_by_pid;
	struct pd_map kernel_symbols; /* the starts of those that were passed on */
};

/* Returns whether it is new. */
static bool note(struct pruner *pruner, enum fact fact, uint32_t owner, uint32_t value)
{
	uint32_t key[] = { fact, owner, value };
	size_t known = pruner->facts.keys.count;

	return pd_keyset_add(&pruner->facts, key, sizeof(key)) == known;
}

static bool holds(const struct pruner *pruner, enum fact fact, uint32_t owner, uint32_t value)
{
	uint32_t key[] = { fact, owner, value };

	return pd_keyset_find(&pruner->facts, key, sizeof(key)) != PD_NO_KEY;
}

static struct life *life_at(struct pruner *pruner, uint32_t number)
{
	return PD_SLOT(pruner->lives, number);
}

static uint32_t begin_life(struct pruner *pruner, int32_t pid, uint32_t parent, uint32_t before)
{
	struct life *life = life_at(pruner, ++pruner->life_count);

	life->input = pruner->input;
	life->pid = pid;
	life->parent = parent;
	life->before_exec = before;
	pd_map_set(&pruner->life_by_pid, (uint32_t)pid, pruner->life_count);
	return pruner->life_count;
}

static uint32_t life_of(struct pruner *pruner, int32_t pid)
{
	return pd_map_get(&pruner->life_by_pid, (uint32_t)pid) ?: begin_life(pruner, pid, 0, 0);
}

/* Returns the life that the record is about, or 0. */
static uint32_t follow(struct pruner *pruner, const struct pd_record *record)
{
	if (record->kind == PD_START && !record->start.was_moved) {
		pruner->input++;
		pd_map_release(&pruner->life_by_pid);
	}
	if (record->kind == PD_OPAQUE || (record->kind != PD_SAMPLE && record->kind < PD_COMM))
		return 0;
	if (record->kind == PD_FORK && record->pid == record->tid)
		return begin_life(pruner, record->pid, life_of(pruner, record->parent.pid), 0);
	if (record->kind == PD_EXEC)
		return begin_life(pruner, record->pid, 0, life_of(pruner, record->pid));
	return life_of(pruner, record->pid);
}

static void need_life(struct pruner *pruner, uint32_t number)
{
	struct life *life = life_at(pruner, number);

	life->is_needed = true;
	note(pruner, KEEPS_PID, pruner->input, life->pid);
}

/* From the life that mapped it, and through every fork since. False if none did. */
static bool need_inherited(struct pruner *pruner, uint32_t number, pd_name path)
{
	uint32_t oldest = 0;

	for (uint32_t at = number; at; at = life_at(pruner, at)->parent) {
		bool is_known = at != number && holds(pruner, NEEDS_PATH, at, path) &&
				life_at(pruner, at)->is_needed;

		if (is_known || holds(pruner, MAPS_PATH, at, path))
			oldest = at;
		if (is_known)
			break;
	}
	for (uint32_t at = number; oldest && at >= oldest; at = life_at(pruner, at)->parent) {
		note(pruner, NEEDS_PATH, at, path);
		need_life(pruner, at);
	}
	return oldest;
}

static void need_path(struct pruner *pruner, uint32_t life, pd_name path, enum pd_mode mode)
{
	if (!path || (mode == PD_MODE_USER && !note(pruner, NEEDS_PATH, life, path)))
		return;
	note(pruner, KEEPS_PATH, pruner->input, path);
	if (mode == PD_MODE_KERNEL)
		note(pruner, KEEPS_PATH, pruner->input, PD_KERNEL);
	/* While execve runs, the callers are still the old program's. */
	if (mode == PD_MODE_USER && !need_inherited(pruner, life, path))
		need_inherited(pruner, life_at(pruner, life)->before_exec, path);
}

/* A copied stack may lead into any file. */
static void need_all_maps(struct pruner *pruner, uint32_t life)
{
	for (; life && !life_at(pruner, life)->needs_all_maps;
	     life = life_at(pruner, life)->parent) {
		life_at(pruner, life)->needs_all_maps = true;
		need_life(pruner, life);
	}
}

/* One of them is where the task was. During execve, that is in the old program. */
static void need_paths_in_registers(struct pruner *pruner, uint32_t life,
				    const struct pd_record *record)
{
	const struct pd_process *process =
		pd_machine_thread(record->input->machine, record->pid, record->tid)->process;
	struct pd_cursor registers = pd_cursor_over(record->sample.stack.user.registers, false);

	while (registers.left) {
		uint64_t address = pd_take_u64(&registers);
		const struct pd_mapping *mapping = pd_space_find(
			pd_process_space_of_caller(process, record->time, address), address);

		if (mapping && mapping->file)
			need_path(pruner, life, mapping->file->path, PD_MODE_USER);
	}
}

static void note_sample(struct pruner *pruner, uint32_t life, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	const struct pd_frame *frames = sample->stack.frames;

	life_at(pruner, life)->is_sampled = true;
	need_life(pruner, life);
	note(pruner, KEEPS_TID, pruner->input, record->tid);
	note(pruner, KEEPS_COMM, pruner->input, sample->comm);
	need_path(pruner, life, sample->path, sample->mode);
	for (size_t i = 0; i < sample->stack.depth; i++)
		if (!i || frames[i].path != frames[i - 1].path)
			need_path(pruner, life, frames[i].path, frames[i].mode);
	if (sample->stack.user.abi && sample->mode != PD_MODE_USER)
		need_paths_in_registers(pruner, life, record);
	if (sample->stack.user.stack.length)
		need_all_maps(pruner, life);
}

static void note_mapping(struct pruner *pruner, uint32_t number, pd_name path)
{
	struct life *life = life_at(pruner, number);

	if (!note(pruner, MAPS_PATH, number, path))
		return;
	PD_PUSH(pruner->mappings, (struct mapping){ path, life->last_mapping });
	life->last_mapping = pruner->mappings.count;
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pruner *pruner = (struct pruner *)sink;
	uint32_t life = follow(pruner, record);

	if (record->kind == PD_SAMPLE)
		note_sample(pruner, life, record);
	else if (record->kind == PD_MMAP && record->mmap.mode == PD_MODE_USER)
		note_mapping(pruner, life, record->mmap.path);
	return pd_spool_put(pruner->spool, record);
}

/* At the start of an input, whose lives follow those counted so far. */
static void keep_paths_of_whole_spaces(struct pruner *pruner)
{
	for (size_t number = pruner->life_count + 1;
	     number < pruner->lives.count && pruner->lives.items[number].input == pruner->input;
	     number++) {
		const struct life *life = &pruner->lives.items[number];

		for (uint32_t at = life->last_mapping; at && life->needs_all_maps;
		     at = pruner->mappings.items[at - 1].earlier)
			note(pruner, KEEPS_PATH, pruner->input,
			     pruner->mappings.items[at - 1].path);
	}
}

static bool keeps_path(const struct pruner *pruner, pd_name path)
{
	struct pd_text text = pd_name_text(pruner->names, path);

	if (pd_text_starts(text, PD_TEXT(PD_GUEST_KERNEL)))
		path = pd_intern(pruner->names, PD_TEXT(PD_GUEST_KERNEL "]"));
	return holds(pruner, KEEPS_PATH, pruner->input, path) ||
	       ((pd_path_is_kernel(text) || pd_text_is(text, PD_ENTRY_TRAMPOLINE)) &&
		holds(pruner, KEEPS_PATH, pruner->input, PD_KERNEL));
}

static bool keeps_mapping(struct pruner *pruner, uint32_t number, const struct pd_mmap *mmap)
{
	const struct life *life = life_at(pruner, number);

	if (mmap->mode == PD_MODE_USER)
		return life->needs_all_maps ||
		       (life->is_needed &&
			(holds(pruner, NEEDS_PATH, number, mmap->path) ||
			 mmap->path == PD_UNKNOWN ||
			 pd_path_is_jitdump(pd_name_text(pruner->names, mmap->path))));
	bool is_removal = mmap->path == PD_UNKNOWN;
	bool keeps = is_removal ? pd_map_get(&pruner->kernel_symbols, mmap->start)
				: keeps_path(pruner, mmap->path);

	if (keeps)
		pd_map_set(&pruner->kernel_symbols, mmap->start, !is_removal);
	return keeps;
}

static bool keeps(struct pruner *pruner, uint32_t life, const struct pd_record *record)
{
	bool has_thread = life && life_at(pruner, life)->is_sampled &&
			  holds(pruner, KEEPS_TID, pruner->input, record->tid);
	bool is_leader = record->pid == record->tid;

	switch (record->kind) {
	case PD_INFO:
		return !pd_text_is(record->info.key, "cmdline");
	case PD_BUILD_ID:
	case PD_INODE:
		return keeps_path(pruner, record->file.path);
	case PD_COMM:
		/* A child has its parent's name, unless it gives itself another. */
		return has_thread || (is_leader && life_at(pruner, life)->is_needed &&
				      (life_at(pruner, life)->is_sampled ||
				       holds(pruner, KEEPS_COMM, pruner->input, record->comm)));
	case PD_EXEC:
	case PD_FORK:
	case PD_EXIT:
		return holds(pruner, is_leader ? KEEPS_PID : KEEPS_TID, pruner->input, record->tid);
	case PD_MMAP:
		return keeps_mapping(pruner, life, &record->mmap);
	case PD_LOST:
		return true;
	default:
		return record->kind < PD_COMM || has_thread;
	}
}

/* A loss or a kernel's mapping is told under whichever task was running. */
static void hide_bystander(const struct pruner *pruner, struct pd_record *record)
{
	if ((record->kind != PD_LOST && record->kind != PD_MMAP) || record->pid <= 0 ||
	    holds(pruner, KEEPS_PID, pruner->input, record->pid))
		return;
	*record = pd_record_to_edit(record);
	record->pid = record->tid = 0;
}

static bool finish(struct pd_sink *sink)
{
	struct pruner *pruner = (struct pruner *)sink;
	struct pd_sink *writer = pruner->writer;

	pruner->input = pruner->life_count = 0;
	for (struct pd_record *read; (read = pd_spool_next(pruner->spool));) {
		uint32_t life = follow(pruner, read);
		struct pd_record record = *read;

		if (record.kind == PD_START)
			keep_paths_of_whole_spaces(pruner);
		if (!keeps(pruner, life, &record))
			continue;
		hide_bystander(pruner, &record);
		if (!writer->put(writer, &record))
			return false;
	}
	return !pruner->diag->failed && (!writer->finish || writer->finish(writer));
}

static void release(struct pd_sink *sink)
{
	struct pruner *pruner = (struct pruner *)sink;

	pd_sink_free(pruner->writer);
	pd_spool_free(pruner->spool);
	free(pruner->lives.items);
	free(pruner->mappings.items);
	pd_keyset_release(&pruner->facts);
	pd_map_release(&pruner->life_by_pid);
	pd_map_release(&pruner->kernel_symbols);
}

struct pd_sink *pd_pruner_new(struct pd_sink *writer, struct pd_names *names, struct pd_diag *diag)
{
	if (!writer)
		return NULL;
	struct pruner *pruner = PD_NEW(pruner);

	*pruner = (struct pruner){
		.sink = { .needs = PD_NEED_LINE | PD_NEED_FRAMES,
			  .put = put,
			  .finish = finish,
			  .release = release,
			  .is_stream = true },
		.writer = writer,
		.spool = pd_spool_new(names, diag),
		.names = names,
		.diag = diag,
	};
	return &pruner->sink;
}
