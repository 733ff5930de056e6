#include "debuginfo/symbols/elf_image.h"

#include "store/content_id.h"
#include "store/store.h"

#include <errno.h>
#include <inttypes.h>

/* How a next recording would identify the file. */
static const char *way_to_an_id(const struct pd_origin *origin)
{
	return origin->is_by_pd_record
		       ? "record again without -N, as a user who can read the file"
		       : "record with build-ids (pd-record, or perf record --buildid-mmap)";
}

static struct pd_wanted wanted_for(struct pd_symbols *symbols, const struct pd_mapping *mapping,
				   const struct pd_origin *origin)
{
	const struct pd_file *file = mapping->file;

	return (struct pd_wanted){
		.sighting = { pd_recorded_fingerprint(file), mapping, origin, &symbols->host },
		.build_id = file->build_id,
		.path = pd_name_text(symbols->names, file->path).bytes,
		.release = origin->os_release
				   ? pd_name_text(symbols->names, origin->os_release).bytes
				   : NULL,
		.is_user = file->kind == PD_FILE_USER,
		.pid = pd_this_host_is_origin(&symbols->host, origin) ? file->first_pid : 0,
	};
}

/* A build is known by its id and its number among twins; failing that, by the very file. */
static struct pd_elf_build **slot_of(struct pd_symbols *symbols, const struct pd_wanted *wanted,
				     const struct pd_elf_file *binary, uint32_t twin)
{
	PD_LOCAL(pd_buf) key = { 0 };

	pd_put(&key, wanted->build_id.bytes, PD_BUILD_ID_MAX);
	pd_put_u32(&key, twin);
	if (binary && !wanted->build_id.length) {
		pd_put_u64(&key, binary->status.st_dev);
		pd_put_u64(&key, binary->status.st_ino);
		pd_put(&key, &binary->status.st_ctim, sizeof(binary->status.st_ctim));
	}
	return PD_SLOT(symbols->builds, pd_keyset_add(&symbols->build_keys, key.bytes, key.length));
}

static void say_source(struct pd_symbols *symbols, const struct pd_wanted *wanted,
		       const struct pd_found *files)
{
	const struct pd_elf_file *source = files->symbols ? files->symbols : files->code;

	if (source && source->path)
		pd_say(symbols->diag, PD_DETAIL, "%s: symbols read from %s%s", wanted->path,
		       source->path, files->symbols ? "" : ", which is stripped");
}

static bool is_same_twin(const struct pd_found *a, const struct pd_found *b)
{
	if (!a->code || !b->code)
		return !a->code && !b->code;
	return !pd_are_twins(a->code->fingerprint, b->code->fingerprint);
}

static bool is_copy_of(const struct pd_elf_file *code, const struct pd_elf_file *binary)
{
	return code && binary && binary->fingerprint.layout &&
	       !memcmp(&code->fingerprint, &binary->fingerprint, sizeof(binary->fingerprint));
}

/*
 * Whether a build that is open will do. `binary` is the file that ran, or NULL. `found` is what a
 * search has given, or NULL before one.
 */
static bool will_do(const struct pd_elf_build *build, const struct pd_wanted *wanted,
		    const struct pd_elf_file *binary, const struct pd_found *found)
{
	const struct pd_elf_file *code = build->files.code;
	enum pd_fit fit = code ? pd_fit_of(&wanted->sighting, code) : PD_MAY_FIT;

	if (pd_found_changed(&build->files))
		return false;
	if (!found)
		return !wanted->build_id.length || is_copy_of(code, binary) ||
		       (wanted->sighting.fingerprint && fit == PD_FITS) ||
		       pd_found_serves(&build->files, wanted);
	return pd_found_any(found) ? is_same_twin(&build->files, found)
				   : !found->saw_twin && fit != PD_MISFIT;
}

/* Its slot holds NULL if there is none. */
static struct pd_elf_build **open_build(struct pd_symbols *symbols, const struct pd_wanted *wanted,
					const struct pd_elf_file *binary,
					const struct pd_found *found)
{
	for (uint32_t twin = 0;; twin++) {
		struct pd_elf_build **slot = slot_of(symbols, wanted, binary, twin);

		if (*slot)
			pd_task_await(&(*slot)->loading);
		if (!*slot || will_do(*slot, wanted, binary, found))
			return slot;
	}
}

/* Takes over `binary`, which may be NULL. `found` is empty, and is left with what was not kept. */
static struct pd_elf_build *find_build(struct pd_symbols *symbols, const struct pd_wanted *wanted,
				       struct pd_elf_file *binary, struct pd_found *found)
{
	struct pd_elf_build **slot = open_build(symbols, wanted, binary, NULL);

	if (binary)
		pd_found_adopt(found, binary);
	if (*slot)
		return *slot;
	pd_find(symbols->finder, wanted, found);
	if (wanted->build_id.length)
		slot = open_build(symbols, wanted, NULL, found);
	if (*slot || !pd_found_any(found))
		return *slot;
	say_source(symbols, wanted, found);
	*slot = PD_NEW(pd_elf_build);
	(*slot)->files = *found;
	*found = (struct pd_found){ .likeness = found->likeness };
	return *slot;
}

static void say_unopened(struct pd_image *image, int error)
{
	pd_image_judge(image, PD_NOT_FOUND, "%s; give a copy with --symfs",
		       !error || error == ENOENT ? "it was not found"
		       : error == ENOEXEC        ? "it is not an ELF file"
		       : error == EINVAL         ? "it is not a regular file"
						 : strerror(error));
}

/* Takes over `binary`, which may be NULL. */
static void use_build(struct pd_image *image, const struct pd_wanted *wanted,
		      struct pd_elf_file *binary)
{
	PD_LOCAL(pd_found) found = { 0 };
	struct pd_elf_build *build = find_build(image->symbols, wanted, binary, &found);
	const struct pd_found *files = build ? &build->files : &found;
	struct pd_build_id_hex id = pd_build_id_hex(&files->build_id);
	bool has_asked_server = image->symbols->finder->options.debuginfod;
	const char *remedy =
		has_asked_server
			? "debuginfod did not supply it; add it with pd-archive, or use --symfs"
			: "add it with pd-archive, or use --symfs or --debuginfod";

	if (build)
		build->demangles = !image->symbols->finder->options.no_demangle &&
				   image->kind != PD_FILE_KERNEL && image->kind != PD_FILE_MODULE;
	image->build = build;
	if (found.likeness != PD_SAME)
		pd_image_judge(image, build ? PD_UNCHECKED : PD_MISMATCHED,
			       "several files have its build-id %s, and the recording does not say "
			       "which ran; keep only that one under --buildid-dir and --symfs",
			       id.text);
	else if (files->symbols && files->code)
		pd_image_judge(image, PD_CHECKED, "no symbol covers those addresses");
	else if (files->code)
		pd_image_judge(image, PD_CHECKED, "it is stripped; install its debug file%s",
			       has_asked_server ? ", which debuginfod did not supply"
						: ", or use --debuginfod");
	else if (image->build)
		pd_image_judge(image, PD_CHECKED, "only its debug file was found; %s", remedy);
	else if (files->saw_twin)
		pd_image_judge(
			image, PD_MISMATCHED,
			"the local file has the recorded build-id %s, but is not the one that "
			"ran, as happens after patchelf or BOLT; add the right file with "
			"pd-archive, or use --symfs",
			id.text);
	else if (files->saw_another_build && pd_is_content_id(&files->build_id))
		pd_image_judge(
			image, PD_MISMATCHED,
			"it has changed since the recording, and the build-id directory lacks "
			"the copy %s; add it with pd-archive, or use --symfs",
			id.text);
	else if (files->saw_another_build)
		pd_image_judge(image, PD_MISMATCHED,
			       "the local file is not the recorded build %s; %s", id.text, remedy);
	else if (files->open_error || !files->build_id.length)
		say_unopened(image, files->open_error);
	else
		pd_image_judge(image, PD_NOT_FOUND, "build %s was not found; %s", id.text, remedy);
}

/* Takes over `binary`. */
static void use_binary(struct pd_image *image, struct pd_wanted wanted, struct pd_elf_file *binary)
{
	wanted.build_id = binary->build_id;
	use_build(image, &wanted, binary);
}

static void say_vdso_was_not_kept(struct pd_image *image)
{
	pd_image_judge(image, PD_NOT_FOUND,
		       "no copy was kept of this vdso, which is for programs of another word "
		       "size (32 or 64 bits); pd-record keeps one unless it is given -N");
}

/* perf gives a 32-bit program's the path of the 64-bit one, and so its build-id. */
static bool is_misnamed_vdso(const struct pd_names *names, const struct pd_mapping *mapping,
			     const struct pd_origin *origin)
{
	return mapping->start <= UINT32_MAX &&
	       pd_text_is(pd_name_text(names, mapping->file->path), "[vdso]") &&
	       pd_text_ends(pd_name_text(names, origin->arch), PD_TEXT("64")) &&
	       !origin->is_by_pd_record;
}

static void open_own_vdso(struct pd_image *image, const struct pd_wanted *wanted,
			  const struct pd_origin *origin)
{
	const struct pd_this_host *host = &image->symbols->host;
	struct pd_elf_file *vdso = NULL;

	if (pd_this_host_runs_kernel(host, origin) && !strcmp(wanted->path, "[vdso]"))
		vdso = pd_own_vdso();
	if (vdso)
		use_binary(image, *wanted, vdso);
	else if (strcmp(wanted->path, "[vdso]") != 0)
		say_vdso_was_not_kept(image);
	else
		pd_image_judge(image, PD_NOT_FOUND,
			       "it has no build-id and may belong to a different kernel; %s",
			       origin->is_by_pd_record ? "resolve it on the recorded host"
						       : way_to_an_id(origin));
}

/* A process in a container sees other files under the same paths. */
static bool open_in_container(struct pd_image *image, const struct pd_wanted *wanted,
			      const struct pd_file *file, const struct pd_origin *origin,
			      uint64_t time)
{
	PD_AUTO_FREE char *path = pd_format("/proc/%" PRId32 "/root%s", wanted->pid, wanted->path);
	PD_AUTO(pd_elf_file) binary = wanted->pid > 0 ? pd_elf_file_open(path) : NULL;

	if (!binary ||
	    pd_this_host_judge(&image->symbols->host, origin, file, time, binary) != PD_SAME)
		return false;
	use_binary(image, *wanted, PD_MOVE(binary));
	return true;
}

static void open_by_path(struct pd_image *image, const struct pd_wanted *wanted,
			 const struct pd_file *file, const struct pd_origin *origin, uint64_t time)
{
	struct pd_symbols *symbols = image->symbols;
	bool is_vouched_for = symbols->finder->options.symfs;
	PD_AUTO_FREE char *path = pd_format("%s%s", symbols->finder->symfs, wanted->path);
	PD_AUTO(pd_elf_file) binary = pd_elf_file_open(path);
	enum pd_likeness likeness = PD_DIFFERENT;
	int error = errno;

	if (binary)
		likeness = is_vouched_for
				   ? PD_SAME
				   : pd_this_host_judge(&symbols->host, origin, file, time, binary);
	if (likeness != PD_SAME && !is_vouched_for &&
	    open_in_container(image, wanted, file, origin, time))
		return;
	if (!binary)
		say_unopened(image, error);
	else if (likeness == PD_DIFFERENT)
		pd_image_judge(image, PD_MISMATCHED,
			       "it has changed since the recording, or was recorded on another "
			       "machine; give the recorded build with --symfs, or %s",
			       way_to_an_id(origin));
	else
		use_binary(image, *wanted, PD_MOVE(binary));
	if (likeness == PD_UNPROVEN && image->build)
		pd_image_judge(image, PD_UNCHECKED,
			       "the recording has no build-id to check it by; use --symfs / to "
			       "trust it, or %s",
			       way_to_an_id(origin));
}

/* perf links the file that it listed into its cache. If that is the one mapped, the id is right. */
static bool cache_holds_mapped_file(struct pd_symbols *symbols, const struct pd_file *file,
				    const struct pd_origin *origin)
{
	PD_AUTO_FREE char *path =
		pd_store_path(symbols->finder->store, &file->build_id, PD_MEMBER_ELF);
	PD_AUTO(pd_elf_file) cached = path ? pd_elf_file_open(path) : NULL;

	return cached && pd_build_id_equal(&cached->build_id, &file->build_id) &&
	       pd_inode_likeness(&file->inode, &cached->status, cached->generation) == PD_SAME &&
	       pd_this_host_timing(&symbols->host, origin, cached->status.st_mtim,
				   file->first_mapped) != PD_AFTER;
}

/* A mapping records a build-id or an inode. A file with both got its id by its path. */
static enum pd_likeness likeness_of_id(struct pd_symbols *symbols, const struct pd_wanted *wanted,
				       const struct pd_file *file, const struct pd_origin *origin)
{
	if (!file->inode.number || file->kind != PD_FILE_USER || symbols->finder->options.symfs ||
	    !pd_this_host_is_origin(&symbols->host, origin))
		return PD_SAME;
	enum pd_likeness likeness = pd_this_host_judge_listed_id(&symbols->host, origin, file);
	/* The doubt is only about the listed build, so another at that path raises none. */
	PD_AUTO(pd_elf_file) binary = likeness == PD_SAME ? NULL : pd_elf_file_open(wanted->path);

	if (!binary || !pd_build_id_equal(&binary->build_id, &file->build_id) ||
	    cache_holds_mapped_file(symbols, file, origin))
		return PD_SAME;
	return likeness;
}

static void open_by_id(struct pd_image *image, const struct pd_wanted *wanted,
		       const struct pd_file *file, const struct pd_origin *origin)
{
	enum pd_likeness likeness = likeness_of_id(image->symbols, wanted, file, origin);

	if (likeness != PD_DIFFERENT)
		use_build(image, wanted, NULL);
	if (likeness != PD_SAME)
		pd_image_judge(
			image, likeness == PD_DIFFERENT ? PD_MISMATCHED : PD_UNCHECKED,
			"it was replaced after it was mapped, so the listed build-id may be the "
			"later file's; use --symfs / to trust it, or %s",
			way_to_an_id(origin));
}

void pd_open_elf_image(struct pd_image *image, const struct pd_mapping *mapping,
		       const struct pd_origin *origin, uint64_t time)
{
	const struct pd_file *file = mapping->file;
	struct pd_wanted wanted = wanted_for(image->symbols, mapping, origin);

	if (pd_build_id_is_gone(&file->build_id))
		pd_image_judge(
			image, PD_MISMATCHED,
			"it was replaced during the recording, and the build that ran is gone");
	else if (is_misnamed_vdso(image->symbols->names, mapping, origin))
		say_vdso_was_not_kept(image);
	else if (file->build_id.length)
		open_by_id(image, &wanted, file, origin);
	else if (file->kind == PD_FILE_VDSO)
		open_own_vdso(image, &wanted, origin);
	else if (wanted.path[0] == '/')
		open_by_path(image, &wanted, file, origin, time);
	else
		say_unopened(image, ENOENT);
}
