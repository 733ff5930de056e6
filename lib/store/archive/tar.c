#include "store/archive/tar.h"

#include "base/gzip_writer.h"
#include "store/prune.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <unistd.h>

enum {
	BLOCK_SIZE = 256 << 10,
	LEVEL = 2,
};

struct pd_tar {
	struct archive *archive;
	struct archive_entry *header;
	struct pd_gzip_writer *gzip;
	struct pd_output *output;
	char block[BLOCK_SIZE];
};

static la_ssize_t compress_bytes(struct archive *archive, void *context, const void *bytes,
				 size_t size)
{
	struct pd_tar *tar = context;

	(void)archive;
	/* After a failure, libarchive's closing blocks must not make the archive look whole. */
	if (tar->output->diag->failed ||
	    !pd_gzip_writer_put(tar->gzip, (struct pd_text){ bytes, size }))
		return -1;
	return (la_ssize_t)size;
}

static bool check(const struct pd_tar *tar, bool succeeded)
{
	return succeeded || pd_fail(tar->output->diag, "%s: cannot write: %s", tar->output->name,
				    archive_error_string(tar->archive) ?: "libarchive failed");
}

bool pd_tar_new(struct pd_tar **made, struct pd_output *output, struct pd_crew *crew)
{
	struct pd_tar *tar = *made = PD_NEW(pd_tar);

	tar->output = output;
	tar->gzip = pd_gzip_writer_new(output, LEVEL, crew);
	if (!(tar->archive = archive_write_new()) || !(tar->header = archive_entry_new()))
		pd_out_of_memory();
	/* GNU's format takes names of any length as bytes, in any locale. */
	return check(tar,
		     !archive_write_set_format_gnutar(tar->archive) &&
			     !archive_write_set_bytes_per_block(tar->archive, 0) &&
			     !archive_write_open(tar->archive, tar, NULL, compress_bytes, NULL));
}

void pd_tar_free(struct pd_tar *tar)
{
	archive_write_free(tar->archive);
	archive_entry_free(tar->header);
	pd_gzip_writer_free(tar->gzip);
	free(tar);
}

static bool write_header(struct pd_tar *tar, const char *name, mode_t mode, off_t size,
			 const char *target)
{
	archive_entry_copy_pathname(tar->header, name);
	archive_entry_copy_symlink(tar->header, target);
	archive_entry_set_mode(tar->header, mode);
	archive_entry_set_size(tar->header, size);
	archive_entry_set_mtime(tar->header, PD_ARCHIVED_TIME, 0);
	return check(tar, archive_write_header(tar->archive, tar->header) >= ARCHIVE_WARN);
}

static bool write_block(struct pd_tar *tar, const char *name, struct pd_text block, uint64_t done,
			uint64_t size)
{
	pd_progress(tar->output->diag, name, done, size);
	return check(tar, archive_write_data(tar->archive, block.bytes, block.length) ==
				  (la_ssize_t)block.length);
}

bool pd_tar_add_bytes(struct pd_tar *tar, const char *name, mode_t mode, struct pd_text bytes)
{
	if (!write_header(tar, name, S_IFREG | mode, (off_t)bytes.length, NULL))
		return false;
	for (size_t done = 0; done < bytes.length; done += BLOCK_SIZE) {
		struct pd_text block = { bytes.bytes + done,
					 PD_MIN(BLOCK_SIZE, bytes.length - done) };

		if (!write_block(tar, name, block, done, bytes.length))
			return false;
	}
	return true;
}

bool pd_tar_add_fd(struct pd_tar *tar, const char *name, mode_t mode, int fd)
{
	struct pd_diag *diag = tar->output->diag;
	struct stat status;
	ssize_t got;

	if (fstat(fd, &status))
		return pd_fail_errno(diag, "%s: cannot read", name);
	if (!write_header(tar, name, S_IFREG | mode, status.st_size, NULL))
		return false;
	for (off_t done = 0; done < status.st_size; done += got) {
		got = TEMP_FAILURE_RETRY(
			pread(fd, tar->block, PD_MIN(BLOCK_SIZE, status.st_size - done), done));
		if (got < 0)
			return pd_fail_errno(diag, "%s: cannot read", name);
		if (!got)
			return pd_fail(diag, "%s: it shrank while it was being read; try again",
				       name);
		if (!write_block(tar, name, (struct pd_text){ tar->block, got }, done,
				 status.st_size))
			return false;
	}
	return true;
}

bool pd_tar_add_link(struct pd_tar *tar, const char *name, const char *target)
{
	return write_header(tar, name, S_IFLNK | 0777, 0, target);
}

bool pd_tar_finish(struct pd_tar *tar)
{
	return check(tar, !archive_write_close(tar->archive)) && pd_gzip_writer_finish(tar->gzip);
}
