#include "store/archive/untar.h"

#include "base/decompressor.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>

enum {
	BLOCK_SIZE = 64 << 10,
	TAR_RECORD_SIZE = 512,
};

struct pd_untar {
	struct archive *archive;
	struct pd_source *source;
	struct pd_untar *outer; /* or NULL */
	enum pd_untar_state state;
	bool input_ended, has_member;
	uint64_t
		given; /* bytes of members, inner ones too; a sparse one gives more than it holds */
	char block[BLOCK_SIZE];
};

static la_ssize_t supply_bytes(struct archive *archive, void *context, const void **bytes)
{
	struct pd_untar *untar = context;
	struct pd_text block = PD_TEXT("");

	(void)archive;
	if (untar->outer) {
		pd_untar_read(untar->outer, &block);
	} else if (pd_source_fill(untar->source, 1)) {
		block = untar->source->window;
		pd_source_consume(untar->source, block.length);
	}
	untar->input_ended = !block.length;
	*bytes = block.bytes;
	return (la_ssize_t)block.length;
}

/* Works out why libarchive has stopped, and says so. */
static bool stop(struct pd_untar *untar, const char *why)
{
	const struct pd_source *source = untar->source;
	uint64_t offset = archive_filter_bytes(untar->archive, 0);
	bool is_cut = untar->input_ended && !source->is_corrupt && !source->diag->failed;

	untar->state = is_cut && untar->has_member ? PD_UNTAR_CUT : PD_UNTAR_DAMAGED;
	if (is_cut && untar->outer && untar->outer->state == PD_UNTAR_CUT)
		untar->state = PD_UNTAR_CUT;
	else if (untar->state == PD_UNTAR_CUT)
		pd_say(source->diag, PD_LOSS,
		       "%s: offset 0x%" PRIx64 ": the archive is truncated; copy it again",
		       source->name, offset);
	else if (!untar->has_member && !source->is_cut && !untar->outer)
		pd_fail(source->diag, "%s: this is not a tar archive, or its start is damaged",
			source->name);
	else
		pd_fail(source->diag,
			"%s: offset 0x%" PRIx64
			": the archive is damaged (%s), so none of it is used",
			source->name, offset, source->is_corrupt ? "bad compression" : why);
	return false;
}

static bool stop_at_error(struct pd_untar *untar)
{
	return stop(untar, archive_error_string(untar->archive) ?: "unreadable");
}

static struct pd_untar *prepare(struct pd_source *source, struct pd_untar *outer)
{
	struct pd_untar *untar = PD_NEW(pd_untar);

	untar->source = source;
	untar->outer = outer;
	if (!(untar->archive = archive_read_new()))
		pd_out_of_memory();
	archive_read_support_filter_xz(untar->archive);
	return untar;
}

/* The source takes off gzip and zstd: libarchive would not check gzip's CRC. */
static struct pd_untar *open_as_tar(struct pd_untar *untar)
{
	archive_read_support_filter_bzip2(untar->archive);
	archive_read_support_format_tar(untar->archive);
	/* Reading on past the end mark is what reaches the last checksum. */
	archive_read_set_format_option(untar->archive, "tar", "read_concatenated_archives", "1");
	if (archive_read_open(untar->archive, untar, NULL, supply_bytes, NULL))
		stop_at_error(untar);
	return untar;
}

struct pd_untar *pd_untar_new(struct pd_source *source)
{
	return open_as_tar(prepare(source, NULL));
}

struct pd_untar *pd_untar_new_inside(struct pd_untar *outer)
{
	return open_as_tar(prepare(outer->source, outer));
}

struct pd_untar *pd_untar_new_unpacked(struct pd_untar *outer)
{
	struct pd_untar *untar = prepare(outer->source, outer);
	struct archive_entry *header;

	untar->has_member = true;
	archive_read_support_filter_gzip(untar->archive);
	archive_read_support_filter_zstd(untar->archive);
	archive_read_support_format_raw(untar->archive);
	if (archive_read_open(untar->archive, untar, NULL, supply_bytes, NULL) ||
	    archive_read_next_header(untar->archive, &header))
		stop_at_error(untar);
	return untar;
}

void pd_untar_free(struct pd_untar *untar)
{
	archive_read_free(untar->archive);
	free(untar);
}

/* False past the limit. */
static bool count_given(struct pd_untar *untar, size_t size)
{
	while (untar->outer)
		untar = untar->outer;
	untar->given += size;
	return untar->given <=
	       PD_EXPANSION_ALLOWANCE + PD_MAX_EXPANSION * untar->source->bytes_read;
}

bool pd_untar_read(struct pd_untar *untar, struct pd_text *block)
{
	if (untar->state != PD_UNTAR_READING)
		return false;
	la_ssize_t got = archive_read_data(untar->archive, untar->block, BLOCK_SIZE);

	if (got <= 0)
		return got < 0 && stop_at_error(untar);
	if (!count_given(untar, got)) {
		untar->state = PD_UNTAR_DAMAGED;
		return pd_fail(
			untar->source->diag,
			"%s: it expands by more than the limit of %d times, so none of it is "
			"used",
			untar->source->name, PD_MAX_EXPANSION);
	}
	*block = (struct pd_text){ untar->block, got };
	return true;
}

static bool finish(struct pd_untar *untar)
{
	int64_t end_mark_size = archive_filter_bytes(untar->archive, 0) -
				archive_read_header_position(untar->archive);

	if (end_mark_size < TAR_RECORD_SIZE || untar->source->is_cut || untar->source->diag->failed)
		return stop(untar, "it has no end mark");
	untar->state = PD_UNTAR_WHOLE;
	return false;
}

bool pd_untar_next(struct pd_untar *untar, struct pd_tar_member *member)
{
	struct archive_entry *header;
	struct pd_text unread;

	/* Read, not skipped, so that it counts against the limit. */
	while (untar->has_member && pd_untar_read(untar, &unread))
		continue;
	if (untar->state != PD_UNTAR_READING)
		return false;
	int result = archive_read_next_header(untar->archive, &header);

	if (result == ARCHIVE_EOF)
		return finish(untar);
	if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
		return stop_at_error(untar);
	const char *hard_link = archive_entry_hardlink(header);

	untar->has_member = true;
	*member = (struct pd_tar_member){
		.name = pd_text_of(archive_entry_pathname(header) ?: ""),
		.target = pd_text_of(hard_link ?: archive_entry_symlink(header) ?: ""),
		.mode = archive_entry_mode(header),
		.is_hard_link = hard_link,
		.size = archive_entry_size(header),
	};
	return true;
}

enum pd_untar_state pd_untar_state(const struct pd_untar *untar)
{
	return untar->state;
}
