#include "debuginfo/symbols/jit_image.h"

#include "base/clock.h"
#include "base/file.h"
#include "debuginfo/symbols/jit_code.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#define ASK_THE_RUNTIME "have the runtime write one (node --perf-prof or --perf-basic-prof)"

struct side_file {
	char *path; /* NULL: it is not to be read */
	struct pd_file recorded;
	bool is_jitdump, is_accepted, is_unproven;
	struct stat status; /* when last read */
	struct pd_jit_code code;
	PD_VEC(pd_name) names; /* by text; PD_NONE until asked for */
};

struct pd_jit {
	struct side_file dump, map;
	struct pd_origin origin;
	bool is_vouched_for;
	uint64_t looked_at;
};

static bool is_owner_trusted(const struct pd_jit *jit, uid_t owner)
{
	PD_AUTO_FREE char *process = pd_format("/proc/%" PRId32, jit->map.recorded.first_pid);
	struct stat status;

	return owner == geteuid() || (jit->origin.has_owner && owner == jit->origin.owner) ||
	       (!stat(process, &status) && owner == status.st_uid);
}

/* Anyone can write to /tmp, and a map there can outlive its process and then its pid. */
static const char *fault_of_map(struct pd_image *image, const struct stat *status)
{
	const struct pd_jit *jit = image->jit;
	const uint64_t patience = 2 * PD_NANOSECONDS, mapped = jit->map.recorded.first_mapped;

	if (status->st_nlink > 1)
		return "it is a link; copy it under a folder and name that with --symfs";
	if (!is_owner_trusted(jit, status->st_uid))
		return "it belongs to another user; if you trust it, use --symfs /";
	if (mapped > patience && jit->origin.has_wall_clock &&
	    pd_this_host_timing(&image->symbols->host, &jit->origin, status->st_mtim,
				mapped - patience) == PD_BEFORE)
		return "it was left by an earlier process with that pid; " ASK_THE_RUNTIME;
	return NULL;
}

static bool accept(struct pd_image *image, struct side_file *file, int fd,
		   const struct stat *status)
{
	const struct pd_jit *jit = image->jit;
	const char *fault = NULL;

	if (jit->is_vouched_for) {
		/* nothing to check */
	} else if (!file->is_jitdump) {
		fault = fault_of_map(image, status);
	} else {
		enum pd_likeness likeness =
			pd_inode_likeness(&file->recorded.inode, status, pd_inode_generation(fd));
		bool is_here = pd_this_host_is_origin(&image->symbols->host, &jit->origin);

		if (likeness == PD_DIFFERENT && is_here) {
			fault = "its jitdump has been replaced; name the old one with --symfs";
		} else if (likeness != PD_SAME && !is_here) {
			pd_image_judge(image, PD_UNCHECKED,
				       "its jitdump may not be the recorded host's; vouch for it "
				       "with --symfs /");
			file->is_unproven = true;
			return true;
		}
	}
	if (fault && !jit->dump.is_accepted && !jit->map.is_accepted)
		pd_image_judge(image, PD_MISMATCHED, "%s", fault);
	else if (!fault && image->trust != PD_UNCHECKED)
		pd_image_judge(image, PD_CHECKED, "the runtime named no code at those addresses");
	return !fault;
}

static void parse(struct pd_image *image, struct side_file *file, int fd)
{
	size_t size = file->status.st_size, malformed = file->code.first_malformed;
	char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	struct pd_diag *diag = image->symbols->diag;

	if (bytes == MAP_FAILED)
		return;
	if (!file->is_jitdump)
		pd_read_perf_map(&file->code, (struct pd_text){ bytes, size });
	else if (!pd_read_jitdump(&file->code, (struct pd_text){ bytes, size }))
		pd_say(diag, PD_WARNING, "%s: not a jitdump file", file->path);
	munmap(bytes, size);
	if (file->code.first_malformed != malformed)
		pd_say(diag, PD_WARNING,
		       file->is_jitdump
			       ? "%s: offset 0x%zx: malformed record; some code may have no name"
			       : "%s:%zu: not START SIZE NAME; such lines are passed over",
		       file->path, file->code.first_malformed);
}

/* Reads what has been added. A file that was replaced or cut is another process's by now. */
static void catch_up(struct pd_image *image, struct side_file *file)
{
	struct stat status;
	bool follows_links = file->is_jitdump || image->jit->is_vouched_for;
	PD_AUTO_CLOSE int fd =
		file->path ? pd_open_regular(file->path, follows_links ? 0 : O_NOFOLLOW, &status)
			   : -1;

	if (fd < 0) {
		if (file->path && errno != ENOENT && image->trust == PD_NOT_FOUND)
			pd_image_judge(image, PD_NOT_FOUND, "%s: %s", file->path,
				       errno == ELOOP    ? "it is a link"
				       : errno == EINVAL ? "it is not a regular file"
							 : strerror(errno));
		return;
	}
	if (file->is_accepted &&
	    (status.st_ino != file->status.st_ino || status.st_size < file->status.st_size)) {
		free(PD_MOVE(file->path));
		return;
	}
	if (!file->is_accepted && !(file->is_accepted = accept(image, file, fd, &status)))
		return;
	if (status.st_size > file->status.st_size) {
		file->status = status;
		parse(image, file, fd);
	}
	file->status = status;
}

/* The runtime may still be running, so look again once per tick of the coarse clock. */
static void refresh(struct pd_image *image)
{
	struct pd_jit *jit = image->jit;

	if (pd_clock_now(CLOCK_MONOTONIC_COARSE) == jit->looked_at)
		return;
	catch_up(image, &jit->dump);
	catch_up(image, &jit->map);
	jit->looked_at = pd_clock_now(CLOCK_MONOTONIC_COARSE);
}

static struct side_file side_file_of(const struct pd_symbols *symbols, const struct pd_file *file)
{
	return (struct side_file){
		.path = pd_format("%s%s", symbols->finder->symfs,
				  pd_name_text(symbols->names, file->path).bytes),
		.recorded = *file,
	};
}

void pd_open_jit_image(struct pd_image *image, const struct pd_file *file,
		       const struct pd_file *jitdump, const struct pd_origin *origin)
{
	const struct pd_symbols *symbols = image->symbols;
	struct pd_jit *jit = image->jit = PD_NEW(pd_jit);

	jit->origin = *origin;
	jit->is_vouched_for = symbols->finder->options.symfs;
	if (jitdump) {
		jit->dump = side_file_of(symbols, jitdump);
		jit->dump.is_jitdump = true;
	}
	if (jit->is_vouched_for || pd_this_host_is_origin(&symbols->host, origin)) {
		jit->map = side_file_of(symbols, file);
		pd_image_judge(image, PD_NOT_FOUND,
			       "no perf map or jitdump was found; " ASK_THE_RUNTIME);
	} else {
		pd_image_judge(image, PD_NOT_FOUND,
			       "the recording is not known to be this host's; copy the map under a "
			       "folder and name that with --symfs");
	}
	refresh(image);
}

void pd_jit_free(struct pd_jit *jit)
{
	struct side_file *files[] = { &jit->dump, &jit->map };

	for (size_t i = 0; i < PD_COUNT(files); i++) {
		free(files[i]->path);
		pd_jit_code_release(&files[i]->code);
		free(files[i]->names.items);
	}
	free(jit);
}

/* Runtimes stamp a jitdump with CLOCK_MONOTONIC, which a recording has only when asked to. */
static bool shares_clock(const struct pd_jit *jit, const struct side_file *file)
{
	const uint64_t year = PD_NANOSECONDS * 86400 * 365;

	return file->is_jitdump && !file->code.counts_ticks && jit->origin.has_wall_clock &&
	       (int64_t)jit->origin.wall_clock_offset > (int64_t)(10 * year);
}

static const struct pd_jit_function *find(struct pd_image *image, const struct side_file *file,
					  uint64_t address, uint64_t time, bool *is_guess)
{
	if (shares_clock(image->jit, file) && time != PD_NO_TIME)
		return pd_jit_code_find(&file->code, address, time);

	const struct pd_jit_function *last = pd_jit_code_find(&file->code, address, UINT64_MAX);
	const struct pd_jit_function *first = last ? pd_jit_code_first(&file->code, address) : NULL;

	if (!first || first->text == last->text)
		return last;
	*is_guess = true;
	if (image->trust != PD_UNCHECKED)
		pd_image_judge(
			image, PD_UNCHECKED,
			"the runtime reused addresses, so some names are a guess; use a jitdump "
			"(node --perf-prof) and record with -k mono");
	if (file->code.counts_ticks)
		return last;
	last = pd_jit_code_find(&file->code, address, time);
	return last ? last : first;
}

static struct pd_function name_in(struct pd_image *image, struct side_file *file, uint64_t address,
				  uint64_t time)
{
	bool is_guess = file->is_unproven;
	const struct pd_jit_function *function = find(image, file, address, time, &is_guess);

	if (!function || !file->code.texts.keys.items[function->text].length)
		return (struct pd_function){ .name = PD_UNKNOWN };

	pd_name *name = PD_SLOT(file->names, function->text);
	struct pd_text text = file->code.texts.keys.items[function->text];

	if (!*name)
		*name = file->is_jitdump ? pd_image_demangle(image, text.bytes)
					 : pd_intern(image->symbols->names, text);
	return (struct pd_function){ .name = *name,
				     .offset = address - function->start,
				     .size = function->size,
				     .is_checked = !is_guess };
}

struct pd_function pd_jit_function_at(struct pd_image *image, uint64_t address, uint64_t time)
{
	refresh(image);

	struct pd_jit *jit = image->jit;
	struct pd_function function = name_in(image, &jit->dump, address, time);

	/* The map has no times, so it must not overrule a jitdump that has. */
	if (function.name == PD_UNKNOWN && !pd_jit_code_first(&jit->dump.code, address))
		function = name_in(image, &jit->map, address, time);
	return function;
}
