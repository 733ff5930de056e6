#include "store/archive/pack.h"

#include "base/file.h"
#include "store/archive/member_role.h"
#include "store/archive/slim_elf.h"
#include "store/archive/tar.h"
#include "store/buildids/gather.h"
#include "store/buildids/hits.h"
#include "store/entry_names.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct packer {
	const struct pd_pack_options *options;
	struct pd_tar *tar; /* NULL: into `root` */
	const char *root;
	struct pd_keyset packed; /* ids */
	struct pd_diag *diag;
};

static void packer_release(struct packer *packer)
{
	pd_keyset_release(&packer->packed);
}

static bool is_packed(const struct packer *packer, const struct pd_build_id *id)
{
	return pd_keyset_find(&packer->packed, id->bytes, PD_BUILD_ID_MAX) != PD_NO_KEY;
}

static bool put_in_tar(struct pd_tar *tar, const struct pd_store_key *key, struct pd_text bytes,
		       bool ends_entry)
{
	PD_AUTO_FREE char *entry = pd_entry_name(key->path, &key->id);
	PD_AUTO_FREE char *name = pd_format("%s/%s", entry, pd_member_name(key->member));
	PD_AUTO_FREE char *link = pd_link_name(&key->id);
	PD_AUTO_FREE char *target = pd_format(PD_LINK_TO_ROOT "%s", entry);

	return pd_tar_add_bytes(tar, name, key->member == PD_MEMBER_KALLSYMS ? 0600 : 0644,
				bytes) &&
	       (!ends_entry || pd_tar_add_link(tar, link, target));
}

static bool pack_piece(struct packer *packer, const struct pd_piece *piece, bool ends_entry)
{
	PD_LOCAL(pd_buf) slim = { 0 };
	struct pd_text bytes = piece->bytes;

	if (packer->options->symbols_only && piece->elf && piece->key.member != PD_MEMBER_VDSO &&
	    pd_slim_copy(piece->elf, &slim))
		bytes = pd_buf_text(&slim);
	pd_say(packer->diag, PD_DETAIL, "%.*s: %s, %zu bytes", PD_TEXT_ARGS(piece->key.path),
	       pd_member_name(piece->key.member), bytes.length);
	if (ends_entry)
		pd_keyset_add(&packer->packed, piece->key.id.bytes, PD_BUILD_ID_MAX);
	return packer->tar ? put_in_tar(packer->tar, &piece->key, bytes, ends_entry)
			   : pd_store_add_bytes(packer->root, &piece->key, bytes, packer->diag);
}

static bool pack_gathering(struct packer *packer, const struct pd_gathering *gathering)
{
	const struct pd_piece *end = gathering->pieces + gathering->count;

	for (const struct pd_piece *piece = gathering->pieces; piece < end; piece++) {
		bool ends_entry =
			piece + 1 == end || !pd_build_id_equal(&piece->key.id, &piece[1].key.id);

		if (!is_packed(packer, &piece->key.id) && !pack_piece(packer, piece, ends_entry))
			return false;
	}
	return true;
}

/* A table carries no id, so it can be vouched for only if there is no doubt whose it is. */
static bool check_kallsyms(const struct pd_build_list *list, const char *kallsyms,
			   struct pd_diag *diag)
{
	const struct pd_build_id *kernel = NULL;

	for (size_t i = 0; kallsyms && i < list->builds.count; i++) {
		const struct pd_build *build = &list->builds.items[i];

		if (!pd_build_takes_vouched_table(build))
			continue;
		if (kernel && !pd_build_id_equal(kernel, &build->id))
			return pd_fail_usage(diag,
					     "--kallsyms: the input has more than one kernel");
		kernel = &build->id;
	}
	return true;
}

/* One build may be listed under several paths, and be found at only one of them. */
static bool pack_builds(struct packer *packer, struct pd_build_list *list,
			const struct pd_finder *finder, bool even_if_lacking)
{
	struct pd_gather_options options = { .with_dwarf = !packer->options->symbols_only,
					     .kallsyms = finder->options.kallsyms };

	PD_EACH (build, list->builds) {
		PD_LOCAL(pd_gathering) gathering = { 0 };

		if (is_packed(packer, &build->id))
			continue;
		pd_gather(finder, build, options, &gathering);
		if (gathering.lack && !even_if_lacking)
			continue;
		if (gathering.lack)
			pd_say(packer->diag, PD_LOSS, "%s: build %s is missing: %s",
			       build->path.length ? build->path.bytes : "-",
			       pd_build_id_hex(&build->id).text, gathering.lack);
		if (!pack_gathering(packer, &gathering))
			return false;
	}
	return true;
}

static bool pack_inputs(struct packer *packer, const struct pd_input_options *inputs)
{
	PD_AUTO(pd_names) names = pd_names_new();
	PD_LOCAL(pd_build_list) list = { .names = names };
	PD_AUTO(pd_finder) finder = NULL;
	bool allow_empty = packer->options->allow_empty;

	if (!pd_finder_new(&finder, &inputs->symbols, packer->diag) ||
	    !pd_read_builds(&list, inputs, PD_HITS_OF_STACK,
			    allow_empty ? PD_EMPTY_IS_A_LIST : PD_EMPTY_NEEDS_ASKING,
			    packer->diag) ||
	    !check_kallsyms(&list, inputs->symbols.kallsyms, packer->diag))
		return false;
	/* perf record keeps no id for a file that held only callers, so that much is routine. */
	pd_say_builds_without_id(
		&list, inputs->symbols.strict ? PD_TOUCHED_BY_CALLER : PD_TOUCHED_BY_SAMPLE,
		packer->diag);
	if (!list.builds.count && !allow_empty)
		pd_say(packer->diag, PD_WARNING, "the input calls for no file, so none is packed");
	return pack_builds(packer, &list, finder, false) &&
	       pack_builds(packer, &list, finder, true);
}

/* The recording is read twice, and its size comes before it in the archive: it must be a file. */
static int hold_recording(const char *path, struct pd_diag *diag)
{
	bool is_standard = !strcmp(path, "-");
	PD_AUTO_CLOSE int from = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (from < 0 || fstat(from, &status))
		return pd_fail_errno(diag, "%s: cannot open", path), -1;
	if (S_ISDIR(status.st_mode))
		return pd_fail(diag, "%s: --with-data takes a file; make one with pd-cat -b", path),
		       -1;
	if (S_ISREG(status.st_mode))
		return dup(from);
	int copy = pd_open_scratch();
	char block[PIPE_BUF * 16];
	ssize_t got = -1;

	while (copy >= 0 && (got = TEMP_FAILURE_RETRY(read(from, block, sizeof(block)))) > 0 &&
	       pd_write_all(copy, block, got))
		continue;
	if (!got)
		return copy;
	pd_fail_errno(diag, "%s: cannot keep a working copy (set TMPDIR)", path);
	pd_close_at(&copy);
	return -1;
}

static bool pack_with_recording(struct packer *packer, const struct pd_input_options *inputs)
{
	const char *path = inputs->paths[0];
	PD_AUTO_CLOSE int fd = hold_recording(path, packer->diag);
	PD_AUTO_FREE char *name = pd_recording_member_name(path);
	PD_AUTO(pd_source) source = NULL;
	struct pd_input_options held = *inputs;

	if (fd < 0 || lseek(fd, 0, SEEK_SET) ||
	    !pd_source_borrow(&source, fd, strcmp(path, "-") ? path : "standard input",
			      packer->diag))
		return false;
	if (!pd_is_stream_and_no_list(source))
		return pd_fail(packer->diag, "%s: --with-data needs a recording, and this is none",
			       source->name);
	held.source = source;
	return pack_inputs(packer, &held) && pd_tar_add_fd(packer->tar, name, 0600, fd);
}

bool pd_pack(const struct pd_input_options *inputs, const struct pd_pack_options *options,
	     struct pd_output *output)
{
	PD_AUTO(pd_tar) tar = NULL;

	if (!pd_tar_new(&tar, output))
		return false;
	PD_LOCAL(packer) packer = { .options = options, .tar = tar, .diag = output->diag };

	return (options->with_data ? pack_with_recording(&packer, inputs)
				   : pack_inputs(&packer, inputs)) &&
	       pd_tar_finish(tar);
}

bool pd_pack_into_store(const struct pd_input_options *inputs,
			const struct pd_pack_options *options, const char *root,
			struct pd_diag *diag)
{
	PD_LOCAL(packer) packer = { .options = options, .root = root, .diag = diag };

	return pack_inputs(&packer, inputs);
}
