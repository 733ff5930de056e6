#include "format/perfdata/digest.h"

#include "base/cursor.h"
#include "format/perfdata/header.h"

#include <unistd.h>
#include <zlib.h>

enum {
	MAX_SIZE = 1 << 20
};

void pd_put_digest(struct pd_buf *body, const struct pd_digest *digest)
{
	pd_put_u64(body, digest->first_date);
	pd_put_u64(body, digest->last_date);
	pd_put_text(body, digest->fields);
	pd_put_char(body, 0);
	PD_EACH (event, digest->events) {
		pd_put_u64(body, event->tally.samples);
		pd_put_u64(body, event->tally.period);
		pd_put_text(body, event->name);
		pd_put_char(body, 0);
	}
	pd_put_u32(body, crc32(0, (const Bytef *)body->bytes, body->length));
}

static bool read_at(int fd, void *into, size_t size, uint64_t offset)
{
	return pread(fd, into, size, (off_t)offset) == (ssize_t)size;
}

static bool read_body(struct pd_buf *body, const char *path)
{
	struct pd_file_header header;
	struct pd_file_section section;
	struct stat status;
	PD_AUTO_CLOSE int fd = pd_open_native_file(path, &header, &status);

	if (fd < 0 || !(header.features[PD_FEATURE_DIGEST / 64] >> PD_FEATURE_DIGEST % 64 & 1))
		return false;
	uint64_t size = status.st_size, others = 0;

	for (size_t i = 0; i < PD_COUNT(header.features); i++)
		others += __builtin_popcountll(header.features[i]);
	if (!read_at(fd, &section, sizeof(section),
		     header.data.offset + header.data.size + (others - 1) * sizeof(section)) ||
	    section.size > MAX_SIZE || section.offset != size - section.size)
		return false;
	body->length = 0;
	pd_put_repeated(body, 0, section.size);
	return read_at(fd, body->bytes, section.size, section.offset);
}

bool pd_digest_parse(struct pd_digest *digest, struct pd_text bytes)
{
	if (bytes.length < sizeof(uint32_t))
		return false;
	bytes.length -= sizeof(uint32_t);
	if (PD_LOAD(uint32_t, bytes.bytes + bytes.length) !=
	    crc32(0, (const Bytef *)bytes.bytes, bytes.length))
		return false;
	struct pd_cursor body = pd_cursor_over(bytes, false);

	digest->first_date = pd_take_u64(&body);
	digest->last_date = pd_take_u64(&body);
	digest->fields = pd_take_string(&body);
	for (digest->events.count = 0; body.left && !body.overrun;) {
		struct pd_digest_event event = { .tally.samples = pd_take_u64(&body) };

		event.tally.period = pd_take_u64(&body);
		event.name = pd_take_string(&body);
		if (!event.name.length)
			return false;
		PD_PUSH(digest->events, event);
	}
	return !body.overrun;
}

bool pd_digest_read(struct pd_digest *digest, const char *path)
{
	return read_body(&digest->bytes, path) &&
	       pd_digest_parse(digest, pd_buf_text(&digest->bytes));
}

void pd_digest_release(struct pd_digest *digest)
{
	free(digest->events.items);
	pd_buf_release(&digest->bytes);
}
