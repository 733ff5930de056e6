#include "base/source.h"

#include "base/clock.h"
#include "base/decompressor.h"
#include "base/file.h"
#include "base/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	READ_SIZE = 128 << 10,
	/*
	 * A large buffer starts just past a page's start. Some AMD CPUs take three times as long to
	 * read into the first 32 bytes of a page, unless it is the very first.
	 */
	READ_OFFSET = 64,
	MAGIC_SIZE = 4,
	TAIL_SIZE = 1024,
	PATCHED_SIZE = 104, /* perf.data's header, which a recorder rewrites as the file grows */
};

static void read_tail(const struct pd_source *source, struct pd_buf *tail)
{
	off_t end = source->status.st_size, start = PD_MAX(end - TAIL_SIZE, (off_t)PATCHED_SIZE);

	if (start >= end)
		return;
	if (source->fd < 0) {
		pd_put(tail, source->mapping.bytes + start, end - start);
		return;
	}
	ssize_t got = pread(source->fd, pd_buf_room(tail, TAIL_SIZE), end - start, start);

	tail->length = PD_MAX(got, (ssize_t)0);
}

bool pd_source_fail_changed(struct pd_source *source)
{
	return pd_fail(source->diag, "%s: the file changed while it was being read", source->name);
}

bool pd_source_check_unchanged(struct pd_source *source, bool is_done)
{
	const struct stat *then = &source->status;
	PD_LOCAL(pd_buf) tail = { 0 };
	struct stat now;

	/* Files in /proc have no size. One that was removed or renamed over stays as it was. */
	if (!S_ISREG(then->st_mode) || !then->st_size || source->is_copied ||
	    (source->fd < 0 ? stat(source->name, &now) : fstat(source->fd, &now)) ||
	    now.st_ino != then->st_ino)
		return true;
	bool was_written = now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
			   now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;

	/* A write that appends sets the time before the size, so give it until the end. */
	if (now.st_size < then->st_size ||
	    (is_done && was_written && now.st_size == then->st_size) ||
	    (source->fd < 0 && source->mapping.length < (uint64_t)then->st_size))
		return pd_source_fail_changed(source);
	if (!was_written && !is_done)
		return true;
	read_tail(source, &tail);
	return pd_text_equal(pd_buf_text(&tail), pd_buf_text(&source->tail)) ||
	       pd_source_fail_changed(source);
}

/* Appends what one read gives. False at the end. */
static bool read_plain(struct pd_source *source, struct pd_buf *into)
{
	bool is_file = S_ISREG(source->status.st_mode);

	if (!is_file && source->on_stall && !poll(&(struct pollfd){ source->fd, POLLIN, 0 }, 1, 0))
		source->on_stall(source->stall_context);
	ssize_t got = TEMP_FAILURE_RETRY(read(source->fd, pd_buf_room(into, READ_SIZE), READ_SIZE));

	if (got < 0)
		return pd_fail_errno(source->diag, "%s: cannot read", source->name);
	if (!pd_source_check_unchanged(source, !got))
		return false;
	into->length += got;
	source->bytes_read += got;
	pd_progress(source->diag, source->name, source->bytes_read,
		    is_file ? source->status.st_size : 0);
	return got;
}

static bool read_compressed(struct pd_source *source, struct pd_buf *into)
{
	PD_LOCAL(pd_buf) input = { 0 };
	size_t before = into->length;
	const char *fault;

	while (!(fault = pd_decompress(source->decompressor, into, READ_SIZE))) {
		if (into->length > before)
			return true;
		input.length = 0;
		if (!read_plain(source, &input))
			break;
		pd_decompressor_feed(source->decompressor, pd_buf_text(&input));
	}
	source->is_corrupt = fault;
	source->is_cut = fault || !pd_decompressor_is_whole(source->decompressor);
	if (source->is_cut && pd_source_check_unchanged(source, true) && !source->diag->failed)
		pd_say(source->diag, PD_LOSS, "%s: offset 0x%" PRIx64 ": cannot decompress: %s",
		       source->name, source->offset + into->length,
		       fault ? fault : "it is truncated");
	return false;
}

bool pd_source_fill(struct pd_source *source, size_t size)
{
	struct pd_buf *buffer = &source->buffer;

	if (source->window.length >= size || source->ended)
		return source->window.length >= size;
	size_t start = source->decompressor ? 0 : READ_OFFSET;

	buffer->length = 0;
	char *front = pd_buf_room(buffer, start) + start;

	if (source->window.length && source->window.bytes != front)
		memmove(front, source->window.bytes, source->window.length);
	buffer->length = start + source->window.length;
	while (buffer->length - start < size && !source->ended)
		source->ended = source->decompressor ? !read_compressed(source, buffer)
						     : !read_plain(source, buffer);
	memset(pd_buf_room(buffer, PD_SLACK), 0, PD_SLACK);
	source->window = pd_text_after(pd_buf_text(buffer), start);
	return source->window.length >= size;
}

/* Takes the time that it waited off `patience`. */
static bool await_bytes(struct pd_source *source, uint64_t *patience)
{
	struct pollfd input = { source->fd, POLLIN, 0 };

	if (poll(&input, 1, 0) > 0)
		return true;
	if (source->on_stall)
		source->on_stall(source->stall_context);
	uint64_t start = pd_clock_now(CLOCK_MONOTONIC);
	bool has_bytes = poll(&input, 1, (int)(*patience / (PD_NANOSECONDS / 1000))) > 0;
	uint64_t waited = pd_clock_now(CLOCK_MONOTONIC) - start;

	*patience -= PD_MIN(*patience, waited);
	return has_bytes;
}

void pd_source_read_ahead(struct pd_source *source, size_t size, uint64_t patience,
			  struct pd_buf *retired)
{
	if (source->ended)
		return;
	pd_buf_release(retired);
	*retired = source->buffer;
	source->buffer = (struct pd_buf){ 0 };
	pd_put_text(&source->buffer, source->window);
	memset(pd_buf_room(&source->buffer, PD_SLACK), 0, PD_SLACK);
	source->window = pd_buf_text(&source->buffer);
	while (source->window.length < size && await_bytes(source, &patience) &&
	       pd_source_fill(source, source->window.length + 1))
		;
}

static bool take_descriptor(struct pd_source **opened, int fd, const char *name,
			    struct pd_diag *diag)
{
	PD_AUTO(pd_source) source = PD_NEW(pd_source);

	source->diag = diag;
	source->name = name;
	source->fd = fd;
	if (source->fd < 0 || fstat(source->fd, &source->status))
		return pd_fail_errno(diag, "%s: cannot open", source->name);
	if (S_ISREG(source->status.st_mode))
		read_tail(source, &source->tail);
	pd_widen_pipe(source->fd);
	pd_source_fill(source, MAGIC_SIZE);
	enum pd_compression compression = pd_compression_of(source->window);

	if (compression != PD_PLAIN) {
		source->decompressor = pd_decompressor_new(compression);
		pd_decompressor_feed(source->decompressor, source->window);
		source->window.length = 0;
		source->ended = false;
	}
	if (diag->failed)
		return false;
	*opened = PD_MOVE(source);
	return true;
}

bool pd_source_borrow(struct pd_source **opened, int fd, const char *name, struct pd_diag *diag)
{
	return take_descriptor(opened, fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), name, diag);
}

bool pd_source_open(struct pd_source **opened, const char *path, struct pd_diag *diag)
{
	if (!strcmp(path, "-"))
		return pd_source_borrow(opened, STDIN_FILENO, "standard input", diag);
	return take_descriptor(opened, open(path, O_RDONLY | O_CLOEXEC), path, diag);
}

bool pd_source_open_regular(struct pd_source **opened, const char *path, struct pd_diag *diag)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return pd_fail(diag, "%s: this is not a regular file", path);
	return pd_source_open(opened, path, diag);
}

void pd_source_free(struct pd_source *source)
{
	if (source->mapping.length)
		munmap((void *)source->mapping.bytes, source->mapping.length);
	pd_close_at(&source->fd);
	pd_decompressor_free(source->decompressor);
	pd_buf_release(&source->buffer);
	pd_buf_release(&source->tail);
	free(source);
}

/* Reads on until the window holds a newline, the input ends or the line is too long. */
static const char *await_newline(struct pd_source *source)
{
	const char *newline = NULL;
	size_t searched;

	while (!newline && (searched = source->window.length) <= PD_MAX_LINE &&
	       pd_source_fill(source, searched + 1))
		newline = memchr(source->window.bytes + searched, '\n',
				 source->window.length - searched);
	return newline;
}

/* A file does end, so one that has proved to be of use is held to less. */
static bool has_idled_too_long(const struct pd_source *source)
{
	bool is_proven = source->useful_line && S_ISREG(source->status.st_mode);

	if (source->line_number - source->useful_line > PD_MAX_IDLE_LINES)
		return !is_proven || source->decompressor;
	return source->offset - source->useful_offset > PD_MAX_IDLE_BYTES && !is_proven;
}

static bool give_up(struct pd_source *source)
{
	if (source->useful_line)
		pd_say(source->diag, PD_LOSS,
		       "%s:%" PRIu64 ": stopped reading, as the %" PRIu64 " lines after this "
		       "one are not usable",
		       source->name, source->useful_line,
		       source->line_number - source->useful_line);
	else
		pd_fail(source->diag,
			"%s: this is neither perf.data nor any text that pd reads: gave up after %" PRIu64
			" lines",
			source->name, source->line_number);
	source->is_cut = source->ended = true;
	source->window.length = 0;
	return false;
}

/* The window starts with the line. It is looked over as a whole, which is far faster. */
static __attribute__((noinline)) void inspect_line(struct pd_source *source, struct pd_text line)
{
	size_t clean = pd_clean_length(source->window);

	source->line_is_clean = clean >= line.length;
	source->line_has_nul = !source->line_is_clean && memchr(line.bytes, '\0', line.length);
	source->clean_end = source->offset + clean;
}

bool pd_source_line(struct pd_source *source, struct pd_text *line)
{
	const char *newline = memchr(source->window.bytes, '\n', source->window.length);

	if (PD_UNLIKELY(!newline)) {
		newline = await_newline(source);
		if (!source->window.length || source->diag->failed)
			return false;
		if (has_idled_too_long(source))
			return give_up(source);
	}
	*line = source->window;
	if (newline)
		line->length = newline - line->bytes;
	source->line_number++;
	source->line_is_unfinished = !newline;
	if (PD_UNLIKELY(line->length > PD_MAX_LINE))
		return pd_fail(source->diag, "%s:%" PRIu64 ": the line is over the limit of %d MiB",
			       source->name, source->line_number, PD_MAX_LINE >> 20);
	if (PD_UNLIKELY(!source->offset) && (pd_text_starts(*line, PD_TEXT("\xff\xfe")) ||
					     pd_text_starts(*line, PD_TEXT("\xfe\xff"))))
		return pd_fail(source->diag,
			       "%s: the text is UTF-16; convert it with iconv -f UTF-16 -t UTF-8",
			       source->name);
	if (PD_UNLIKELY(source->offset + line->length >= source->clean_end))
		inspect_line(source, *line);
	pd_source_consume(source, line->length + !!newline);
	*line = pd_without_byte_order_mark(*line); /* on any line, since files are joined */
	while (PD_UNLIKELY(line->length && line->bytes[line->length - 1] == '\r'))
		line->length--;
	return true;
}

bool pd_source_is_plain_file(const struct pd_source *source)
{
	return S_ISREG(source->status.st_mode) && !source->decompressor && !source->offset &&
	       lseek(source->fd, 0, SEEK_CUR) == (off_t)source->bytes_read;
}

static bool spool(struct pd_source *source, int *fd)
{
	uint64_t offset = source->offset;
	bool copied = (*fd = pd_open_scratch()) >= 0;

	while (copied && pd_source_fill(source, 1)) {
		copied = pd_write_all(*fd, source->window.bytes, source->window.length);
		pd_source_consume(source, source->window.length);
	}
	source->offset = offset;
	if (!copied)
		pd_fail_errno(source->diag, "%s: cannot keep a working copy in $TMPDIR",
			      source->name);
	return !source->diag->failed;
}

bool pd_source_map(struct pd_source *source)
{
	PD_AUTO_CLOSE int copy = -1;

	if (source->mapping.bytes)
		return true;
	if (!pd_source_is_plain_file(source) && !spool(source, &copy))
		return false;
	int fd = copy < 0 ? source->fd : copy;
	off_t size = lseek(fd, 0, SEEK_END);
	void *bytes = MAP_FAILED;

	errno = EFBIG;
	if (size == (off_t)(size_t)size)
		bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : "";
	if (bytes == MAP_FAILED)
		return pd_fail_errno(source->diag, "%s: cannot map", source->name);
	source->window = source->mapping = (struct pd_text){ bytes, size };
	source->ended = true;
	source->is_copied = copy >= 0;
	return true;
}

void pd_source_close(struct pd_source *source)
{
	pd_close_at(&source->fd);
	source->fd = -1;
}

void pd_source_page_out(const struct pd_source *source, size_t start, size_t end,
			struct pd_pager *pager)
{
	if (start < end)
		pd_page_out_later(pager, source->mapping.bytes + start,
				  source->mapping.bytes + end);
}

void pd_source_forget(struct pd_source *source, const char *limit, struct pd_pager *pager)
{
	size_t end = (size_t)(limit - source->mapping.bytes) & -(size_t)getpagesize();

	pd_source_page_out(source, source->forgotten, end, pager);
	source->forgotten = PD_MAX(source->forgotten, end);
	pd_progress(source->diag, source->name, source->window.bytes - source->mapping.bytes,
		    source->mapping.length);
}
