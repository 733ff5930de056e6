/*
 * Locates addresses in one mapping of a program, with no sample and no stream. For each it prints
 * the ELF address, path, function with its start and size, source line and inlined calls.
 *
 * usage: locator PROGRAM START LENGTH OFFSET ADDRESS...     (numbers in hex)
 */
#include "check.h"

#include "debuginfo/locator.h"

#include <inttypes.h>

static uint64_t hex(const char *text)
{
	uint64_t value = 0;

	CHECK(pd_parse_hex(pd_text_of(text), &value));
	return value;
}

static void print_name(const struct pd_names *names, pd_name name)
{
	printf(" %.*s", PD_TEXT_ARGS(pd_name_text(names, name)));
}

static void print_location(struct pd_location *location, const struct pd_names *names)
{
	const struct pd_function *function = &location->function;
	struct pd_inlined inlined = pd_location_inlined(location);

	CHECK(location->has_elf_address && function->is_checked);
	printf("%" PRIx64, location->elf_address);
	print_name(names, location->file->path);
	print_name(names, function->name);
	printf(" %" PRIx64 " %" PRIx32, location->elf_address - function->offset, function->size);
	print_name(names, pd_location_srcline(location));
	for (pd_name callee; (callee = pd_inlined_next(&inlined));)
		print_name(names, callee);
	putchar('\n');
}

int main(int argc, char **argv)
{
	CHECK(argc > 5);
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_machine) machine = pd_machine_new(names);
	PD_LOCAL(pd_locator) locator = { 0 };
	struct pd_diag diag = { 0 };
	struct pd_record mapped = { .kind = PD_MMAP, .pid = 1, .tid = 1 };

	mapped.mmap = (struct pd_mmap){ .start = hex(argv[2]),
					.length = hex(argv[3]),
					.offset = hex(argv[4]),
					.mode = PD_MODE_USER,
					.path = pd_intern(names, pd_text_of(argv[1])) };
	pd_machine_feed(machine, &mapped);
	CHECK(pd_locator_init(&locator, &(struct pd_symbol_options){ .symfs = "/" }, false, names,
			      &diag));
	pd_locator_start(&locator, pd_machine_origin(machine));

	const struct pd_process *process = pd_machine_thread(machine, 1, 1)->process;
	const struct pd_scope scope = { &process->space, process, PD_NO_TIME };

	for (int i = 5; i < argc; i++) {
		uint64_t address = hex(argv[i]);
		struct pd_address_name quick = pd_name_at(&locator, &scope, address, PD_NONE);
		struct pd_location *location = pd_locate(&locator, &scope, address);

		CHECK(quick.path == (location ? location->file->path : PD_UNKNOWN));
		CHECK(quick.symbol == (location ? location->function.name : PD_NONE));
		if (location)
			print_location(location, names);
		else
			puts("unmapped");
	}
	return 0;
}
