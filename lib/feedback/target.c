#include "feedback/target.h"

#include "model/path.h"

#include <inttypes.h>
#include <strings.h>

enum {
	SHORTEST_ID = 8, /* digits */
	MOST_LISTED = 10,
};

void pd_target_init(struct pd_target *target, const char *dso, struct pd_names *names,
		    struct pd_diag *diag)
{
	*target = (struct pd_target){ .dso = dso, .names = names, .diag = diag };
	target->real_path = strchr(dso, '/') ? realpath(dso, NULL) : NULL;

	PD_AUTO(pd_elf_file) here = target->real_path ? pd_elf_file_open(target->real_path) : NULL;

	if (here)
		target->build_id = here->build_id;
}

void pd_target_release(struct pd_target *target)
{
	free(target->real_path);
	pd_keyset_release(&target->file_keys);
	pd_keyset_release(&target->candidate_keys);
	free(target->files.items);
	free(target->candidates.items);
}

static const char *path_of(const struct pd_target *target, const struct pd_seen_file *file)
{
	return pd_name_text(target->names, file->path).bytes;
}

static bool is_named(const struct pd_target *target, const struct pd_seen_file *file)
{
	const char *dso = target->dso, *path = path_of(target, file);

	return !strcmp(dso, path) || (target->real_path && !strcmp(target->real_path, path)) ||
	       pd_text_is(pd_name_text(target->names, pd_dso_of(target->names, file->path)), dso) ||
	       pd_build_id_equal(&target->build_id, &file->build_id) ||
	       (strlen(dso) >= SHORTEST_ID &&
		!strncasecmp(dso, pd_build_id_hex(&file->build_id).text, strlen(dso)));
}

void pd_target_next_sample(struct pd_target *target, uint64_t count)
{
	target->serial++;
	target->count = count;
	target->mapping = NULL;
}

static void count_sample(const struct pd_target *target, struct pd_seen_file *file)
{
	if (file->last_sample != target->serial)
		file->samples += PD_MIN(target->count, UINT64_MAX - file->samples);
	file->last_sample = target->serial;
}

/* Makes it the file in hand. */
static void meet_file(struct pd_target *target, pd_name path, const struct pd_build_id *build_id)
{
	uint32_t key[1 + PD_BUILD_ID_MAX / sizeof(uint32_t)] = { path };

	memcpy(key + 1, build_id->bytes, PD_BUILD_ID_MAX);
	target->file = pd_keyset_add(&target->file_keys, key, sizeof(key));
	if (target->file == target->files.count) {
		struct pd_seen_file file = { .path = path, .build_id = *build_id };

		file.is_named = is_named(target, &file);
		PD_PUSH(target->files, file);
	}
	count_sample(target, &target->files.items[target->file]);
}

static void meet_candidate(struct pd_target *target, struct pd_image *image, bool has_addresses)
{
	const uint64_t key[] = { (uintptr_t)image, (uint64_t)target->file << 1 | has_addresses };
	uint32_t number = pd_keyset_add(&target->candidate_keys, key, sizeof(key));

	if (number == target->candidates.count) {
		const struct pd_seen_file *file = &target->files.items[target->file];

		PD_PUSH(target->candidates,
			(struct pd_named_file){ { .path = file->path, .build_id = file->build_id },
						image,
						has_addresses });
	}
	count_sample(target, &target->candidates.items[number].file);
}

bool pd_target_find(struct pd_target *target, struct pd_locator *locator,
		    const struct pd_scope *scope, uint64_t address, uint64_t *elf_address)
{
	const struct pd_mapping *mapping = target->mapping;
	bool is_new = !mapping || scope->space != target->space || address < mapping->start ||
		      address >= mapping->end;

	if (is_new) {
		target->space = scope->space;
		mapping = target->mapping = pd_space_find(scope->space, address);
		if (!mapping)
			return false;
		meet_file(target, mapping->file->path, &mapping->file->build_id);
	}
	if (!target->files.items[target->file].is_named)
		return false;
	const struct pd_location *location = pd_locate(locator, scope, address);

	if (is_new)
		meet_candidate(target, location->image, location->has_elf_address);
	*elf_address = location->elf_address;
	return location->has_elf_address;
}

void pd_target_note_unplaced(struct pd_target *target, pd_name path)
{
	target->mapping = NULL;
	if (path <= PD_UNKNOWN)
		return;
	meet_file(target, path, &(struct pd_build_id){ 0 });
	if (target->files.items[target->file].is_named)
		meet_candidate(target, NULL, false);
}

static int compare_files(const void *left, const void *right, void *context)
{
	const struct pd_seen_file *a = left, *b = right;

	return PD_ORDER(b->samples, a->samples) ?: strcmp(path_of(context, a), path_of(context, b))
	       ?: memcmp(a->build_id.bytes, b->build_id.bytes, PD_BUILD_ID_MAX);
}

/* Sorts them too. */
static const char *list(struct pd_buf *out, struct pd_target *target, struct pd_seen_file *files,
			size_t count)
{
	if (count)
		qsort_r(files, count, sizeof(*files), compare_files, target);
	for (size_t i = 0; i < PD_MIN(count, MOST_LISTED); i++)
		pd_putf(out, "%s%s (%s%s%" PRIu64 " sample%s)", i ? ", " : "",
			path_of(target, &files[i]), pd_build_id_hex(&files[i].build_id).text,
			files[i].build_id.length ? ", " : "", files[i].samples,
			files[i].samples == 1 ? "" : "s");
	if (count > MOST_LISTED)
		pd_putf(out, " and %zu more", count - MOST_LISTED);
	return pd_buf_string(out);
}

static void refuse_unmatched(struct pd_target *target)
{
	PD_LOCAL(pd_buf) text = { 0 };

	pd_fail(target->diag, "--dso: no sample is in '%s'; the input has %s", target->dso,
		target->files.count ? list(&text, target, target->files.items, target->files.count)
				    : "none in any file");
}

static void refuse_ambiguous(struct pd_target *target)
{
	PD_VEC(struct pd_seen_file) builds = { 0 };
	PD_LOCAL(pd_buf) text = { 0 };

	PD_EACH (candidate, target->candidates)
		if (candidate->image)
			PD_PUSH(builds, candidate->file);
	pd_fail(target->diag,
		"--dso: '%s' matches more than one build, and a profile fits only one; name it "
		"by its path or build-id, or give only its recordings: %s",
		target->dso, list(&text, target, builds.items, builds.count));
	free(builds.items);
}

/* A file with no build-id may be reached by its inode in one input, and by a copy in another. */
static bool is_same_build(const struct pd_elf_build *a, const struct pd_elf_build *b)
{
	return a == b || (a->files.code && b->files.code &&
			  pd_text_equal(a->files.code->bytes, b->files.code->bytes));
}

static bool is_another_build(const struct pd_named_file *a, const struct pd_named_file *b)
{
	if (a->has_addresses && b->has_addresses)
		return !is_same_build(a->image->build, b->image->build);
	return a->file.build_id.length && b->file.build_id.length &&
	       !pd_build_id_equal(&a->file.build_id, &b->file.build_id);
}

static const char *why_unplaced(const struct pd_named_file *candidate)
{
	const struct pd_image *image = candidate->image;

	if (!image)
		return "they lack an address or its mmap line, as totals and other tools' formats do; give the recording itself";
	if (image->kind != PD_FILE_USER && image->kind != PD_FILE_KERNEL)
		return "it is not a program or library";
	if (image->trust > PD_UNCHECKED)
		return image->advice;
	if (image->kind == PD_FILE_KERNEL)
		return "give the kernel's ELF file with --vmlinux";
	return image->build && image->build->files.code ? "they lie outside its segments"
							: image->advice;
}

/* The tools take a path, and would apply the profile to whatever is there now. */
static void say_if_rebuilt(const struct pd_target *target, const struct pd_named_file *chosen)
{
	const char *path = target->real_path ?: path_of(target, &chosen->file);
	const struct pd_elf_file *ran = chosen->image->build->files.code;
	PD_AUTO(pd_elf_file) now = pd_elf_file_open(path);

	if (now && ran && ran->path &&
	    (now->build_id.length ? !pd_build_id_equal(&now->build_id, &ran->build_id) ||
					    pd_are_twins(now->fingerprint, ran->fingerprint)
				  : !pd_text_equal(now->bytes, ran->bytes)))
		pd_say(target->diag, PD_WARNING,
		       "%s: it is no longer the build that ran; use this profile with %s%s", path,
		       ran->has_code ? "" : "the whole file, as there is no code in ", ran->path);
}

static void say_doubts(const struct pd_target *target, bool is_strict)
{
	PD_EACH (candidate, target->candidates)
		if (!candidate->has_addresses)
			pd_say(target->diag, PD_LOSS, "%s: left out %" PRIu64 " samples: %s",
			       path_of(target, &candidate->file), candidate->file.samples,
			       why_unplaced(candidate));
		else if (candidate->image->trust != PD_CHECKED)
			pd_say(target->diag, is_strict ? PD_LOSS : PD_WARNING,
			       "%s: it may not be the build that ran: %s",
			       path_of(target, &candidate->file), candidate->image->advice);
}

const struct pd_named_file *pd_target_settle(struct pd_target *target, bool is_strict)
{
	const struct pd_named_file *chosen = target->candidates.items;

	if (!target->candidates.count) {
		refuse_unmatched(target);
		return NULL;
	}
	PD_EACH (candidate, target->candidates)
		if (candidate->has_addresses && !chosen->has_addresses)
			chosen = candidate;
	PD_EACH (candidate, target->candidates) {
		if (is_another_build(candidate, chosen)) {
			refuse_ambiguous(target);
			return NULL;
		}
	}
	if (!chosen->has_addresses) {
		pd_fail(target->diag,
			"%s: its samples cannot be mapped to addresses in the file: %s",
			path_of(target, &chosen->file), why_unplaced(chosen));
		return NULL;
	}
	say_doubts(target, is_strict);
	say_if_rebuilt(target, chosen);
	return chosen;
}
