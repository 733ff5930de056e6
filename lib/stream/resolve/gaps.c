#include "stream/resolve/gaps.h"

#include "base/buf.h"

#include <inttypes.h>

#define QUIET_BELOW_PERCENT 1.0

void pd_gaps_release(struct pd_gaps *gaps)
{
	PD_EACH (file, gaps->files)
		free(*file);
	free(gaps->files.items);
	pd_keyset_release(&gaps->file_keys);
}

struct pd_file_gaps *pd_gaps_of_file(struct pd_gaps *gaps, pd_name path,
				     const struct pd_image *image)
{
	PD_LOCAL(pd_buf) key = { 0 };

	pd_put_u32(&key, path);
	pd_put_u32(&key, pd_image_trust(image));
	if (pd_image_trust(image) == PD_CHECKED)
		pd_put_u64(&key, (uintptr_t)image);
	else
		pd_put_string(&key, pd_image_advice(image));
	struct pd_file_gaps **file =
		PD_SLOT(gaps->files, pd_keyset_add(&gaps->file_keys, key.bytes, key.length));

	if (!*file) {
		*file = PD_NEW(pd_file_gaps);
		**file = (struct pd_file_gaps){ .path = path, .image = image };
	}
	return *file;
}

static double percent(uint64_t part, uint64_t whole)
{
	return 100.0 * (double)part / (double)PD_MAX(part, whole);
}

static enum pd_level level_for(uint64_t part, uint64_t whole)
{
	return percent(part, whole) < QUIET_BELOW_PERCENT ? PD_DETAIL : PD_WARNING;
}

static void put_share(struct pd_buf *out, uint64_t part, uint64_t whole, const char *of_what)
{
	pd_putf(out, "%.2f%% of %s (%" PRIu64 " of %" PRIu64 ")", percent(part, whole), of_what,
		part, whole);
}

static void put_clause(struct pd_buf *out, uint64_t part, uint64_t whole, const char *fault)
{
	if (!part)
		return;
	if (out->length)
		pd_put_string(out, ", ");
	put_share(out, part, whole, "samples");
	pd_putf(out, " %s", fault);
}

static uint64_t largest_gap(const struct pd_file_gaps *file)
{
	uint64_t misnamed = PD_MAX(file->unnamed.samples, file->unchecked.samples);

	return PD_MAX(misnamed, file->without_line.samples);
}

static const char *advice_for(const struct pd_file_gaps *file)
{
	if (pd_image_trust(file->image) != PD_CHECKED || file->unnamed.samples == largest_gap(file))
		return pd_image_advice(file->image);
	if (file->lacks_debug_info)
		return "no usable DWARF was found; build it with -g, or install its debug package";
	return "its DWARF gives none for that code";
}

static void report_file(const struct pd_gaps *gaps, const struct pd_file_gaps *file, bool strict,
			const struct pd_names *names, struct pd_diag *diag)
{
	PD_LOCAL(pd_buf) faults = { 0 };
	enum pd_level level = level_for(largest_gap(file), gaps->samples);

	if (strict && pd_image_trust(file->image) != PD_CHECKED)
		level = PD_LOSS;
	put_clause(&faults, file->unnamed.samples, gaps->samples, "left unresolved");
	put_clause(&faults, file->unchecked.samples, gaps->samples, "named from an unchecked file");
	put_clause(&faults, file->without_line.samples, gaps->samples, "left with no source line");
	pd_say(diag, level, "%.*s: %s: %s", PD_TEXT_ARGS(pd_name_field(names, file->path)),
	       pd_buf_string(&faults), advice_for(file));
}

static int compare_files(const void *left, const void *right)
{
	const struct pd_file_gaps *a = *(struct pd_file_gaps *const *)left;
	const struct pd_file_gaps *b = *(struct pd_file_gaps *const *)right;
	int order = PD_ORDER(largest_gap(b), largest_gap(a));

	return order ? order : PD_ORDER(a->path, b->path);
}

static void report_files(struct pd_gaps *gaps, bool strict, const struct pd_names *names,
			 struct pd_diag *diag)
{
	PD_VEC(struct pd_file_gaps *) worst_first = { 0 };

	PD_EACH (file, gaps->files)
		if (largest_gap(*file))
			PD_PUSH(worst_first, *file);
	PD_SORT(worst_first, compare_files);
	PD_EACH (file, worst_first)
		report_file(gaps, *file, strict, names, diag);
	free(worst_first.items);
}

static void report(struct pd_diag *diag, enum pd_level level, uint64_t part, uint64_t whole,
		   const char *of_what, const char *fault)
{
	PD_LOCAL(pd_buf) share = { 0 };

	if (!part)
		return;
	put_share(&share, part, whole, of_what);
	pd_say(diag, PD_MAX(level, level_for(part, whole)), "%s %s", pd_buf_string(&share), fault);
}

void pd_gaps_report(struct pd_gaps *gaps, bool strict, const struct pd_names *names,
		    struct pd_diag *diag)
{
	uint64_t all = gaps->samples, copied = gaps->copied.samples;

	report_files(gaps, strict, names, diag);
	report(diag, strict ? PD_LOSS : PD_WARNING, gaps->without_mmap_line.samples, all, "samples",
	       "left unresolved: no earlier mmap line agrees with their paths; "
	       "run pd-resolve before grep, sort or the like");
	report(diag, PD_DETAIL, gaps->unmapped.samples, all, "samples",
	       "left unresolved: they lie outside every recorded mapping, "
	       "as when records were lost or a guest ran");
	report(diag, PD_DETAIL, gaps->unmapped_caller.samples, all, "samples",
	       "have a caller outside every recorded mapping, as when code has no frame pointers; "
	       "build it with -fno-omit-frame-pointer, or record with --call-graph dwarf");
	report(diag, PD_DETAIL, gaps->cut_by_copy.samples, copied, "copied stacks",
	       "were cut short by the size of the copy; "
	       "raise it with --call-graph dwarf,BYTES (at most 65528)");
	report(diag, PD_DETAIL, gaps->lost_track.samples, copied, "copied stacks",
	       "end early, at code with no frame pointer whose unwind information is missing, "
	       "or at memory that the kernel could not copy");
	report(diag, PD_WARNING, gaps->foreign.samples, copied, "copied stacks",
	       "were not unwound: that takes the registers of an x86 or 64-bit ARM task; "
	       "record with --call-graph fp");
	report(diag, PD_WARNING, gaps->too_deep.samples, all, "samples",
	       "lost their outermost frames: a stack holds at most 65536");
}
