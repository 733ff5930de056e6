#include "store/buildids/hits.h"

#include "debuginfo/files/fit.h"
#include "debuginfo/variables.h"
#include "model/branch_fields.h"
#include "model/branches.h"
#include "model/machine/machine.h"
#include "model/memory_fields.h"
#include "model/path.h"
#include "store/jit.h"
#include "stream/pump.h"

struct candidate {
	struct pd_build_id id;
	pd_name listed_path;
	uint32_t previous; /* the path's candidate before this one, counted from 1; or 0 */
	bool is_hit;
	bool is_listed; /* for its path, and not just by one mapping */
};

/* What one input has said of a path that its samples may name. */
struct place {
	uint32_t last;     /* candidate, counted from 1; or 0 */
	bool is_settled;   /* one more hit would tell nothing new */
	bool is_hit_blind; /* by an address whose mapping is not known */
	bool is_hit_bare;  /* by one whose mapping has no id, so far */
	bool has_twins;
	uint32_t fingerprint; /* of the last mapping */
	bool holds_sample;    /* and not only callers */
	bool holds_unnamed_sample;
	/* Its id was listed after hits were forgotten, and it was not mapped. */
	bool may_be_forgotten;
};

struct candidate_key {
	uint8_t id[PD_BUILD_ID_MAX];
	pd_name path;
};

struct collector {
	struct pd_sink sink;
	struct pd_build_list *list;

	enum pd_hits hits;
	PD_VEC(struct place) places; /* by path */
	PD_VEC(pd_name) used_paths;
	PD_VEC(struct candidate) candidates;
	struct pd_keyset keys; /* in step with `candidates` */
	bool has_samples, has_forgotten_hits;
	uint32_t sweeps; /* of the names, as far as they have been heeded */
};

static void collector_release(struct collector *collector)
{
	free(collector->places.items);
	free(collector->used_paths.items);
	free(collector->candidates.items);
	pd_keyset_release(&collector->keys);
}

static struct place *use_place(struct collector *collector, pd_name path)
{
	struct place *place = PD_SLOT(collector->places, path);

	if (!place->last && !place->is_hit_blind && !place->is_hit_bare)
		PD_PUSH(collector->used_paths, path);
	return place;
}

static struct candidate *add_candidate(struct collector *collector, const struct pd_build_id *id,
				       pd_name path, pd_name listed_path)
{
	struct candidate_key key = { .path = path };
	struct pd_build_id makers;

	if (pd_is_jit_id(id)) {
		makers = pd_jit_id_of_process(id, pd_jit_id_pid(id));
		id = &makers;
	}
	memcpy(key.id, id->bytes, sizeof(key.id));
	uint32_t number = pd_keyset_add(&collector->keys, &key, sizeof(key));

	if (number == collector->candidates.count) {
		struct place *place =
			use_place(collector, pd_name_keep(collector->list->names, path));

		PD_PUSH(collector->candidates, (struct candidate){ .id = *id,
								   .listed_path = listed_path,
								   .previous = place->last });
		place->last = number + 1;
		place->is_settled = false;
		if (collector->hits == PD_HITS_IGNORED && !pd_build_id_is_gone(id))
			pd_build_list_add(collector->list, id, listed_path);
	}
	return &collector->candidates.items[number];
}

/* A kernel's mapping is named with a symbol after it: [kernel.kallsyms]_text. */
static pd_name without_anchor(struct pd_names *names, pd_name path)
{
	struct pd_text text = pd_name_text(names, path);

	if (pd_text_starts(text, pd_name_text(names, PD_KERNEL)))
		return PD_KERNEL;
	if (pd_text_starts(text, PD_TEXT(PD_GUEST_KERNEL "]")))
		return pd_intern(names, PD_TEXT(PD_GUEST_KERNEL "]"));
	return path;
}

static void note_build(struct collector *collector, const struct pd_build_id *id, pd_name path,
		       enum pd_mode mode, bool is_listed)
{
	if (!id->length)
		return;
	path = without_anchor(collector->list->names, path);
	add_candidate(collector, id, path, path)->is_listed |= is_listed;
	collector->places.items[path].may_be_forgotten = is_listed && collector->has_forgotten_hits;
	if (mode != PD_MODE_USER && pd_path_is_kernel(pd_name_text(collector->list->names, path)))
		add_candidate(collector, id, PD_KERNEL, path)->is_listed |= is_listed;
}

/* NULL unless a file of that path is mapped there. */
static const struct pd_file *file_at(const struct pd_record *record, pd_name path,
				     enum pd_mode mode, uint64_t ip)
{
	struct pd_machine *machine = record->input->machine;
	const struct pd_process *process =
		pd_machine_thread(machine, record->pid, record->tid)->process;
	bool is_under_kernel = record->kind == PD_SAMPLE && mode == PD_MODE_USER &&
			       record->sample.mode == PD_MODE_KERNEL;
	const struct pd_mapping *mapping = pd_space_find(
		is_under_kernel ? pd_process_space_of_caller(process, record->time, ip)
				: pd_machine_space(machine, process, mode),
		ip);

	return mapping && mapping->file->path == path ? mapping->file : NULL;
}

static void note_mapping(struct collector *collector, const struct pd_record *record)
{
	const struct pd_mmap *mmap = &record->mmap;
	const struct pd_file *file = file_at(record, mmap->path, mmap->mode, mmap->start);

	note_build(collector, &mmap->build_id, mmap->path, mmap->mode, false);
	if (!file || !mmap->build_id.length || !pd_recorded_fingerprint(file))
		return;
	struct place *place = use_place(collector, mmap->path);

	place->has_twins |= pd_hashes_clash(place->fingerprint, pd_recorded_fingerprint(file));
	place->is_settled &= !place->has_twins;
	place->fingerprint = pd_recorded_fingerprint(file);
	if (collector->hits == PD_HITS_IGNORED)
		pd_build_list_add_twin(collector->list, &file->build_id, file->path,
				       place->fingerprint);
}

/* A forked child may have a map of its own for memory that it inherited. */
static bool note_jit_hit(struct collector *collector, const struct pd_record *record, pd_name path,
			 const struct pd_file *file)
{
	if (!pd_is_jit_id(&file->build_id))
		return false;
	add_candidate(collector, &file->build_id, path, path)->is_hit = true;
	if (pd_jit_id_pid(&file->build_id) != record->pid) {
		struct pd_build_id own = pd_jit_id_of_process(&file->build_id, record->pid);

		pd_build_list_add(collector->list, &own,
				  pd_jit_path(collector->list->names, record->pid));
	}
	return true;
}

static void note_new_hit(struct collector *collector, const struct pd_record *record, pd_name path,
			 enum pd_mode mode, uint64_t ip)
{
	struct place *place = use_place(collector, path);
	/* A return address may lie just past the end of its mapping. */
	const struct pd_file *file =
		file_at(record, path, mode, ip) ?: file_at(record, path, mode, ip - 1);

	if (!file) {
		place->is_hit_blind = place->is_settled = true;
	} else if (!file->build_id.length) {
		place->is_hit_bare = true;
		place->is_settled = !place->last;
	} else if (!note_jit_hit(collector, record, path, file)) {
		struct candidate *hit = add_candidate(collector, &file->build_id, path, path);

		if (pd_recorded_fingerprint(file))
			pd_build_list_add_twin(collector->list, &hit->id, hit->listed_path,
					       pd_recorded_fingerprint(file));
		else
			hit->is_hit = true;
		place->is_settled =
			!place->has_twins && !collector->candidates.items[place->last - 1].previous;
	}
}

static inline void note_hit(struct collector *collector, const struct pd_record *record,
			    pd_name path, enum pd_mode mode, uint64_t ip)
{
	if (path >= collector->places.count || !collector->places.items[path].is_settled)
		note_new_hit(collector, record, path, mode, ip);
}

static void note_branch_end(struct collector *collector, const struct pd_record *record,
			    uint64_t address)
{
	struct pd_frame frame = pd_frame_at(record, address);

	note_hit(collector, record, frame.path, frame.mode, address);
}

static void note_branches(struct collector *collector, const struct pd_record *record)
{
	struct pd_text branches = pd_branches_of(&record->sample);

	for (struct pd_branch branch; branches.bytes && pd_take_branch(&branches, &branch);) {
		note_branch_end(collector, record, branch.from);
		note_branch_end(collector, record, branch.to);
	}
}

/* A mapped file with no build-id is usually no program, so it is not reported. */
static void note_data(struct collector *collector, const struct pd_record *record)
{
	struct pd_machine *machine = record->input->machine;
	uint64_t address;

	if (!pd_data_address_of(record, &address))
		return;
	enum pd_mode mode = pd_frame_at(record, address).mode;
	const struct pd_process *process =
		pd_machine_thread(machine, record->pid, record->tid)->process;
	const struct pd_mapping *mapping =
		pd_file_mapping_for_data(pd_machine_space(machine, process, mode), address);

	if (mapping && mapping->file->build_id.length)
		note_hit(collector, record, mapping->file->path, mode, mapping->start);
}

static void note_sample(struct collector *collector, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;

	collector->has_samples = true;
	if (collector->hits == PD_HITS_IGNORED)
		return;
	note_hit(collector, record, sample->path, sample->mode, sample->ip);
	collector->places.items[sample->path].holds_sample = true;
	collector->places.items[sample->path].holds_unnamed_sample |= !sample->symbol;
	if (collector->hits == PD_HITS_OF_IP)
		return;
	if (sample->extras.length) {
		note_branches(collector, record);
		note_data(collector, record);
	}
	if (!pd_stack_has_addresses(&sample->stack))
		return;
	collector->list->has_copied_stacks |= sample->stack.state == PD_STACK_UNWOUND;
	for (size_t i = 0; i < sample->stack.depth; i++)
		note_hit(collector, record, sample->stack.frames[i].path,
			 sample->stack.frames[i].mode, sample->stack.frames[i].ip);
}

static bool could_have_id(struct pd_text path)
{
	if (pd_text_starts(path, PD_TEXT("/")))
		return !pd_text_starts(path, PD_TEXT("//"));
	return pd_path_is_kernel(path);
}

/* How a file that could have had an id was touched. JIT code is only noted. */
static enum pd_touch touch_without_id(struct pd_build_list *list, pd_name path,
				      const struct place *place)
{
	struct pd_text text = pd_name_text(list->names, path);

	if (pd_path_is_jit(text, &(int32_t){ 0 }))
		list->has_unnamed_jit |= place->holds_unnamed_sample;
	else if (could_have_id(text))
		return place->holds_sample ? PD_TOUCHED_BY_SAMPLE : PD_TOUCHED_BY_CALLER;
	return PD_UNTOUCHED;
}

/* The paths of ended processes are about to be freed, so hits without an id are only counted. */
static void forget_ended(struct collector *collector, const struct pd_files *files)
{
	struct pd_build_list *list = collector->list;
	size_t kept = 0;

	PD_EACH (path, collector->used_paths) {
		struct place *place = &collector->places.items[*path];

		if (!pd_name_is_passing(list->names, *path) || pd_map_get(&files->paths, *path)) {
			collector->used_paths.items[kept++] = *path;
			continue;
		}
		enum pd_touch touch = touch_without_id(list, *path, place);

		list->forgotten_without_id.count += touch != PD_UNTOUCHED;
		list->forgotten_without_id.touch = PD_MAX(list->forgotten_without_id.touch, touch);
		collector->has_forgotten_hits |= touch != PD_UNTOUCHED;
		*place = (struct place){ 0 };
	}
	collector->used_paths.count = kept;
}

/* A listed id may follow the samples that it is for. A blind hit may be of any build. */
static void finish_input(struct collector *collector)
{
	PD_EACH (path, collector->used_paths) {
		struct place *place = &collector->places.items[*path];
		bool has_listed = false;

		for (uint32_t number = place->last; number;) {
			const struct candidate *candidate =
				&collector->candidates.items[number - 1];

			has_listed |= candidate->is_listed;
			if (candidate->is_hit || place->is_hit_blind ||
			    ((place->is_hit_bare || place->may_be_forgotten) &&
			     candidate->is_listed))
				pd_build_list_add(collector->list, &candidate->id,
						  candidate->listed_path);
			number = candidate->previous;
		}
		if (!place->last || (place->is_hit_bare && !has_listed))
			pd_build_list_add_without_id(
				collector->list, *path,
				touch_without_id(collector->list, *path, place));
		*place = (struct place){ 0 };
	}
	collector->used_paths.count = collector->candidates.count = 0;
	pd_keyset_release(&collector->keys);
	collector->has_samples = collector->has_forgotten_hits = false;
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct collector *collector = (struct collector *)sink;

	if (record->kind == PD_MMAP &&
	    pd_names_were_swept(collector->list->names, &collector->sweeps))
		forget_ended(collector, pd_machine_files(record->input->machine));
	if (record->kind == PD_SAMPLE)
		note_sample(collector, record);
	else if (record->kind == PD_MMAP)
		note_mapping(collector, record);
	else if (record->kind == PD_BUILD_ID)
		note_build(collector, &record->file.build_id, record->file.path, record->file.mode,
			   true);
	else if (record->kind == PD_START && collector->has_samples)
		finish_input(collector); /* not sooner: sort puts #buildid before #pd */
	return true;
}

/* Reads a stream to its end. A touched file with no id goes into `without_id`. */
static bool collect_builds(struct pd_build_list *list, const struct pd_input_options *input,
			   enum pd_hits hits, struct pd_diag *diag)
{
	PD_LOCAL(collector) collector = {
		.sink = { .needs = hits == PD_HITS_OF_STACK
					   ? PD_NEED_UNWOUND_FRAMES | PD_NEED_EXTRAS
					   : 0,
			  .put = put,
			  .lets_names_pass = true },
		.list = list,
		.hits = hits,
	};

	if (!pd_pump(&(struct pd_stream_options){ .inputs = *input }, &collector.sink, list->names,
		     diag))
		return false;
	finish_input(&collector);
	return true;
}

static bool read_source(struct pd_build_list *list, const struct pd_input_options *input,
			enum pd_hits hits, enum pd_emptiness emptiness, struct pd_diag *diag)
{
	struct pd_source *source = input->source;

	if (pd_source_fill(source, 1))
		return pd_is_stream_and_no_list(source) ? collect_builds(list, input, hits, diag)
							: pd_build_list_read(list, source);
	if (emptiness == PD_EMPTY_IS_A_LIST && !source->is_cut)
		return !diag->failed;
	return pd_fail(diag, "%s: the input is empty%s", source->name,
		       emptiness == PD_EMPTY_NEEDS_ASKING
			       ? "; give --allow-empty to accept an empty list, such as one "
				 "from --missing"
			       : "");
}

static bool read_input(struct pd_build_list *list, struct pd_input_options input, enum pd_hits hits,
		       enum pd_emptiness emptiness, struct pd_diag *diag)
{
	PD_AUTO(pd_source) source = NULL;
	const char *path = input.paths[0];

	if (pd_input_is_directory(path))
		return collect_builds(list, &input, hits, diag);
	if (!pd_source_open(&source, path, diag))
		return false;
	input.source = source;
	return read_source(list, &input, hits, emptiness, diag);
}

bool pd_read_builds(struct pd_build_list *list, const struct pd_input_options *inputs,
		    enum pd_hits hits, enum pd_emptiness emptiness, struct pd_diag *diag)
{
	struct pd_input_options input = *inputs;

	input.path_count = 1;
	if (inputs->source)
		read_source(list, &input, hits, emptiness, diag);
	else
		for (; input.paths < inputs->paths + inputs->path_count && !diag->failed;
		     input.paths++)
			read_input(list, input, hits, emptiness, diag);
	pd_build_list_sort(list);
	return !diag->failed;
}

static void say_left_out(const char *what, enum pd_touch touch, enum pd_touch least_lost,
			 struct pd_diag *diag)
{
	pd_say(diag, least_lost && touch >= least_lost ? PD_LOSS : PD_WARNING,
	       "%s: left out, as the input has no build-id for it; record with pd-record, "
	       "without -N and as a user who can read it, or link it with --build-id "
	       "and give perf record --buildid-mmap",
	       what);
}

void pd_say_builds_without_id(const struct pd_build_list *list, enum pd_touch least_lost,
			      struct pd_diag *diag)
{
	int32_t pid;

	if (list->has_unnamed_jit)
		pd_say(diag, PD_WARNING,
		       "JIT code has no build-id, so no archive can hold its symbols; keep them "
		       "in the recording with pd-resolve -b");
	for (pd_name path = 0; path < list->without_id.count; path++) {
		enum pd_touch touch = list->without_id.items[path];

		if (touch && !pd_path_is_jit(pd_name_text(list->names, path), &pid))
			say_left_out(pd_name_text(list->names, path).bytes, touch, least_lost,
				     diag);
	}
	PD_AUTO_FREE char *others = pd_format("each of %zu more files of ended processes",
					      list->forgotten_without_id.count);

	if (list->forgotten_without_id.count)
		say_left_out(others, list->forgotten_without_id.touch, least_lost, diag);
}
