#include "format/perfdata/ring_files.h"

#include <dirent.h>
#include <inttypes.h>

/* The number in data.N, or -1. */
static int64_t ring_number(const char *name)
{
	uint64_t number;

	return !strncmp(name, "data.", 5) && pd_parse_decimal(pd_text_of(name + 5), &number) &&
			       number <= INT32_MAX
		       ? (int64_t)number
		       : -1;
}

static int is_ring_file(const struct dirent *entry)
{
	return ring_number(entry->d_name) >= 0;
}

static void add_ring_file(struct pd_raw_reader *raw, const char *directory, const char *name)
{
	struct pd_recording *recording = raw->recording;
	PD_AUTO_FREE char *path = pd_format("%s/%s", directory, name);
	struct pd_source *source;

	if (pd_source_open_regular(&source, pd_arena_copy(&recording->arena, path, strlen(path)),
				   recording->source->diag)) {
		struct pd_framer framer = pd_framer_over(source, PD_TO_THE_END, recording->swap);

		framer.is_ring_file = true;
		PD_PUSH(raw->strands, (struct pd_strand){ .framer = framer });
		/* A directory may hold more files than a process may keep open. */
		if (pd_source_map(source))
			pd_source_close(source);
	}
}

void pd_add_ring_files(struct pd_raw_reader *raw, const char *directory)
{
	struct pd_diag *diag = raw->recording->source->diag;
	PD_AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(directory, &entries, is_ring_file, versionsort);
	int64_t expected = 0;

	if (count < 0)
		pd_fail_errno(diag, "%s: cannot list", directory);
	for (int i = 0; i < count; i++) {
		PD_AUTO_FREE struct dirent *entry = entries[i];

		if (ring_number(entry->d_name) > expected) {
			raw->recording->is_damaged = true;
			pd_say(diag, PD_LOSS,
			       "%s: data.%" PRId64 " is missing, so its samples are lost",
			       directory, expected);
		}
		expected = ring_number(entry->d_name) + 1;
		add_ring_file(raw, directory, entry->d_name);
	}
}
