#include "store/archive/pack.h"

#include "base/file.h"
#include "debuginfo/dwarf/split_search.h"
#include "store/archive/member_role.h"
#include "store/archive/slim_elf.h"
#include "store/archive/tar.h"
#include "store/buildids/gather.h"
#include "store/buildids/hits.h"
#include "store/entry_names.h"
#include "store/twins.h"
#include "stream/pump.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define CHANGED "%s: left out, as it changed while it was being read"

struct packed_twin {
	uint32_t fingerprint; /* the short form, or 0 */
	struct pd_text path;
};

struct packed_id {
	PD_VEC(struct packed_twin) twins;
};

struct packer {
	const struct pd_pack_options *options;
	struct pd_tar *tar; /* NULL: into `root` */
	const char *root;
	struct pd_keyset ids;
	PD_VEC(struct packed_id) packed; /* by the number of the id */
	struct pd_diag *diag;
};

static void packer_release(struct packer *packer)
{
	pd_keyset_release(&packer->ids);
	PD_EACH (id, packer->packed)
		free(id->twins.items);
	free(packer->packed.items);
}

static struct packed_id *packed_under(struct packer *packer, const struct pd_build_id *id)
{
	return PD_SLOT(packer->packed, pd_keyset_add(&packer->ids, id->bytes, PD_BUILD_ID_MAX));
}

static bool is_packed(struct packer *packer, const struct pd_build_id *id, uint32_t fingerprint)
{
	const struct packed_id *packed = packed_under(packer, id);

	PD_EACH (twin, packed->twins)
		if (!pd_short_fingerprints_clash(twin->fingerprint, fingerprint))
			return true;
	return false;
}

/* The layout is that of store/twins.h, so that tar can unpack it. */
static bool put_in_tar(struct packer *packer, const struct pd_store_key *key, struct pd_text bytes,
		       bool ends_entry)
{
	const struct packed_id *earlier = packed_under(packer, &key->id);
	PD_AUTO_FREE char *entry = pd_entry_name(key->path, &key->id);
	unsigned number = 1;

	PD_EACH (twin, earlier->twins)
		number += pd_text_equal(twin->path, key->path);

	PD_AUTO_FREE char *member = pd_twin_member_name(key->member, number);
	PD_AUTO_FREE char *name = pd_format("%s/%s", entry, member);
	PD_AUTO_FREE char *link =
		earlier->twins.count ? pd_twin_link_name(entry, &key->id) : pd_link_name(&key->id);
	PD_AUTO_FREE char *target = pd_format(PD_LINK_TO_ROOT "%s", entry);

	return pd_tar_add_bytes(packer->tar, name, key->member == PD_MEMBER_KALLSYMS ? 0600 : 0644,
				bytes) &&
	       (!ends_entry || number > 1 || pd_tar_add_link(packer->tar, link, target));
}

/*
 * What has gone into an archive cannot be taken back, so a mapped file is copied and then checked.
 */
static struct pd_text bytes_to_pack(const struct packer *packer, const struct pd_piece *piece,
				    struct pd_buf *copy)
{
	if (packer->options->symbols_only && piece->elf && piece->key.member != PD_MEMBER_VDSO &&
	    pd_slim_copy(piece->elf, copy))
		return pd_buf_text(copy);
	if (!piece->elf || !piece->elf->is_mapped)
		return piece->bytes;
	copy->length = 0;
	pd_elf_file_copy(piece->elf, copy);
	return pd_buf_text(copy);
}

static bool pack_gathering(struct packer *packer, const struct pd_gathering *gathering)
{
	const struct pd_piece *end = gathering->pieces + gathering->count;
	const struct pd_found *found = &gathering->found;

	for (const struct pd_piece *piece = gathering->pieces; piece < end; piece++) {
		const struct pd_store_key *key = &piece->key;
		bool ends_entry =
			piece + 1 == end || !pd_build_id_equal(&key->id, &piece[1].key.id);
		struct packed_twin twin = { .path = key->path };
		PD_LOCAL(pd_buf) copy = { 0 };

		if (found->code && pd_build_id_equal(&key->id, &found->build_id))
			twin.fingerprint = pd_fingerprint_shorten(found->code->fingerprint);
		if (is_packed(packer, &key->id, twin.fingerprint))
			continue;
		struct pd_text bytes = bytes_to_pack(packer, piece, &copy);
		const struct pd_elf_file *changed = pd_found_changed(found);

		if (changed) {
			pd_say(packer->diag, PD_LOSS, CHANGED, changed->path);
			return true;
		}
		pd_say(packer->diag, PD_DETAIL, "%.*s: %s, %zu bytes", PD_TEXT_ARGS(key->path),
		       pd_member_name(key->member), bytes.length);
		if (!(packer->tar ? put_in_tar(packer, key, bytes, ends_entry)
				  : pd_store_add_bytes(packer->root, key, bytes, packer->diag)))
			return false;
		struct packed_id *packed = packed_under(packer, &key->id);

		if (ends_entry)
			PD_PUSH(packed->twins, twin);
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

static bool pack_split_file(void *context, struct pd_elf_file *file, const struct pd_build_id *id)
{
	struct packer *packer = context;
	PD_LOCAL(pd_gathering) gathering = { 0 };

	if (is_packed(packer, id, 0))
		return true;
	pd_gather_split(file, id, &gathering);
	if (pd_elf_file_has_changed(file)) {
		pd_say(packer->diag, PD_LOSS, CHANGED, file->path);
		return true;
	}
	if (gathering.lack)
		pd_say(packer->diag, PD_WARNING, "split DWARF is left out: %s", gathering.lack);
	return pack_gathering(packer, &gathering);
}

static bool pack_build(struct packer *packer, const struct pd_build *build,
		       const struct pd_finder *finder, bool even_if_lacking)
{
	struct pd_gather_options options = { .with_dwarf = !packer->options->symbols_only,
					     .kallsyms = finder->options.kallsyms };
	PD_LOCAL(pd_gathering) gathering = { 0 };

	pd_gather(finder, build, options, &gathering);
	if (gathering.lack && !even_if_lacking)
		return true;
	if (gathering.lack)
		pd_say(packer->diag, PD_LOSS, "%s: build %s is missing: %s",
		       build->path.length ? build->path.bytes : "-",
		       pd_build_id_hex(&build->id).text, gathering.lack);
	return pack_gathering(packer, &gathering) &&
	       (!options.with_dwarf ||
		pd_visit_split_files(finder, &gathering.found, pack_split_file, packer));
}

/* One build may be listed under several paths, and be found at only one of them. */
static bool pack_builds(struct packer *packer, struct pd_build_list *list,
			const struct pd_finder *finder, bool even_if_lacking)
{
	PD_EACH (build, list->builds)
		if (!is_packed(packer, &build->id, build->fingerprint) &&
		    !pack_build(packer, build, finder, even_if_lacking))
			return false;
	return true;
}

/*
 * Where the input does not say which twin ran, all go in. The likeliest for each path goes first.
 */
static bool pack_twins(struct packer *packer, struct pd_build_list *list,
		       const struct pd_finder *finder, size_t most)
{
	bool is_packing = true;

	PD_EACH (build, list->builds) {
		struct pd_wanted wanted = { .build_id = build->id, .path = build->path.bytes };
		pd_fingerprints twins = build->fingerprint ? (pd_fingerprints){ 0 }
							   : pd_find_twins(finder, &wanted);

		for (size_t i = 0; is_packing && i < PD_MIN(twins.count, most); i++)
			is_packing = is_packed(packer, &build->id, twins.items[i]) ||
				     pack_build(packer,
						&(struct pd_build){ build->id, build->path,
								    twins.items[i] },
						finder, false);
		free(twins.items);
	}
	return is_packing;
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
		pd_say(packer->diag, PD_WARNING,
		       "the input needs no files, so the archive has none");
	return pack_builds(packer, &list, finder, false) && pack_twins(packer, &list, finder, 1) &&
	       pack_twins(packer, &list, finder, SIZE_MAX) &&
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

static int join_recordings(const struct pd_input_options *inputs, struct pd_diag *diag)
{
	PD_AUTO_CLOSE int fd = pd_open_scratch();
	PD_AUTO(pd_names) names = pd_names_new();
	struct pd_output copy = {
		.name = "a copy in $TMPDIR", .fd = fd, .can_seek = true, .diag = diag
	};
	struct pd_stream_options stream = { .inputs = *inputs };
	struct pd_writing writing = { .output = &copy, .has_several_inputs = true, .names = names };

	if (fd < 0)
		return pd_fail_errno(diag, "cannot keep a working copy in $TMPDIR"), -1;
	PD_AUTO(pd_sink) writer = pd_data_format_named(PD_FORMAT_PERF_DATA)->write(&writing);

	stream.inputs.symbols = (struct pd_symbol_options){ 0 };
	bool is_written = pd_pump(&stream, writer, names, diag) && pd_output_flush(&copy);

	pd_buf_release(&copy.buf);
	return is_written ? dup(fd) : -1;
}

static bool pack_with_recording(struct packer *packer, const struct pd_input_options *inputs)
{
	bool joins = inputs->path_count > 1;
	const char *path = joins ? "joined.data" : inputs->paths[0];
	PD_AUTO_CLOSE int fd =
		joins ? join_recordings(inputs, packer->diag) : hold_recording(path, packer->diag);
	PD_AUTO_FREE char *name = pd_recording_member_name(path);
	PD_AUTO(pd_source) source = NULL;
	struct pd_input_options held = *inputs;

	if (fd < 0 || lseek(fd, 0, SEEK_SET) ||
	    !pd_source_borrow(&source, fd, strcmp(path, "-") ? path : "standard input",
			      packer->diag))
		return false;
	if (!pd_is_stream_and_no_list(source))
		return pd_fail(packer->diag,
			       "%s: --with-data needs a recording, and this is not one",
			       source->name);
	held.source = source;
	held.paths = &path;
	held.path_count = 1;
	return pack_inputs(packer, &held) && pd_tar_add_fd(packer->tar, name, 0600, fd) &&
	       pd_source_check_unchanged(source, true);
}

bool pd_pack(const struct pd_input_options *inputs, const struct pd_pack_options *options,
	     struct pd_output *output)
{
	PD_AUTO(pd_tar) tar = NULL;

	if (!pd_tar_new(&tar, output, inputs->crew))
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
