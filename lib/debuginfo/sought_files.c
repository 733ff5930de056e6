#include "debuginfo/sought_files.h"

#include "debuginfo/symbols/image.h"

struct pd_sought_file *pd_sought_files_add(struct pd_sought_files *files, pd_name path,
					   const struct pd_image *image)
{
	/* Equal advice is kept once, so its address stands for it. */
	const void *outcome = image->trust == PD_CHECKED ? (const void *)image : image->advice;
	const uint64_t key[] = { path, image->trust, (uintptr_t)outcome };
	uint32_t index = pd_keyset_add(&files->keys, key, sizeof(key));
	struct pd_sought_file **file = PD_SLOT(*files, index);

	if (!*file) {
		*file = PD_NEW(pd_sought_file);
		**file = (struct pd_sought_file){ .index = index, .path = path, .image = image };
	}
	return *file;
}

void pd_sought_files_release(struct pd_sought_files *files)
{
	pd_keyset_release(&files->keys);
	PD_EACH (file, *files)
		free(*file);
	free(files->items);
}

bool pd_sought_file_is_checked(const struct pd_sought_file *file)
{
	return file->image->trust == PD_CHECKED;
}

const char *pd_sought_file_advice(const struct pd_sought_file *file)
{
	return file->image->advice;
}

const char *pd_sought_file_source_advice(const struct pd_sought_file *file)
{
	if (file->image->saw_change[PD_USE_SOURCE])
		return "its debug information changed while it was being read; keep a copy first, "
		       "with pd-archive";
	if (file->lacks_debug_info)
		return "no usable DWARF was found; build it with -g, or install its debug package";
	return "its DWARF has no line for that code";
}
