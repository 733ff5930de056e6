#include "stream/merge.h"

#include "model/info.h"
#include "model/machine/machine.h"
#include "stream/outbox.h"

struct lane {
	struct pd_input_options options;
	struct pd_stage *inputs;
	struct pd_input input;
	struct pd_record *head; /* its next record with a time */
	/* What was so when it started holds from its first time on, and waits for that. */
	struct pd_outbox untimed;
	PD_VEC(struct pd_inode) inodes; /* by path */
	bool has_started, is_whole;
};

struct merger {
	struct pd_stage stage;
	struct lane *lanes;
	size_t lane_count, unread;   /* the lanes from there on have not been opened */
	struct lane *reading;        /* which has to find its next head, or NULL */
	PD_VEC(struct lane *) queue; /* a heap of those with a head, earliest first */
	struct pd_machine *machine;
	struct pd_map first_lanes;      /* by pid: which told of it first */
	PD_VEC(struct pd_inode) inodes; /* by path, as given */
	struct pd_record made, *owed;
	const char *first_host_input;
	bool has_ended;
	struct pd_names *names;
	struct pd_diag *diag;
};

/* A sample with no time stays where it is in its lane. */
static uint64_t time_of(const struct lane *lane)
{
	return lane->head && lane->head->time != PD_NO_TIME ? lane->head->time : 0;
}

static bool is_earlier(const struct lane *a, const struct lane *b)
{
	uint64_t first = time_of(a), second = time_of(b);

	return first != second ? first < second : a < b;
}

static void enqueue(struct merger *merger, struct lane *lane)
{
	size_t at = merger->queue.count;

	PD_PUSH(merger->queue, lane);
	for (; at && is_earlier(lane, merger->queue.items[(at - 1) / 2]); at = (at - 1) / 2)
		merger->queue.items[at] = merger->queue.items[(at - 1) / 2];
	merger->queue.items[at] = lane;
}

static void dequeue(struct merger *merger)
{
	struct lane **lanes = merger->queue.items, *last = lanes[--merger->queue.count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < merger->queue.count; at = child) {
		child += child + 1 < merger->queue.count &&
			 is_earlier(lanes[child + 1], lanes[child]);
		if (is_earlier(last, lanes[child]))
			break;
		lanes[at] = lanes[child];
	}
	lanes[at] = last;
}

/* Each reader tells of an inode only when its own last one for the path was another. */
static struct pd_record *give(struct merger *merger, struct lane *lane, struct pd_record *record)
{
	record->input = &lane->input;
	record->bunch = NULL; /* the samples of other inputs come between */
	if (record->kind >= PD_COMM && !pd_map_get(&merger->first_lanes, (uint32_t)record->pid))
		pd_map_set(&merger->first_lanes, (uint32_t)record->pid, (uintptr_t)lane);
	if (record->kind == PD_INODE) {
		*PD_SLOT(lane->inodes, record->file.path) = record->file.inode;
		*PD_SLOT(merger->inodes, record->file.path) = record->file.inode;
	} else if (record->kind == PD_MMAP) {
		struct pd_inode own = *PD_SLOT(lane->inodes, record->mmap.path);
		struct pd_inode *given = PD_SLOT(merger->inodes, record->mmap.path);

		if (memcmp(given, &own, sizeof(own)) != 0) {
			merger->owed = record;
			record = &merger->made;
			*record = pd_record_of(PD_INODE);
			record->input = &lane->input;
			record->file.path = merger->owed->mmap.path;
			record->file.inode = *given = own;
		}
	}
	return record;
}

static struct pd_record *make_mark(struct merger *merger, enum pd_kind kind)
{
	merger->made = pd_record_of(kind);
	return give(merger, merger->lanes, &merger->made);
}

static struct pd_record *start_lane(struct merger *merger, struct lane *lane,
				    const struct pd_record *start)
{
	if (lane->has_started) {
		if (!start->start.was_moved)
			pd_fail(merger->diag,
				"%s: --merge takes one recording from each input, but this "
				"input has several",
				lane->input.name);
		return NULL;
	}
	lane->has_started = true;
	if (lane != merger->lanes)
		return NULL;
	*pd_machine_origin(merger->machine) = *pd_machine_origin(start->input->machine);
	return make_mark(merger, PD_START);
}

/* Two machines' processes could not be told apart, and would get each other's names. */
static void check_host(struct merger *merger, const struct lane *lane, struct pd_text hostname)
{
	pd_name first = pd_machine_origin(merger->machine)->hostname;

	if (!first)
		merger->first_host_input = lane->input.name;
	else if (first != pd_intern(merger->names, hostname))
		pd_fail(merger->diag,
			"%s: --merge is for recordings of one host, and %s is from another; "
			"leave it out to read the inputs one after another",
			lane->input.name, merger->first_host_input);
}

/* Reads one record of the lane that needs a head, and returns what is to be given at once. */
static struct pd_record *read_on(struct merger *merger, struct lane *lane)
{
	struct pd_record *record = lane->inputs->next(lane->inputs);

	if (record && record->kind != PD_SAMPLE) {
		lane->input = *record->input;
		lane->input.machine = merger->machine;
	}
	if (!record || record->kind == PD_SAMPLE ||
	    (record->time && record->time != PD_NO_TIME && record->kind >= PD_COMM)) {
		lane->head = record;
		merger->reading = NULL;
		enqueue(merger, lane);
		return NULL;
	}
	if (record->kind == PD_START)
		return start_lane(merger, lane, record);
	if (record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_HOSTNAME))
		check_host(merger, lane, record->info.value);
	lane->is_whole |= record->kind == PD_END;
	if (record->kind == PD_END || record->kind == PD_OPAQUE)
		return NULL;
	if (record->kind < PD_COMM && record->kind != PD_INODE && record->kind != PD_BUILD_ID)
		return give(merger, lane, record);
	pd_outbox_add(&lane->untimed, pd_record_to_edit(record))->binary = NULL;
	return NULL;
}

/*
 * A later lane's picture of a known process holds only from its start, while perf would apply a
 * time of 0 at once. False for what would start that process afresh.
 */
static bool place_in_time(struct merger *merger, const struct lane *lane, struct pd_record *record)
{
	const struct lane *first = pd_map_pointer(&merger->first_lanes, (uint32_t)record->pid);

	if (record->kind < PD_COMM || record->pid <= 0 || !first || first == lane || record->time)
		return true;
	record->time = time_of(lane);
	return record->kind != PD_EXEC && record->kind != PD_FORK;
}

/* Of the earliest lane. */
static struct pd_record *take_first(struct merger *merger)
{
	struct lane *lane = merger->queue.items[0];
	struct pd_record *record = pd_outbox_next(&lane->untimed);

	if (record)
		return place_in_time(merger, lane, record) ? give(merger, lane, record) : NULL;
	dequeue(merger);
	if (!lane->head)
		return NULL;
	merger->reading = lane;
	return give(merger, lane, lane->head);
}

static struct pd_record *take_end(struct merger *merger)
{
	merger->has_ended = true;
	for (size_t i = 0; i < merger->lane_count; i++)
		if (!merger->lanes[i].is_whole)
			return NULL;
	return make_mark(merger, PD_END);
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct merger *merger = (struct merger *)stage;
	struct pd_record *record = PD_MOVE(merger->owed);

	/* One lane's sweep would free the names that another uses. */
	merger->names->may_pass = false;
	while (!record && !merger->has_ended && !merger->diag->failed) {
		if (merger->reading)
			record = read_on(merger, merger->reading);
		else if (merger->unread < merger->lane_count)
			record =
				read_on(merger, merger->reading = &merger->lanes[merger->unread++]);
		else
			record = merger->queue.count ? take_first(merger) : take_end(merger);
	}
	if (record && record->kind != PD_SAMPLE)
		pd_machine_feed(merger->machine, record);
	return record;
}

static void release(struct pd_stage *stage)
{
	struct merger *merger = (struct merger *)stage;

	for (size_t i = 0; i < merger->lane_count; i++) {
		pd_stage_free(merger->lanes[i].inputs);
		free(merger->lanes[i].untimed.records.items);
		free(merger->lanes[i].inodes.items);
	}
	free(merger->lanes);
	free(merger->queue.items);
	free(merger->inodes.items);
	pd_map_release(&merger->first_lanes);
	pd_machine_free(merger->machine);
}

struct pd_stage *pd_merger_new(const struct pd_input_options *options, unsigned needs,
			       struct pd_names *names, struct pd_diag *diag)
{
	struct merger *merger = PD_NEW(merger);

	*merger = (struct merger){ .stage = { .next = next, .release = release },
				   .lanes = pd_alloc(options->path_count, sizeof(struct lane)),
				   .lane_count = options->path_count,
				   .machine = pd_machine_new(names),
				   .names = names,
				   .diag = diag };
	for (size_t i = 0; i < merger->lane_count; i++) {
		struct lane *lane = &merger->lanes[i];

		lane->options = *options;
		lane->options.paths += i;
		lane->options.path_count = 1;
		lane->options.source = i ? NULL : options->source;
		lane->inputs = pd_inputs_new(&lane->options, needs, names, diag);
	}
	return &merger->stage;
}
