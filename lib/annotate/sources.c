#include "annotate/sources.h"

#include "base/file.h"

#include <md5.h>

enum {
	LARGEST_FILE = 256 << 20,
	EARLIEST_REAL_TIME = 2, /* builds that are to be reproducible are stamped 0 or 1 */
};

struct search {
	struct pd_source_file *file;
	struct pd_text checksum;
	time_t built; /* at the latest; 0: not known */
};

void pd_sources_release(struct pd_sources *sources)
{
	PD_EACH (file, sources->files) {
		free((*file)->path);
		pd_buf_release(&(*file)->contents);
		free((*file)->lines.items);
		free(*file);
	}
	free(sources->files.items);
	pd_keyset_release(&sources->keys);
}

static bool has_checksum(struct pd_text contents, struct pd_text checksum)
{
	uint8_t sum[MD5_DIGEST_LENGTH];
	MD5_CTX context;

	MD5Init(&context);
	MD5Update(&context, (const uint8_t *)contents.bytes, contents.length);
	MD5Final(sum, &context);
	return pd_text_equal((struct pd_text){ (const char *)sum, sizeof(sum) }, checksum);
}

/* Keeps the first file that is there, unless a later one has the checksum. True ends the search. */
static bool try(struct search *search, const char *folder, struct pd_text rest)
{
	bool needs_slash = *folder && !pd_text_starts(rest, PD_TEXT("/"));
	PD_AUTO_FREE char *path =
		pd_format("%s%s%.*s", folder, needs_slash ? "/" : "", PD_TEXT_ARGS(rest));
	PD_LOCAL(pd_buf) contents = { 0 };
	struct pd_source_file *file = search->file;
	struct stat status;

	/* The files of /proc have no size, and reading one may never end. */
	if (stat(path, &status) || !status.st_size || status.st_size > LARGEST_FILE ||
	    !pd_read_file(path, &contents))
		return false;
	bool fails =
		search->checksum.length && !has_checksum(pd_buf_text(&contents), search->checksum);

	if (fails && file->path)
		return false;
	free(file->path);
	pd_buf_release(&file->contents);
	*file = (struct pd_source_file){ .path = PD_MOVE(path), .contents = contents };
	contents = (struct pd_buf){ 0 };
	if (fails)
		file->doubt = "does not match the checksum that the compiler recorded";
	else if (!search->checksum.length && search->built && status.st_mtime > search->built)
		file->doubt = "is newer than the build";
	return !fails;
}

static void find(const struct pd_sources *sources, struct search *search, struct pd_text path)
{
	struct pd_text rest = path, folder_name;

	do
		PD_EACH (folder, sources->folders->list)
			if (try(search, *folder, rest))
				return;
	while (pd_text_split(&rest, '/', &folder_name) && rest.length);
	if (!sources->symfs || !try(search, sources->symfs, path))
		try(search, "", path);
}

static time_t earlier(time_t time, const struct pd_elf_file *file)
{
	time_t written = file ? file->status.st_mtime : 0;

	return written >= EARLIEST_REAL_TIME && (!time || written < time) ? written : time;
}

static void split_lines(struct pd_source_file *file)
{
	struct pd_text rest = pd_without_byte_order_mark(pd_buf_text(&file->contents)), line;

	while (rest.length && pd_text_split(&rest, '\n', &line)) {
		line.length -= pd_text_ends(line, PD_TEXT("\r"));
		PD_PUSH(file->lines, line);
	}
}

const struct pd_source_file *pd_source_file_of(struct pd_sources *sources, struct pd_text path,
					       const struct pd_hit_function *function,
					       uint64_t address)
{
	const struct pd_elf_build *build =
		function->address_kind == PD_ELF_ADDRESS ? function->image->build : NULL;
	PD_LOCAL(pd_buf) key = { 0 };

	pd_put_u64(&key, (uintptr_t)build);
	pd_put_text(&key, path);

	struct pd_source_file **slot =
		PD_SLOT(sources->files, pd_keyset_add(&sources->keys, key.bytes, key.length));

	if (*slot)
		return *slot;
	struct search search = { .file = *slot = PD_NEW(pd_source_file),
				 .built = function->recorded };

	if (build) {
		search.built =
			earlier(earlier(search.built, build->files.code), build->files.debug);
		search.checksum =
			pd_debug_info_checksum(pd_image_debug_info(function->image), address, path);
	}
	find(sources, &search, path);
	if (search.file->path && !build)
		search.file->doubt = search.file->doubt ?: "cannot be checked without the binary";
	if (search.file->contents.length)
		split_lines(search.file);
	return search.file;
}
