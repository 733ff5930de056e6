#include "debuginfo/symbols/jit_image.h"

#include "debuginfo/symbols/jit_advice.h"
#include "debuginfo/symbols/jit_files.h"
#include "model/path.h"

#include <inttypes.h>

enum {
	KEPT_EXITS = 8 /* a process is sampled for a moment after its exit record */
};

/* One program that one process ran. */
struct runtime {
	struct pd_jit_files files;
	struct runtime *parent; /* whose memory it inherited, once that has been hit */
	size_t holders;
	const char *advice; /* for when there are no files; NULL until needed */
	bool advice_knows_kept;
	bool was_doubted;
};

struct pd_jit {
	struct pd_symbols *symbols;
	const struct pd_origin *origin;
	struct pd_map runtimes; /* by pid */
	struct runtime *exited[KEPT_EXITS];
	size_t exit_count;
	struct pd_generated_rules rules;
};

struct pd_jit *pd_jit_new(struct pd_symbols *symbols, const struct pd_origin *origin)
{
	struct pd_jit *jit = PD_NEW(pd_jit);

	jit->symbols = symbols;
	jit->origin = origin;
	return jit;
}

static struct runtime *hold(struct runtime *runtime)
{
	runtime->holders++;
	return runtime;
}

static void let_go(struct runtime *runtime)
{
	if (!runtime || --runtime->holders)
		return;
	let_go(runtime->parent);
	pd_jit_files_release(&runtime->files);
	free(runtime);
}

void pd_jit_free(struct pd_jit *jit)
{
	for (size_t i = 0; i < jit->runtimes.capacity; i++)
		let_go((void *)(uintptr_t)jit->runtimes.slots[i].value);
	for (size_t i = 0; i < KEPT_EXITS; i++)
		let_go(jit->exited[i]);
	pd_map_release(&jit->runtimes);
	pd_generated_rules_release(&jit->rules);
	free(jit);
}

static struct runtime *runtime_with_pid(const struct pd_jit *jit, int32_t pid)
{
	return pd_map_pointer(&jit->runtimes, (uint32_t)pid);
}

static void set_runtime(struct pd_jit *jit, int32_t pid, struct runtime *runtime)
{
	let_go(runtime_with_pid(jit, pid));
	pd_map_set(&jit->runtimes, (uint32_t)pid, (uintptr_t)runtime);
}

/* Its names have been passed on by now, so all that is left is to say so. */
static void doubt_map(struct pd_jit *jit, struct runtime *runtime, const char *when)
{
	if (!runtime->was_doubted)
		pd_say(jit->symbols->diag, PD_LOSS,
		       "%s: it was written %s process %" PRId32 " ended, so its symbols may "
		       "belong to a later process; pd-record saves a copy for each process "
		       "unless it is given -N",
		       runtime->files.map.path, when, runtime->files.pid);
	runtime->was_doubted = true;
}

void pd_jit_note_exit(struct pd_jit *jit, int32_t pid, uint64_t time)
{
	struct runtime *runtime = runtime_with_pid(jit, pid);

	if (!runtime)
		return;
	if (pd_jit_map_is_later(&runtime->files, time))
		doubt_map(jit, runtime, "after");
	struct runtime **slot = &jit->exited[jit->exit_count++ % KEPT_EXITS], *oldest = *slot;

	*slot = hold(runtime);
	if (oldest && runtime_with_pid(jit, oldest->files.pid) == oldest)
		set_runtime(jit, oldest->files.pid, NULL);
	let_go(oldest);
}

static struct runtime *new_runtime(struct pd_jit *jit, int32_t pid, const struct pd_file *file)
{
	struct runtime *runtime = PD_NEW(runtime);

	runtime->files = (struct pd_jit_files){ .symbols = jit->symbols,
						.origin = jit->origin,
						.pid = pid,
						.seen = file->first_mapped };
	if (pd_is_jit_id(&file->build_id))
		runtime->files.id = pd_jit_id_of_process(&file->build_id, pid);
	runtime->files.was_succeeded = pd_build_id_is_gone(&file->build_id);
	return hold(runtime);
}

static bool has_other_id(const struct runtime *runtime, const struct pd_file *file)
{
	if (!pd_is_jit_id(&file->build_id))
		return false;
	struct pd_build_id id = pd_jit_id_of_process(&file->build_id, runtime->files.pid);

	return !pd_build_id_equal(&id, &runtime->files.id);
}

static struct runtime *runtime_of(struct pd_jit *jit, const struct pd_process *process,
				  const struct pd_file *file, uint64_t time)
{
	struct runtime *runtime = runtime_with_pid(jit, process->pid);
	uint64_t started = process->exec_time;

	if (started == PD_NO_TIME)
		started = 0;
	if (runtime && runtime->files.started == started && !has_other_id(runtime, file))
		return runtime;
	if (runtime && started > runtime->files.started &&
	    pd_jit_map_may_be_successors(&runtime->files, started))
		doubt_map(jit, runtime, "as or after");
	runtime = new_runtime(jit, process->pid, file);
	runtime->files.started = started;
	runtime->files.seen = runtime->files.seen ?: time;
	if (!file->first_mapped)
		runtime->files.is_older_than_recording = true;
	set_runtime(jit, process->pid, runtime);
	return runtime;
}

/* The process that mapped it. */
static int32_t maker_of(const struct pd_jit *jit, const struct pd_file *file)
{
	int32_t pid = file->first_pid;

	if (pd_is_jit_id(&file->build_id))
		return pd_jit_id_pid(&file->build_id);
	pd_path_is_jit(pd_name_text(jit->symbols->names, file->path), &pid);
	return pid;
}

static struct runtime *parent_of(struct pd_jit *jit, struct runtime *child, int32_t pid,
				 const struct pd_file *file)
{
	if (child->parent && child->parent->files.pid == pid)
		return child->parent;
	struct runtime *known = runtime_with_pid(jit, pid);
	bool is_it = known && known->files.started <= child->files.started &&
		     known->parent != child && !has_other_id(known, file);

	let_go(child->parent);
	child->parent = is_it ? hold(known) : new_runtime(jit, pid, file);
	if (!is_it && !file->first_mapped) {
		child->parent->files.seen = child->files.seen;
		child->parent->files.is_older_than_recording = true;
	}
	return child->parent;
}

static void doubt(struct pd_image *verdict, const char *advice)
{
	verdict->trust = PD_UNCHECKED;
	verdict->advice = advice;
}

static const struct pd_jit_function *find(const struct pd_jit_files *files,
					  const struct pd_jit_file *file, uint64_t address,
					  uint64_t time, struct pd_image *verdict)
{
	if (file == &files->dump && pd_jitdump_shares_clock(files) && time != PD_NO_TIME)
		return pd_jit_code_find(&file->code, address, time);

	const struct pd_jit_function *last = pd_jit_code_find(&file->code, address, UINT64_MAX);
	const struct pd_jit_function *first = last ? pd_jit_code_first(&file->code, address) : NULL;

	if (!first || first->text == last->text)
		return last;
	doubt(verdict,
	      file == &files->dump
		      ? "the runtime reused addresses, so some symbols may be wrong; record "
			"with -k mono"
		      : "the runtime reused addresses, so some symbols may be wrong; have it "
			"write a jitdump, if it can, and record with -k mono");
	if (file->code.counts_ticks)
		return last;
	last = pd_jit_code_find(&file->code, address, time);
	return last ? last : first;
}

static struct pd_function name_in(struct pd_jit_files *files, struct pd_jit_file *file,
				  uint64_t address, uint64_t time, struct pd_image *verdict)
{
	const struct pd_jit_function *function = find(files, file, address, time, verdict);

	if (!function || !file->code.texts.keys.items[function->text].length)
		return (struct pd_function){ .name = PD_UNKNOWN };

	pd_name *name = PD_SLOT(file->names, function->text);
	struct pd_text text = file->code.texts.keys.items[function->text];

	if (!*name)
		*name = file == &files->dump ? pd_image_demangle(verdict, text.bytes)
					     : pd_intern(files->symbols->names, text);
	if (file->is_unproven)
		doubt(verdict,
		      "its jitdump may not come from the recorded host; use --symfs / to trust "
		      "it");
	return (struct pd_function){ .name = *name,
				     .offset = address - function->start,
				     .size = function->size,
				     .is_checked = verdict->trust == PD_CHECKED };
}

static struct pd_function name_by(struct pd_jit_files *files, const struct pd_file *jitdump,
				  uint64_t address, uint64_t time, struct pd_image *verdict)
{
	pd_jit_files_refresh(files, jitdump);

	struct pd_function function = name_in(files, &files->dump, address, time, verdict);

	/* The map has no times, so it must not overrule a jitdump that has. */
	if (function.name == PD_UNKNOWN && !pd_jit_code_first(&files->dump.code, address))
		function = name_in(files, &files->map, address, time, verdict);
	return function;
}

static bool has_read_any(const struct runtime *runtime)
{
	return runtime->files.dump.size_read || runtime->files.map.size_read;
}

static const char *explain_absence(const struct pd_jit_files *files,
				   const struct pd_process *process, const struct pd_file *file)
{
	struct pd_symbols *symbols = files->symbols;
	struct pd_image verdict = { .symbols = symbols };
	bool is_elsewhere = !files->is_kept && !symbols->finder->options.symfs &&
			    !pd_this_host_is_origin(&symbols->host, files->origin);

	if (is_elsewhere && files->id.length)
		return "the recording may come from another host, and the build-id directory "
		       "lacks its perf map; add that with pd-archive";
	if (is_elsewhere)
		return "the recording may come from another host; copy the map into a directory "
		       "and give that with --symfs";
	const char *how = pd_jit_advice(&process->space, symbols->names);

	if (file->kind != PD_FILE_JIT && !how)
		return "it ran from memory, and no perf map covers it; if it is an ELF file, "
		       "give a copy with --symfs";
	pd_image_judge(&verdict, PD_NOT_FOUND,
		       "no perf map or jitdump was found; have the runtime write one%s%s",
		       how ? ": " : "", how ?: "");
	return verdict.advice;
}

struct pd_function pd_jit_function_at(struct pd_jit *jit, const struct pd_process *process,
				      const struct pd_file *file, uint64_t address, uint64_t time,
				      struct pd_image *verdict)
{
	struct runtime *own = runtime_of(jit, process, file, time), *maker = own;

	verdict->trust = PD_CHECKED;
	verdict->advice = PD_JIT_NAMES_NOTHING;

	/* A child may put new code in memory that it inherited, so its own files come first. */
	struct pd_function function =
		name_by(&own->files, process->jitdump, address, time, verdict);

	if (function.name != PD_UNKNOWN)
		return function;
	int32_t maker_pid = maker_of(jit, file);

	if (maker_pid != process->pid) {
		maker = parent_of(jit, own, maker_pid, file);
		function = name_by(&maker->files, NULL, address, time, verdict);
	}
	if (has_read_any(own) || has_read_any(maker))
		return function;
	if (!own->advice || own->advice_knows_kept != maker->files.is_kept)
		own->advice = explain_absence(&maker->files, process, file);
	own->advice_knows_kept = maker->files.is_kept;
	verdict->trust = maker->files.refusal ? PD_MISMATCHED : PD_NOT_FOUND;
	verdict->advice = maker->files.refusal ?: own->advice;
	return function;
}

/* False if its jitdump has no function there. A function that is a guess gives no table. */
static bool find_table(struct pd_jit_files *files, const struct pd_file *jitdump, uint64_t address,
		       uint64_t time, struct pd_generated_place *place)
{
	struct pd_image verdict = { .trust = PD_CHECKED };

	pd_jit_files_refresh(files, jitdump);
	if (!files->dump.code.tables.keys.count)
		return false;
	const struct pd_jit_function *function = find(files, &files->dump, address, time, &verdict);

	if (function && function->table && verdict.trust == PD_CHECKED)
		*place = (struct pd_generated_place){
			files->dump.code.tables.keys.items[function->table - 1],
			address - function->start, function->size
		};
	return function;
}

const struct pd_rule *pd_jit_rule_at(struct pd_jit *jit, const struct pd_process *process,
				     const struct pd_file *file, const struct pd_arch *arch,
				     uint64_t address, uint64_t time)
{
	struct runtime *own = runtime_of(jit, process, file, time);
	struct pd_generated_place place = { 0 };

	if (!find_table(&own->files, process->jitdump, address, time, &place) &&
	    maker_of(jit, file) != process->pid)
		find_table(&parent_of(jit, own, maker_of(jit, file), file)->files, NULL, address,
			   time, &place);
	return place.eh_frame.length ? pd_generated_rule(&jit->rules, arch, place) : NULL;
}

struct pd_text pd_jit_code_at(struct pd_jit *jit, const struct pd_process *process,
			      const struct pd_file *file, uint64_t address, uint64_t time)
{
	struct runtime *own = runtime_of(jit, process, file, time);
	struct pd_jit_files *files = &own->files;
	struct pd_image verdict = { .trust = PD_CHECKED };

	if (!pd_jit_code_first(&files->dump.code, address) &&
	    !pd_jit_code_first(&files->map.code, address) && maker_of(jit, file) != process->pid)
		files = &parent_of(jit, own, maker_of(jit, file), file)->files;

	const struct pd_jit_function *function = find(files, &files->dump, address, time, &verdict);

	/* One name may stand for several versions of the code, and only a clock tells which ran. */
	if (!function || (!pd_jitdump_shares_clock(files) &&
			  function != pd_jit_code_first(&files->dump.code, address)))
		return PD_TEXT("");
	return pd_jitdump_code(files, function);
}
