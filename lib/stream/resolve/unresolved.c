#include "stream/resolve/unresolved.h"

#include "base/buf.h"

#include <inttypes.h>

#define QUIET_BELOW_PERCENT 1.0
#define KEEP_POINTERS                                                                              \
	"have the runtime keep frame pointers (java -XX:+PreserveFramePointer), or write unwind tables for --call-graph dwarf (python -X perf_jit)"

static double percent(uint64_t part, uint64_t whole)
{
	return 100.0 * (double)part / (double)PD_MAX(part, whole);
}

static enum pd_level level_for(uint64_t part, uint64_t whole)
{
	return percent(part, whole) < QUIET_BELOW_PERCENT ? PD_DETAIL : PD_WARNING;
}

static void put_clause(struct pd_buf *out, uint64_t part, uint64_t whole, const char *of_what,
		       const char *fault)
{
	if (part)
		pd_putf(out, "%s%.2f%% of %s (%" PRIu64 " of %" PRIu64 ") %s",
			out->length ? ", " : "", percent(part, whole), of_what, part, whole, fault);
}

static uint64_t most_affected(const struct pd_unresolved_file *file)
{
	uint64_t misnamed = PD_MAX(file->unnamed.samples, file->unchecked.samples);

	return PD_MAX(misnamed, file->without_line.samples);
}

void pd_unresolved_sweep(struct pd_unresolved *unresolved, struct pd_locator *locator,
			 const struct pd_files *files, struct pd_names *names)
{
	struct pd_sought_files sought = pd_locator_note_sweep(locator, files);
	struct pd_unresolved old = *unresolved;

	memset(&unresolved->files, 0, sizeof(unresolved->files));
	PD_EACH (file, old.files) {
		if (!most_affected(file))
			continue;
		pd_name path = file->sought->path;

		if (level_for(most_affected(file), old.samples) == PD_WARNING)
			pd_name_keep(names, path);
		else if (!pd_map_get(&files->paths, path))
			path = pd_intern(names, PD_TEXT("[files of ended processes]"));
		struct pd_unresolved_file *sum = pd_unresolved_in(
			unresolved, pd_locator_relist(locator, file->sought, path));

		sum->unnamed.samples += file->unnamed.samples;
		sum->unchecked.samples += file->unchecked.samples;
		sum->without_line.samples += file->without_line.samples;
	}
	free(old.files.items);
	memset(unresolved->recent_kinds, 0, sizeof(unresolved->recent_kinds));
	pd_sought_files_release(&sought);
}

static const char *advice_for(const struct pd_unresolved_file *file)
{
	if (!pd_sought_file_is_checked(file->sought) ||
	    file->unnamed.samples == most_affected(file))
		return pd_sought_file_advice(file->sought);
	return pd_sought_file_source_advice(file->sought);
}

static void report_file(const struct pd_unresolved_file *file, uint64_t all, bool strict,
			const struct pd_names *names, struct pd_diag *diag)
{
	PD_LOCAL(pd_buf) faults = { 0 };
	enum pd_level level = level_for(most_affected(file), all);

	if (strict && !pd_sought_file_is_checked(file->sought))
		level = PD_LOSS;
	put_clause(&faults, file->unnamed.samples, all, "samples", "left unresolved");
	put_clause(&faults, file->unchecked.samples, all, "samples",
		   "resolved from a file that may not be the recorded build");
	put_clause(&faults, file->without_line.samples, all, "samples", "left with no source line");
	pd_say(diag, level, "%.*s: %s: %s", PD_TEXT_ARGS(pd_name_field(names, file->sought->path)),
	       pd_buf_string(&faults), advice_for(file));
}

static int compare_files(const void *left, const void *right)
{
	const struct pd_unresolved_file *a = left, *b = right;
	int order = PD_ORDER(most_affected(b), most_affected(a));

	return order ? order : PD_ORDER(a->sought->path, b->sought->path);
}

static void report_files(const struct pd_unresolved *unresolved, bool strict,
			 const struct pd_names *names, struct pd_diag *diag)
{
	PD_VEC(struct pd_unresolved_file) worst_first = { 0 };

	PD_EACH (file, unresolved->files)
		if (most_affected(file))
			PD_PUSH(worst_first, *file);
	PD_SORT(worst_first, compare_files);
	PD_EACH (file, worst_first)
		report_file(file, unresolved->samples, strict, names, diag);
	free(worst_first.items);
}

static void report(struct pd_diag *diag, enum pd_level level, uint64_t part, uint64_t whole,
		   const char *of_what, const char *fault)
{
	PD_LOCAL(pd_buf) clause = { 0 };

	if (!part)
		return;
	put_clause(&clause, part, whole, of_what, fault);
	pd_say(diag, PD_MAX(level, level_for(part, whole)), "%s", pd_buf_string(&clause));
}

static void report_breaks(const struct pd_unresolved *unresolved, struct pd_diag *diag)
{
	const struct pd_affected *chain = unresolved->broken_chain, *lost = unresolved->lost_track;
	uint64_t all = unresolved->samples, copied = unresolved->copied.samples;
	uint64_t unexplained =
		unresolved->unmapped_caller.samples - unresolved->explained_caller.samples;

	report(diag, PD_DETAIL,
	       chain[PD_NATIVE_CODE].samples + chain[PD_UNREAD_VDSO].samples + unexplained, all,
	       "samples",
	       "have a caller outside every recorded mapping, as when code has no frame pointers; "
	       "build it with -fno-omit-frame-pointer, or record with --call-graph dwarf");
	report(diag, PD_DETAIL, chain[PD_GO_CODE].samples, all, "samples",
	       "have a caller outside every recorded mapping, past Go code: its runtime does "
	       "not mark the end of a thread's own stack, so the outer frames from there on are "
	       "not valid");
	report(diag, PD_DETAIL, chain[PD_GENERATED_CODE].samples, all, "samples",
	       "have a caller outside every recorded mapping, past generated code; " KEEP_POINTERS);
	report(diag, PD_DETAIL, unresolved->cut_by_copy.samples, copied, "copied stacks",
	       "were truncated by the size of the copy; raise it with --call-graph dwarf,BYTES "
	       "(at most 65528)");
	report(diag, PD_DETAIL, unresolved->cut_by_largest_copy.samples, copied, "copied stacks",
	       "were truncated by the size of the copy, which is already the maximum; build "
	       "with -fno-omit-frame-pointer and record with --call-graph fp");
	report(diag, PD_DETAIL, unresolved->uncopied.samples, copied, "copied stacks",
	       "end early, at memory that the kernel could not copy, such as a page that was never "
	       "touched; --call-graph fp does not need it");
	report(diag, PD_DETAIL, unresolved->switched.samples, copied, "copied stacks",
	       "end where the program changed stacks, since only the one in use is copied; "
	       "--call-graph fp may get further");
	report(diag, PD_DETAIL, lost[PD_NATIVE_CODE].samples, copied, "copied stacks",
	       "end early, at code with no frame pointer whose unwind information is missing; "
	       "install its debug file, or build it with -fasynchronous-unwind-tables");
	report(diag, PD_DETAIL, lost[PD_UNREAD_VDSO].samples, copied, "copied stacks",
	       "end early, in a vdso of which no copy was found; pd-record keeps one unless it is "
	       "given -N, and pd-archive carries it");
	report(diag, PD_DETAIL, lost[PD_GO_CODE].samples, copied, "copied stacks",
	       "end early, in Go code; Go keeps frame pointers, so record with --call-graph fp");
	report(diag, PD_DETAIL, lost[PD_GENERATED_CODE].samples, copied, "copied stacks",
	       "end early, in generated code with neither a frame pointer nor an unwind table; " KEEP_POINTERS);
}

void pd_unresolved_report(const struct pd_unresolved *unresolved, bool strict,
			  const struct pd_names *names, struct pd_diag *diag)
{
	uint64_t all = unresolved->samples, copied = unresolved->copied.samples;

	report_files(unresolved, strict, names, diag);
	report(diag, strict ? PD_LOSS : PD_WARNING, unresolved->without_mmap_line.samples, all,
	       "samples",
	       "left unresolved: no earlier mmap line matches their paths; run pd-resolve "
	       "before grep, sort or the like");
	report(diag, strict ? PD_LOSS : PD_WARNING, unresolved->imported.samples, all, "samples",
	       "left unresolved: another tool wrote their addresses but no symbols; give pd the "
	       "perf.data itself, or perf script -F +sym");
	report(diag, PD_DETAIL, unresolved->unmapped.samples, all, "samples",
	       "left unresolved: they lie outside every recorded mapping, "
	       "as when records of mappings were lost, or code was moved with mremap");
	report(diag, PD_DETAIL, unresolved->without_maps.samples, all, "samples",
	       "left unresolved: they lie outside every recorded mapping, as their process has "
	       "none; the recorder could not read its mappings, or they were lost or filtered "
	       "out");
	report(diag, PD_DETAIL, unresolved->hidden_kernel.samples, all, "samples",
	       "left unresolved: the recording does not say where the kernel was loaded, as "
	       "when the kernel hides its addresses; record with CAP_SYSLOG and the sysctl "
	       "kernel.kptr_restrict below 2");
	report(diag, PD_DETAIL, unresolved->unmapped_in_kernel.samples, all, "samples",
	       "left unresolved: they ran kernel code outside every recorded mapping, such as "
	       "a module that was loaded later, or code that the kernel generated");
	report(diag, PD_DETAIL, unresolved->outside_host.samples, all, "samples",
	       "left unresolved: they ran in a guest or the hypervisor, outside every recorded "
	       "mapping; record inside the guest");
	report_breaks(unresolved, diag);
	report(diag, PD_WARNING, unresolved->foreign.samples, copied, "copied stacks",
	       "were not unwound: that needs the registers of an x86 or 64-bit ARM task; record "
	       "with --call-graph fp");
	report(diag, PD_WARNING, unresolved->too_deep.samples, all, "samples",
	       "lost their outermost frames: a stack holds at most 65536");
}
