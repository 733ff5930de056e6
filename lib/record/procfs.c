#include "record/procfs.h"

#include "base/diag.h"
#include "base/file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <sys/mman.h>

static int compare_numbers(const void *a, const void *b)
{
	return PD_ORDER(*(const int *)a, *(const int *)b);
}

void pd_numbers_sort(struct pd_numbers *numbers)
{
	size_t kept = 0;

	PD_SORT(*numbers, compare_numbers);
	PD_EACH (number, *numbers)
		if (!kept || *number != numbers->items[kept - 1])
			numbers->items[kept++] = *number;
	numbers->count = kept;
}

bool pd_numbers_have(const struct pd_numbers *numbers, int number)
{
	return numbers->count &&
	       bsearch(&number, numbers->items, numbers->count, sizeof(number), compare_numbers);
}

void pd_numbers_release(struct pd_numbers *numbers)
{
	free(numbers->items);
	*numbers = (struct pd_numbers){ 0 };
}

bool pd_read_value(struct pd_buf *value, const char *path_format, ...)
{
	char path[PATH_MAX];

	PD_PRINT_INTO(path, path_format);
	value->length = 0;
	if (!pd_read_file(path, value))
		return false;
	value->length -= pd_text_ends(pd_buf_text(value), PD_TEXT("\n"));
	return true;
}

int64_t pd_kernel_setting(const char *name, int64_t otherwise)
{
	PD_LOCAL(pd_buf) value = { 0 };

	if (!pd_read_value(&value, "/proc/sys/kernel/%s", name))
		return otherwise;
	return strtoll(pd_buf_string(&value), NULL, 10);
}

bool pd_find_names(struct pd_keyset *names, const char *folder, const char *pattern)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort);

	if (count < 0)
		return false;
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (name[0] != '.' && !fnmatch(pattern, name, 0))
			pd_keyset_add(names, name, strlen(name));
		free(entries[i]);
	}
	free(entries);
	return true;
}

struct pd_numbers pd_list_tasks(int pid)
{
	PD_AUTO_FREE char *folder = pid ? pd_format("/proc/%d/task", pid) : pd_format("/proc");
	PD_LOCAL(pd_keyset) names = { 0 };
	struct pd_numbers tasks = { 0 };
	uint64_t number;

	pd_find_names(&names, folder, "*");
	PD_EACH (name, names.keys)
		if (pd_parse_decimal(*name, &number))
			PD_PUSH(tasks, number);
	pd_numbers_sort(&tasks);
	return tasks;
}

struct pd_numbers pd_list_cgroup_threads(int fd)
{
	PD_AUTO_FREE char *top = pd_format("/proc/self/fd/%d/", fd);
	FTS *tree = fts_open((char *[]){ top, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	PD_LOCAL(pd_buf) list = { 0 };
	struct pd_numbers tids = { 0 };
	uint64_t tid;

	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (!pd_text_is_among(pd_text_of(entry->fts_name),
				      PD_TEXT("cgroup.threads,tasks")) ||
		    !pd_read_value(&list, "%s", entry->fts_path))
			continue;
		for (struct pd_text rest = pd_buf_text(&list), line;
		     pd_text_split(&rest, '\n', &line);)
			if (pd_parse_decimal(line, &tid))
				PD_PUSH(tids, tid);
	}
	if (tree)
		fts_close(tree);
	pd_numbers_sort(&tids);
	return tids;
}

struct pd_text pd_value_of_key(struct pd_text lines, const char *key)
{
	for (struct pd_text line; pd_text_split(&lines, '\n', &line);) {
		if (!pd_take_prefix(&line, pd_text_of(key)))
			continue;
		line = pd_skip_blanks(line);
		if (pd_take_prefix(&line, PD_TEXT(":")))
			return pd_skip_blanks(line);
	}
	return PD_TEXT("");
}

bool pd_parse_range(struct pd_text text, uint64_t *first, uint64_t *last)
{
	struct pd_text low;

	return pd_text_split(&text, '-', &low) && pd_parse_decimal(low, first) &&
	       pd_parse_decimal(text.bytes ? text : low, last) && *first <= *last;
}

bool pd_parse_cpus(struct pd_text text, struct pd_numbers *cpus)
{
	uint64_t first, last;

	for (struct pd_text range; pd_text_split(&text, ',', &range);) {
		if (!pd_parse_range(pd_without_blanks(range), &first, &last) ||
		    last >= PD_MAX_CPUS || cpus->count > PD_MAX_CPUS)
			return false;
		while (first <= last)
			PD_PUSH(*cpus, first++);
	}
	pd_numbers_sort(cpus);
	return cpus->count;
}

static bool parse_hex_pair(struct pd_text text, char separator, uint64_t *first, uint64_t *second)
{
	struct pd_text head;

	return pd_text_split(&text, separator, &head) && pd_parse_hex(head, first) && text.bytes &&
	       pd_parse_hex(text, second);
}

bool pd_parse_maps_line(struct pd_text line, struct pd_mmap_fields *map)
{
	struct pd_text range = pd_take_word(&line), access = pd_take_word(&line);
	uint64_t end, major, minor;

	*map = (struct pd_mmap_fields){ .misc = PERF_RECORD_MISC_USER };
	if (!parse_hex_pair(range, '-', &map->start, &end) || end <= map->start ||
	    access.length != 4 || !pd_parse_hex(pd_take_word(&line), &map->offset) ||
	    !parse_hex_pair(pd_take_word(&line), ':', &major, &minor) ||
	    !pd_parse_decimal(pd_take_word(&line), &map->inode.number))
		return false;
	map->length = end - map->start;
	map->inode.major = major;
	map->inode.minor = minor;
	map->protection = (access.bytes[0] == 'r' ? PROT_READ : 0) |
			  (access.bytes[1] == 'w' ? PROT_WRITE : 0) |
			  (access.bytes[2] == 'x' ? PROT_EXEC : 0);
	map->flags = access.bytes[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	if (!(map->protection & PROT_EXEC))
		map->misc |= PERF_RECORD_MISC_MMAP_DATA;
	map->path = pd_skip_blanks(line);
	if (!map->path.length || pd_text_starts(map->path, PD_TEXT("[anon:")))
		map->path = PD_TEXT("//anon");
	return true;
}

bool pd_parse_modules_line(struct pd_text line, struct pd_mmap_fields *map)
{
	*map = (struct pd_mmap_fields){ .misc = PERF_RECORD_MISC_KERNEL,
					.path = pd_take_word(&line) };
	if (!pd_parse_decimal(pd_take_word(&line), &map->length))
		return false;
	for (int skipped = 0; skipped < 3; skipped++) /* use count, users, state */
		pd_take_word(&line);
	return pd_parse_hex(pd_take_word(&line), &map->start);
}

uint64_t pd_parse_kernel_size(struct pd_text iomem)
{
	uint64_t start = 0, first, last;

	for (struct pd_text line; pd_text_split(&iomem, '\n', &line);) {
		if (!parse_hex_pair(pd_take_word(&line), '-', &first, &last))
			continue;
		if (pd_text_is(line, " : Kernel code"))
			start = first;
		else if (pd_text_is(line, " : Kernel data") && start && last > start)
			return last - start + 1;
	}
	return 0;
}

static bool has_option(struct pd_text options, const char *wanted)
{
	for (struct pd_text option; pd_text_split(&options, ',', &option);)
		if (pd_text_is(option, wanted))
			return true;
	return false;
}

/* The kernel writes blanks and backslashes in a mount point as \ooo. */
static char *unescape_octal(struct pd_text text)
{
	char *plain = pd_alloc(text.length + 1, 1), *end = plain;

	for (size_t i = 0; i < text.length; i++) {
		const char *at = text.bytes + i;
		bool is_escape = *at == '\\' && text.length - i > 3;

		*end++ =
			(char)(is_escape ? (at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7) : *at);
		i += is_escape ? 3 : 0;
	}
	return plain;
}

char *pd_find_mount(struct pd_text mounts, const char *type, const char *option)
{
	for (struct pd_text line; pd_text_split(&mounts, '\n', &line);) {
		pd_take_word(&line);
		struct pd_text place = pd_take_word(&line);

		if (pd_text_is(pd_take_word(&line), type) &&
		    (!option || has_option(pd_take_word(&line), option)))
			return unescape_octal(place);
	}
	return NULL;
}
