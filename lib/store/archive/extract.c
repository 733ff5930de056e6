#include "store/archive/extract.h"

#include "base/file.h"
#include "store/archive/member_role.h"
#include "store/entry_names.h"
#include "store/staging.h"

#include <elf.h>
#include <inttypes.h>
#include <unistd.h>

#define MAX_FILE_SIZE (UINT64_C(16) << 30)
#define MAX_KALLSYMS_SIZE (UINT64_C(256) << 20)
#define MAX_RECORDING_SIZE (UINT64_C(1) << 40)

struct good_file {
	struct pd_store_key key;
	struct pd_appraisal appraisal;
	size_t draft;
};

struct extractor {
	struct pd_extraction *job;
	const char *name;
	struct pd_staging staging;
	PD_VEC(struct good_file) good_files;
	int recording_fd;
	struct pd_diag *diag;
};

static void extractor_release(struct extractor *extractor)
{
	pd_close_at(&extractor->recording_fd);
	pd_staging_release(&extractor->staging);
	free(extractor->good_files.items);
}

static void refuse(const struct extractor *extractor, const struct pd_tar_member *member,
		   const char *why)
{
	pd_say(extractor->diag, PD_LOSS, "%s: %.*s: rejected: it %s", extractor->name,
	       PD_TEXT_ARGS(member->name), why);
}

static bool fail_to_write(const struct extractor *extractor)
{
	if (extractor->job->checks_only)
		return pd_fail_errno(extractor->diag, "%s: cannot keep a working copy (set TMPDIR)",
				     extractor->name);
	return pd_fail_errno(extractor->diag, "%s: cannot write", extractor->job->root);
}

static int create_file(struct extractor *extractor, enum pd_member member, mode_t mode)
{
	if (!extractor->job->checks_only)
		return pd_staging_create(&extractor->staging, member, mode, extractor->diag);
	int fd = pd_open_scratch();

	if (fd < 0)
		fail_to_write(extractor);
	return fd;
}

static void discard_file(const struct extractor *extractor)
{
	if (!extractor->job->checks_only)
		pd_staging_discard(&extractor->staging, extractor->staging.last);
}

/* Writes `block` and all after it. False unless the member was whole. */
static bool save_member(const struct extractor *extractor, struct pd_untar *untar,
			struct pd_text block, int fd)
{
	do {
		if (!pd_write_sparse(fd, block))
			return fail_to_write(extractor);
	} while (pd_untar_read(untar, &block));
	return pd_untar_state(untar) == PD_UNTAR_READING;
}

static void keep_file(struct extractor *extractor, const struct pd_role *role,
		      struct pd_appraisal appraisal)
{
	struct pd_build_list *builds = extractor->job->builds;
	PD_AUTO_FREE char *path = pd_path_of_entry(role->entry);
	pd_name name = pd_intern(builds->names, pd_text_of(path));
	struct good_file file = {
		.key = { .id = role->id,
			 .path = pd_name_text(builds->names, name),
			 .member = role->member },
		.appraisal = appraisal,
		.draft = extractor->staging.last,
	};

	pd_build_list_add(builds, &role->id, name);
	if (!extractor->job->checks_only &&
	    pd_store_wants(extractor->job->root, &file.key, appraisal))
		PD_PUSH(extractor->good_files, file);
	else
		discard_file(extractor);
}

static void take_entry_file(struct extractor *extractor, struct pd_untar *untar,
			    const struct pd_tar_member *member, const struct pd_role *role,
			    struct pd_text start)
{
	if (role->member != PD_MEMBER_KALLSYMS && !pd_member_is_jit(role->member) &&
	    !pd_text_starts(start, PD_TEXT(ELFMAG)))
		return refuse(extractor, member, "is not an ELF file");
	PD_AUTO_CLOSE int fd = create_file(extractor, role->member, member->mode);

	if (fd < 0 || !save_member(extractor, untar, start, fd))
		return;
	struct pd_appraisal appraisal = pd_member_appraise(fd, role->member, &role->id);

	if (appraisal.fault) {
		discard_file(extractor);
		return refuse(extractor, member, appraisal.fault);
	}
	pd_say(extractor->diag, PD_DETAIL, "%s: %.*s: %" PRIu64 " bytes", extractor->name,
	       PD_TEXT_ARGS(member->name), member->size);
	keep_file(extractor, role, appraisal);
}

static void take_recording(struct extractor *extractor, struct pd_untar *untar,
			   const struct pd_tar_member *member, struct pd_text start)
{
	bool is_first = !extractor->job->recording_count++;

	if (!extractor->job->recording)
		return pd_say(extractor->diag, PD_WARNING,
			      "%s: contains the recording %.*s; extract it with -x -o FILE",
			      extractor->name, PD_TEXT_ARGS(member->name));
	if (!is_first)
		return refuse(extractor, member, "is a second recording, and -o takes one");
	/* Of a cut recording, the part that came is still worth reading. */
	if ((extractor->recording_fd = create_file(extractor, PD_MEMBER_ELF, 0600)) >= 0)
		save_member(extractor, untar, start, extractor->recording_fd);
}

static bool starts_as_perf_data(struct pd_text start)
{
	return pd_text_starts(start, PD_TEXT("PERFILE2")) ||
	       pd_text_starts(start, PD_TEXT("2ELIFREP"));
}

static void take_file(struct extractor *extractor, struct pd_untar *untar,
		      const struct pd_tar_member *member, const struct pd_role *role)
{
	struct pd_text start = PD_TEXT("");

	if (!pd_untar_read(untar, &start) && pd_untar_state(untar) != PD_UNTAR_READING)
		return;
	if (role->kind == PD_ROLE_ENTRY_FILE)
		take_entry_file(extractor, untar, member, role, start);
	else if (role->kind == PD_ROLE_RECORDING || starts_as_perf_data(start))
		take_recording(extractor, untar, member, start);
	else
		refuse(extractor, member, "does not belong in a build-id directory");
}

/* The next header lies beyond all those bytes, so there is no going on. */
static bool check_size(const struct extractor *extractor, const struct pd_tar_member *member,
		       const struct pd_role *role)
{
	uint64_t limit = role->kind != PD_ROLE_ENTRY_FILE     ? MAX_RECORDING_SIZE
			 : role->member == PD_MEMBER_KALLSYMS ? MAX_KALLSYMS_SIZE
							      : MAX_FILE_SIZE;

	return member->size <= limit ||
	       pd_fail(extractor->diag,
		       "%s: %.*s: its %" PRIu64 " bytes are over the limit of %" PRIu64
		       " MiB, so none of the archive is used",
		       extractor->name, PD_TEXT_ARGS(member->name), member->size, limit >> 20);
}

static void take_members(struct extractor *extractor, struct pd_untar *untar, bool is_inner)
{
	struct pd_tar_member member;

	while (!extractor->diag->failed && pd_untar_next(untar, &member)) {
		struct pd_role role = pd_role_of(&member);

		if (!check_size(extractor, &member, &role))
			return;
		if (role.kind == PD_ROLE_REFUSED) {
			refuse(extractor, &member, role.refusal);
		} else if (role.kind == PD_ROLE_INNER_ARCHIVE && !is_inner) {
			PD_AUTO(pd_untar) inner = pd_untar_new_inside(untar);

			take_members(extractor, inner, true);
		} else if (role.may_be_compressed && member.size) {
			PD_AUTO(pd_untar) unpacked = pd_untar_new_unpacked(untar);

			take_file(extractor, unpacked, &member, &role);
		} else if (role.kind != PD_ROLE_SCAFFOLDING) {
			take_file(extractor, untar, &member, &role);
		}
	}
}

static bool write_recording(const struct extractor *extractor)
{
	struct pd_output *output = extractor->job->recording;
	off_t offset = 0;

	for (ssize_t got;
	     (got = pread(extractor->recording_fd, pd_buf_room(&output->buf, PD_OUTPUT_BLOCK),
			  PD_OUTPUT_BLOCK, offset));
	     offset += got) {
		if (got < 0)
			return pd_fail_errno(extractor->diag, "%s: cannot read",
					     extractor->job->root);
		output->buf.length += got;
		if (!pd_output_drain(output))
			return false;
	}
	return true;
}

bool pd_extract(struct pd_extraction *extraction, const char *path, struct pd_diag *diag)
{
	PD_AUTO(pd_source) source = NULL;

	if (!pd_source_open(&source, path, diag))
		return false;
	if (!pd_source_fill(source, 1) && !source->is_cut)
		return pd_fail(diag, "%s: the input is empty", source->name);
	PD_AUTO(pd_untar) untar = pd_untar_new(source);
	PD_LOCAL(extractor) extractor = { .job = extraction,
					  .name = source->name,
					  .staging = pd_staging_in(extraction->root),
					  .recording_fd = -1,
					  .diag = diag };

	take_members(&extractor, untar, false);
	PD_EACH (file, extractor.good_files)
		if (!diag->failed)
			pd_staging_commit(&extractor.staging, file->draft, &file->key,
					  file->appraisal, diag);
	return !diag->failed && (extractor.recording_fd < 0 || write_recording(&extractor));
}
