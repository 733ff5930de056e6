#include "debuginfo/symbols/image.h"

#include "base/clock.h"
#include "debuginfo/symbols/demangle.h"

#include <stdarg.h>
#include <stdio.h>

enum {
	BYTES_PER_CHECK = 4 << 10, /* copying them costs about as much as one check */
	FREE_CHECKS = 256,         /* too cheap to be worth a copy of any size */
	MAX_PINNED = 16 << 20,     /* of all files together */
	CHECK_INTERVAL = 1000000,  /* nanoseconds; the coarse clock rounds it up to a tick */
};

void pd_image_judge(struct pd_image *image, enum pd_trust trust, const char *format, ...)
{
	struct pd_keyset *known = &image->symbols->advice;
	char advice[sizeof(image->symbols->diag->failure)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(advice, sizeof(advice), format, arguments);
	va_end(arguments);

	uint32_t index = pd_keyset_add(known, advice, strlen(advice));

	image->advice = known->keys.items[index].bytes;
	image->trust = trust;
}

/* Once the checks of a file have cost as much as a copy would, it is copied and needs no more. */
static void count_check(struct pd_symbols *symbols, struct pd_elf_file *file)
{
	size_t size = file->bytes.length;

	if (!file->is_mapped || file->check_count++ != size / BYTES_PER_CHECK + FREE_CHECKS ||
	    size > MAX_PINNED - symbols->pinned_size)
		return;
	pd_elf_file_pin(file);
	symbols->pinned_size += file->is_pinned ? size : 0;
}

/* `file` may be NULL. */
static bool has_changed(struct pd_image *image, struct pd_elf_file *file, enum pd_image_use use)
{
	struct pd_symbols *symbols = image->symbols;

	if (!file || file->is_pinned)
		return false;
	if (use != PD_USE_NAMES)
		count_check(symbols, file);
	if (!pd_elf_file_has_changed(file))
		return false;
	if (!file->change_was_said)
		pd_say(symbols->diag, symbols->finder->options.strict ? PD_LOSS : PD_WARNING,
		       "%s: changed while it was being read, so no more symbols, source lines "
		       "or callers are taken from it",
		       file->path);
	file->change_was_said = true;
	if (use == PD_USE_NAMES && image->trust != PD_MISMATCHED)
		pd_image_judge(image, PD_MISMATCHED,
			       "%s changed while it was being read; keep a copy first, with "
			       "pd-archive",
			       file->path);
	image->saw_change[use] = true;
	return true;
}

static struct pd_elf_file *second_file(const struct pd_found *files, enum pd_image_use use)
{
	if (use == PD_USE_NAMES)
		return files->symbols;
	return use == PD_USE_SOURCE || (files->debug && files->debug->has_debug_frame)
		       ? files->debug
		       : NULL;
}

bool pd_image_is_intact(struct pd_image *image, enum pd_image_use use)
{
	if (!image->build)
		return true;
	const struct pd_found *files = &image->build->files;
	struct pd_elf_file *second = second_file(files, use);

	if (has_changed(image, files->code, use) ||
	    (second != files->code && has_changed(image, second, use)))
		return false;
	return use != PD_USE_SOURCE || !image->debug_info ||
	       !(has_changed(image, files->supplement, use) ||
		 has_changed(image, pd_debug_info_changed_split(image->debug_info), use));
}

/* What is read from the file is checked afterwards, so once a tick is enough here. */
bool pd_image_may_be_read(struct pd_image *image, enum pd_image_use use)
{
	uint64_t now = pd_clock_now(CLOCK_MONOTONIC_COARSE);

	if (now - image->last_check[use] < CHECK_INTERVAL)
		return !image->saw_change[use];
	image->last_check[use] = now;
	return pd_image_is_intact(image, use);
}

/* A module's DWARF is of no use until relocated. */
static bool has_elf_addresses(const struct pd_image *image)
{
	return image->build && image->kind != PD_FILE_MODULE;
}

bool pd_image_elf_address(const struct pd_image *image, const struct pd_mapping *mapping,
			  uint64_t address, uint64_t *elf_address)
{
	if (!has_elf_addresses(image))
		return false;
	*elf_address = address + image->shift;
	return image->kind == PD_FILE_KERNEL ||
	       pd_elf_build_address(image->build, mapping, address, elf_address);
}

struct pd_cfi *pd_image_cfi(struct pd_image *image)
{
	if (!image->cfi)
		image->cfi = pd_cfi_new(image->symbols->finder, &image->build->files);
	return image->cfi;
}

void pd_image_expect_sources(struct pd_image *image)
{
	struct pd_crew *crew = image->symbols->finder->options.crew;

	if (!image->debug_info && !image->dwarf_ahead && has_elf_addresses(image) &&
	    image->build->files.debug && pd_crew_size(crew) > 1) {
		pd_task_await(&image->build->loading); /* libelf is for one thread at a time */
		image->dwarf_ahead = pd_dwarf_file_new(image->build->files.debug, PD_DWARF_AHEAD);
		for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++)
			pd_dwarf_expect(image->dwarf_ahead, i, crew);
	}
}

struct pd_debug_info *pd_image_debug_info(struct pd_image *image)
{
	if (image->debug_info)
		return image->debug_info;
	struct pd_found none = { 0 };
	struct pd_found *files = has_elf_addresses(image) ? &image->build->files : &none;

	pd_find_dwarf(image->symbols->finder, files);
	image->debug_info =
		pd_debug_info_new(image->symbols->finder, files, PD_MOVE(image->dwarf_ahead));
	return image->debug_info;
}

pd_name pd_image_demangle(const struct pd_image *image, const char *linkage_name)
{
	PD_LOCAL(pd_buf) name = { 0 };

	if (image->symbols->finder->options.no_demangle)
		return pd_intern(image->symbols->names, pd_text_of(linkage_name));
	pd_put_demangled(&name, linkage_name);
	return pd_intern(image->symbols->names, pd_buf_text(&name));
}
