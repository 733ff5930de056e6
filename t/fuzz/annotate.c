/*
 * An ELF file, whose first functions are sampled, or else a stream that may map one of the seeds.
 * It is annotated in each view, and made a profile for each compiler.
 */
#include "fuzz.h"

#include "annotate/annotate.h"
#include "debuginfo/dwarf/line_table.h"
#include "feedback/feedback.h"

#define LIBRARY "x86_64" /* as a seed is called */

enum {
	CODE_OFFSET = 0x200,
	SAMPLES = 24, /* as far as the code of every seed */
	ANNOTATIONS = 4,
	FEEDBACKS = 2,
};

/* Without the unit that leads to it, which in a damaged file would often be unreadable. */
static void read_line_table(struct pd_elf_file *binary)
{
	PD_AUTO(pd_dwarf_file) dwarf = pd_dwarf_file_new(binary, PD_DWARF_ON_DEMAND);
	struct pd_line_table *table = pd_line_table_new(dwarf, 0);
	PD_LOCAL(pd_buf) path = { 0 };

	for (uint64_t address = 0x1000; address < 0x1400; address += 0x10) {
		struct pd_file_line row = pd_line_table_find(table, address);

		if (row.line &&
		    pd_put_line_file(&path, &table->header, row.file, PD_TEXT("folder")))
			pd_checksum_of_line_file(&table->header, row.file);
	}
	pd_line_table_free(table);
}

static void write_stream(bool with_branches)
{
	FILE *stream = fopen("stream", "w");

	if (!stream)
		abort();
	fputs("#pd\t1\nmmap\t-\t-\t1\t1\t10000\t10000\t0\tu\t-\t/" LIBRARY "\n", stream);
	for (unsigned i = 0, ip = 0x10000 + CODE_OFFSET; i < SAMPLES; i++, ip += 37) {
		fprintf(stream, "sample\t-\t-\t1\t1\te\t%u\tu\t%x\tc\t-\t-\t-\t-\tu:%x;%x;%x", i,
			ip, ip + 9, ip - 9, ip);
		if (with_branches)
			fprintf(stream, "\tbranches=%x/%x/P/1,%x/%x/M/0", ip + 20, ip, ip - 9,
				ip + 4);
		fputc('\n', stream);
	}
	fputs("#end\n", stream);
	fclose(stream);
}

static void show(const struct pd_stream_options *stream, unsigned view, size_t size)
{
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_output) output = NULL;
	const struct pd_annotate_options options = {
		.view.format = (size + view) % 3 ? PD_AS_TABLE : PD_AS_JSON,
		.wants_source = view & 1,
		.wants_instructions = view & 2,
		.is_intel_syntax = size & 1,
	};
	const struct pd_feedback_options feedback = {
		.format = view & 1 ? PD_FOR_BOLT : PD_FOR_LLVM_PROFGEN,
		.dso = LIBRARY,
	};

	if (!pd_output_open(&output, "/dev/null", 0600, &diag))
		abort();
	if (view < ANNOTATIONS)
		pd_annotate(&options, stream, output, names, &diag);
	else
		pd_write_feedback(&feedback, stream, output, names);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	PD_AUTO(pd_elf_file) binary = pd_elf_file_of((struct pd_text){ (const char *)bytes, size });
	const char *path = binary ? "stream" : fuzz_file(bytes, size);
	const struct pd_stream_options stream = {
		.inputs = { .paths = &path,
			    .path_count = 1,
			    .symbols = { .symfs = binary ? "." : "seeds", .buildid_dir = "." } }
	};

	if (binary) {
		read_line_table(binary);
		unlink(LIBRARY);
		if (symlink(fuzz_file(bytes, size), LIBRARY))
			abort();
		write_stream(size & 2);
	}
	for (unsigned view = 0; view < ANNOTATIONS + FEEDBACKS; view++)
		show(&stream, view, size);
	return 0;
}
