#include "record/kernel.h"

#include "base/cursor.h"
#include "record/privilege.h"
#include "record/procfs.h"
#include "store/entry_names.h"
#include "store/identity.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#define SYMBOL_TABLE "/proc/kallsyms"
#define HIDDEN "the kernel hides its addresses, so its functions will have no symbols; "

struct ksymbol_head {
	struct perf_event_header header;
	uint64_t address;
	uint32_t length;
	uint16_t type, flags;
};

/* Reads on to either symbol, and says whether it was the first. The address is 0 if hidden. */
static bool find_symbol(FILE *table, const char *first, const char *second, uint64_t *address)
{
	char line[1024];

	while (fgets(line, sizeof(line), table)) {
		struct pd_text rest = { line, strcspn(line, "\n") };
		struct pd_text digits = pd_take_word(&rest);

		pd_take_word(&rest);
		struct pd_text name = pd_take_word(&rest);

		if ((pd_text_is(name, first) || pd_text_is(name, second)) &&
		    pd_parse_hex(digits, address))
			return pd_text_is(name, first);
	}
	*address = 0;
	return false;
}

/*
 * The kernel needs most of a tenth of a second to print its whole symbol table. The start is in
 * the first lines, and root can have the size from elsewhere.
 */
static void measure_text(struct pd_mmap_fields *text, FILE *table)
{
	PD_LOCAL(pd_buf) iomem = { 0 };
	uint64_t end;

	if (!find_symbol(table, "_text", "_stext", &text->start))
		text->path = PD_TEXT(PD_KERNEL_PATH "_stext");
	text->offset = text->start;
	if (!text->start)
		return;
	pd_read_value(&iomem, "/proc/iomem");
	text->length = pd_parse_kernel_size(pd_buf_text(&iomem));
	if (text->length)
		return;
	find_symbol(table, "_etext", "_edata", &end);
	text->length = (end > text->start ? end : UINT64_MAX) - text->start;
}

void pd_kernel_locate(struct pd_kernel *kernel, struct pd_diag *diag)
{
	FILE *table = fopen(SYMBOL_TABLE, "re");

	kernel->text = (struct pd_mmap_fields){ .misc = PERF_RECORD_MISC_KERNEL,
						.path = PD_TEXT(PD_KERNEL_PATH "_text"),
						.build_id = pd_build_id_of_running_kernel(),
						.protection = PROT_READ | PROT_EXEC };
	bool is_readable = table;

	if (table) {
		measure_text(&kernel->text, table);
		fclose(table);
	}
	if (kernel->text.start)
		return;
	if (!is_readable)
		pd_say(diag, PD_WARNING,
		       SYMBOL_TABLE
		       " cannot be read, so the kernel's functions will have no symbols");
	else if (pd_kernel_setting("kptr_restrict", 0) > 1)
		pd_say(diag, PD_WARNING, HIDDEN "%srun: sysctl kernel.kptr_restrict=%d",
		       pd_as_root(), pd_has_capability(CAP_SYSLOG));
	else if (pd_has_capability(CAP_SYSLOG))
		pd_say(diag, PD_WARNING,
		       HIDDEN SYMBOL_TABLE " is masked, as in a container; record from the host");
	else
		pd_say(diag, PD_WARNING, HIDDEN "%s CAP_SYSLOG", pd_run_with());
}

static void forget_symbol(struct pd_kernel *kernel, uint64_t address)
{
	free(pd_map_pointer(&kernel->generated, address));
	pd_map_set(&kernel->generated, address, 0);
}

void pd_kernel_release(struct pd_kernel *kernel)
{
	for (size_t i = 0; i < kernel->generated.capacity; i++)
		free((void *)(uintptr_t)kernel->generated.slots[i].value);
	pd_map_release(&kernel->generated);
}

void pd_kernel_note_symbol(struct pd_kernel *kernel, struct pd_text record)
{
	struct ksymbol_head head = PD_LOAD(struct ksymbol_head, record.bytes);

	forget_symbol(kernel, head.address);
	if (head.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
		return;
	struct ksymbol_head *copy = memcpy(pd_alloc(record.length, 1), record.bytes, record.length);

	copy->header.size = record.length;
	pd_map_set(&kernel->generated, head.address, (uintptr_t)copy);
}

void pd_kernel_copy_symbols(struct pd_kernel *kernel, struct pd_copy_queue *copies)
{
	struct pd_store_key key = { .id = kernel->text.build_id,
				    .path = PD_TEXT(PD_KERNEL_PATH),
				    .member = PD_MEMBER_KALLSYMS };

	if (!copies || !kernel->is_hit || kernel->is_copied || !key.id.length ||
	    !kernel->text.start)
		return;
	kernel->is_copied = true;
	int fd = open(SYMBOL_TABLE, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		pd_copy_queue_add_fd(copies, &key, fd);
}

static int compare_starts(const void *left, const void *right)
{
	const struct pd_mmap_fields *a = left, *b = right;

	return PD_ORDER(a->start, b->start);
}

static void describe_modules(const struct pd_stamp *stamp, struct pd_buf *records)
{
	PD_LOCAL(pd_buf) modules = { 0 };
	PD_VEC(struct pd_mmap_fields) maps = { 0 };
	struct pd_mmap_fields parsed;

	pd_read_value(&modules, "/proc/modules");
	for (struct pd_text rest = pd_buf_text(&modules), line; pd_text_split(&rest, '\n', &line);)
		if (pd_parse_modules_line(line, &parsed) && parsed.start)
			PD_PUSH(maps, parsed);
	PD_SORT(maps, compare_starts);
	PD_EACH (map, maps) {
		PD_AUTO_FREE char *name = pd_format("[%.*s]", PD_TEXT_ARGS(map->path));

		/* The size counts data too, which since Linux 6.4 lies elsewhere. */
		if (map + 1 < maps.items + maps.count)
			map->length = PD_MIN(map->length, map[1].start - map->start);
		map->build_id = pd_build_id_of_running_module(map->path);
		map->path = pd_text_of(name);
		map->protection = PROT_READ | PROT_EXEC;
		pd_put_mmap2(records, stamp, map);
	}
	free(maps.items);
}

static void describe_generated(const struct pd_kernel *kernel, const struct pd_stamp *stamp,
			       struct pd_buf *records)
{
	for (size_t i = 0; i < kernel->generated.capacity; i++) {
		const struct perf_event_header *header =
			(void *)(uintptr_t)kernel->generated.slots[i].value;
		size_t start = records->length;

		if (!header)
			continue;
		pd_put(records, header, header->size);
		pd_put_trailer(records, stamp);
		pd_end_record(records, start);
	}
}

void pd_kernel_describe(const struct pd_kernel *kernel, uint64_t sample_type,
			struct pd_container *container, struct pd_buf *records)
{
	struct pd_stamp stamp = { .sample_type = sample_type, .pid = UINT32_MAX };

	if (!kernel->text.path.length)
		return;
	if (kernel->text.build_id.length)
		pd_container_add_build_id(container, PERF_RECORD_MISC_KERNEL,
					  &kernel->text.build_id, PD_TEXT(PD_KERNEL_PATH));
	pd_put_mmap2(records, &stamp, &kernel->text);
	describe_modules(&stamp, records);
	describe_generated(kernel, &stamp, records);
}
