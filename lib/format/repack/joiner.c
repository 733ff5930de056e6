#include "format/repack/joiner.h"

#include "format/perfdata/sideband.h"
#include "model/info.h"
#include "model/path.h"

enum {
	LARGEST_PID = 1 << 22,
	LARGEST_KERNEL = 1 << 30, /* a longer mapping stands for all of the kernel's half */
};

struct pd_boot {
	pd_name hostname;
	struct pd_mmap kernel;
};

static bool is_main_kernel(const struct pd_names *names, const struct pd_mmap *mmap)
{
	return mmap->mode == PD_MODE_KERNEL && pd_path_is_kernel(pd_name_text(names, mmap->path));
}

void pd_joiner_note(struct pd_joiner *joiner, struct pd_names *names,
		    const struct pd_record *record)
{
	if (record->kind == PD_START)
		PD_PUSH(joiner->boots, (struct pd_boot){ 0 });
	struct pd_boot *boot = &joiner->boots.items[joiner->boots.count - 1];

	if (record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_HOSTNAME)) {
		boot->hostname = pd_intern(names, record->info.value);
	} else if (record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_ARCH)) {
		joiner->arch = joiner->arch ?: pd_intern(names, record->info.value);
	} else if (record->kind == PD_MMAP && record->mmap.mode == PD_MODE_KERNEL) {
		joiner->shown_boot = joiner->shown_boot ?: joiner->boots.count;
		if (is_main_kernel(names, &record->mmap)) {
			boot->kernel = record->mmap;
			pd_name_keep(names, boot->kernel.path);
		}
	}
}

void pd_joiner_release(struct pd_joiner *joiner)
{
	free(joiner->boots.items);
	pd_map_release(&joiner->aliases);
	pd_map_release(&joiner->used_ids);
	pd_keyset_release(&joiner->builds);
	free(joiner->shown_paths.items);
	free(joiner->build_counts.items);
}

void pd_joiner_declare(const struct pd_joiner *joiner, struct pd_data_file *data)
{
	struct pd_record arch = pd_record_of(PD_INFO);

	data->start_flags |= PD_START_JOINED;
	arch.info.key = PD_TEXT(PD_INFO_ARCH);
	arch.info.value = pd_name_text(data->names, joiner->arch);
	if (joiner->arch)
		pd_data_file_put_header(data, &arch);
}

static struct pd_kernel_disguise disguise_of(const struct pd_joiner *joiner)
{
	struct pd_kernel_disguise disguise = { 0 };

	if (!joiner->shown_boot || joiner->shown_boot == joiner->part)
		return disguise;
	const struct pd_boot *shown = &joiner->boots.items[joiner->shown_boot - 1];
	const struct pd_boot *own = &joiner->boots.items[joiner->part - 1];
	const struct pd_mmap *kernel = &own->kernel;
	uint64_t shift = shown->kernel.start - kernel->start;
	bool is_alike = kernel->path && kernel->path == shown->kernel.path &&
			kernel->length == shown->kernel.length &&
			kernel->offset + shift == shown->kernel.offset &&
			pd_build_id_equal(&kernel->build_id, &shown->kernel.build_id);

	disguise.is_worn = !is_alike || shift || !own->hostname || own->hostname != shown->hostname;
	if (is_alike && kernel->build_id.length && kernel->length < LARGEST_KERNEL) {
		disguise.start = kernel->start;
		disguise.length = kernel->length;
		disguise.shift = shift;
	}
	return disguise;
}

static void start_part(struct pd_joiner *joiner, struct pd_buf *out)
{
	size_t start = pd_begin_update(out, PD_UPDATE_PART, 0);

	joiner->part++;
	joiner->kernel = disguise_of(joiner);
	pd_put_u64(out, joiner->is_whole);
	pd_put(out, &joiner->kernel, sizeof(joiner->kernel));
	pd_end_record(out, start);
	joiner->is_whole = false;
	pd_map_release(&joiner->aliases);
}

static void put_build_id(struct pd_data_file *data, const struct pd_record *record)
{
	size_t start = pd_begin_update(data->out, PD_UPDATE_BUILD_ID, 0);

	pd_put_char(data->out, (char)record->file.build_id.length);
	pd_put(data->out, record->file.build_id.bytes, record->file.build_id.length);
	pd_put_update_string(data->out, pd_name_text(data->names, record->file.path));
	pd_end_record(data->out, start);
}

/* The idle task, and no task, are the same everywhere. */
static void disguise_id(struct pd_joiner *joiner, struct pd_buf *out, int32_t *id)
{
	if (*id <= 0)
		return;
	uint32_t alias = pd_map_get(&joiner->aliases, *id);

	if (!alias) {
		for (alias = *id; pd_map_get(&joiner->used_ids, alias);)
			alias = LARGEST_PID + ++joiner->last_alias;
		pd_map_set(&joiner->used_ids, alias, true);
		pd_map_set(&joiner->aliases, *id, alias);
		if (alias != (uint32_t)*id) {
			size_t start = pd_begin_update(out, PD_UPDATE_ALIAS, 0);

			pd_put_u32(out, alias);
			pd_put_u32(out, *id);
			pd_end_record(out, start);
		}
	}
	*id = (int32_t)alias;
}

bool pd_joiner_take(struct pd_joiner *joiner, struct pd_data_file *data, struct pd_record *record)
{
	switch (record->kind) {
	case PD_START:
		start_part(joiner, data->out);
		return true;
	case PD_END:
		return joiner->is_whole = true;
	case PD_INFO:
		pd_put_info(data->out, record->info.key, record->info.value);
		return true;
	case PD_BUILD_ID:
		put_build_id(data, record);
		return true;
	case PD_FORK:
	case PD_EXIT:
		disguise_id(joiner, data->out, &record->parent.pid);
		disguise_id(joiner, data->out, &record->parent.tid);
		break;
	case PD_SAMPLE:
		if (joiner->kernel.is_worn && record->sample.mode == PD_MODE_KERNEL)
			record->sample.ip = pd_disguised(&joiner->kernel, record->sample.ip);
		break;
	default:
		break;
	}
	disguise_id(joiner, data->out, &record->pid);
	disguise_id(joiner, data->out, &record->tid);
	return false;
}

/* perf knows one build for each path, so later ones get other spellings of it. */
static pd_name spelling_of(struct pd_names *names, pd_name path, uint32_t number)
{
	struct pd_text text = pd_name_text(names, path);
	PD_LOCAL(pd_buf) spelling = { 0 };
	bool is_file = text.bytes[0] == '/';

	for (uint32_t rest = number; is_file && rest; rest /= 2)
		pd_put_string(&spelling, rest % 2 ? "/." : "/./");
	pd_put_text(&spelling, text);
	if (number && !is_file)
		pd_putf(&spelling, "#%u", number + 1);
	return pd_intern(names, pd_buf_text(&spelling));
}

pd_name pd_joiner_path_for(struct pd_joiner *joiner, struct pd_data_file *data,
			   const struct pd_mmap *mmap, const struct pd_build_id *id)
{
	bool is_main = is_main_kernel(data->names, mmap);
	struct {
		pd_name path;
		uint8_t id[PD_BUILD_ID_MAX];
		uint32_t has_id;
	} build = { .path = pd_name_keep(data->names, mmap->path), .has_id = !!id->length };

	if (mmap->mode == PD_MODE_KERNEL &&
	    (joiner->kernel.is_worn || (is_main && joiner->part != joiner->shown_boot)))
		return PD_NONE;
	memcpy(build.id, id->bytes, id->length);
	pd_name *shown =
		PD_SLOT(joiner->shown_paths, pd_keyset_add(&joiner->builds, &build, sizeof(build)));

	if (*shown)
		return *shown;
	*shown = is_main ? mmap->path
			 : spelling_of(data->names, mmap->path,
				       (*PD_SLOT(joiner->build_counts, mmap->path))++);
	if (id->length && !pd_build_id_is_gone(id))
		pd_container_add_build_id(data->container, mmap->mode, id,
					  pd_name_text(data->names, is_main ? PD_KERNEL : *shown));
	return *shown;
}

void pd_joiner_disguise_chain(const struct pd_joiner *joiner, char *chain)
{
	enum pd_mode mode = PD_MODE_NONE;

	for (uint64_t left = PD_LOAD(uint64_t, chain); joiner->kernel.is_worn && left; left--) {
		uint64_t entry = PD_LOAD(uint64_t, chain += PD_WORD);

		if (entry >= PD_FIRST_CONTEXT_MARK)
			mode = pd_mode_of_context(entry);
		else if (mode == PD_MODE_KERNEL)
			entry = pd_disguised(&joiner->kernel, entry);
		memcpy(chain, &entry, PD_WORD);
	}
}
