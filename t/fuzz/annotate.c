/* An ELF file, whose first functions are sampled and annotated in each view. */
#include "fuzz.h"

#include "annotate/annotate.h"
#include "debuginfo/dwarf/checksums.h"

enum {
	CODE_OFFSET = 0x200,
	SAMPLES = 16,
};

/* It is also read as a line table, since libdw would refuse most damaged ones first. */
static void read_checksums(struct pd_elf_file *binary)
{
	struct pd_dwarf_file dwarf = { .shown = binary->elf };

	dwarf.sections[PD_DEBUG_LINE].bytes =
		pd_elf_section_named(binary, ".debug_line", &(GElf_Shdr){ 0 });
	for (uint64_t file = 0; file < 3; file++)
		pd_checksum_in_line_table(&dwarf, 0, file);
}

static void write_stream(const char *elf)
{
	FILE *stream = fopen("stream", "w");

	if (!stream)
		abort();
	fprintf(stream, "#pd\t1\nmmap\t-\t-\t1\t1\t10000\t10000\t0\tu\t-\t%s\n", elf);
	for (unsigned i = 0, ip = 0x10000 + CODE_OFFSET; i < SAMPLES; i++, ip += 37)
		fprintf(stream, "sample\t-\t-\t1\t1\te\t%u\tu\t%x\tc\t-\t-\t-\t-\tu:%x;%x;%x\n", i,
			ip, ip + 9, ip - 9, ip);
	fputs("#end\n", stream);
	fclose(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	PD_AUTO(pd_elf_file) binary = pd_elf_file_of((struct pd_text){ (const char *)bytes, size });
	const char *path = "stream";
	const struct pd_stream_options stream = { .inputs = { .paths = &path,
							      .path_count = 1,
							      .symbols = { .symfs = "/",
									   .buildid_dir = "." } } };

	if (!binary)
		return 0;
	read_checksums(binary);
	write_stream(fuzz_file(bytes, size));
	for (unsigned view = 0; view < 4; view++) {
		struct pd_diag diag = { 0 };
		PD_AUTO(pd_names) names = pd_names_new();
		PD_AUTO(pd_output) output = NULL;
		const struct pd_annotate_options options = {
			.view.format = (size + view) % 3 ? PD_AS_TABLE : PD_AS_JSON,
			.wants_source = view & 1,
			.wants_instructions = view & 2,
			.is_intel_syntax = size & 1,
		};

		if (!pd_output_open(&output, "/dev/null", 0600, &diag) ||
		    !pd_annotate(&options, &stream, output, names, &diag))
			abort();
	}
	return 0;
}
