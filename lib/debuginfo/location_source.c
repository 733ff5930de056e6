/* The source line and the inlined calls at a location that the locator has found. */
#include "debuginfo/locator.h"

#include "debuginfo/symbols/symbols.h"

struct pd_kept_location pd_location_keep(const struct pd_location *location)
{
	return (struct pd_kept_location){ location->image, location->elf_address,
					  location->function.name, location->has_elf_address };
}

struct pd_location pd_location_near(const struct pd_kept_location *kept, int distance)
{
	return (struct pd_location){ .elf_address = kept->elf_address + distance,
				     .has_elf_address = kept->has_elf_address,
				     .function.name = kept->function,
				     .image = kept->image };
}

void pd_location_expect_source(const struct pd_location *location)
{
	pd_image_expect_sources(location->image);
}

static struct pd_buf *empty_line(const struct pd_image *image)
{
	image->symbols->srcline.length = 0;
	return &image->symbols->srcline;
}

pd_name pd_location_srcline(struct pd_location *location)
{
	if (location->srcline)
		return location->srcline;
	if (!pd_image_may_be_read(location->image, PD_USE_SOURCE))
		return PD_UNKNOWN;
	struct pd_buf *line = empty_line(location->image);
	struct pd_debug_info *info = pd_image_debug_info(location->image);
	bool found = location->has_elf_address &&
		     pd_debug_info_line(info, location->elf_address, line) &&
		     pd_image_is_intact(location->image, PD_USE_SOURCE);

	location->file->lacks_debug_info |= pd_debug_info_is_empty(info);
	location->srcline =
		found ? pd_intern(location->image->symbols->names, pd_buf_text(line)) : PD_UNKNOWN;
	return location->srcline;
}

uint32_t pd_location_first_line(const struct pd_location *location)
{
	struct pd_image *image = location->image;

	if (!location->has_elf_address || !pd_image_may_be_read(image, PD_USE_SOURCE))
		return 0;
	uint32_t line = pd_debug_info_first_line(pd_image_debug_info(image), location->elf_address);

	return pd_image_is_intact(image, PD_USE_SOURCE) ? line : 0;
}

static uint32_t innermost_call(struct pd_image *image, uint64_t elf_address)
{
	if (!pd_image_may_be_read(image, PD_USE_SOURCE))
		return PD_NO_CALL;
	uint32_t call = pd_debug_info_innermost(pd_image_debug_info(image), elf_address);

	return pd_image_is_intact(image, PD_USE_SOURCE) ? call : PD_NO_CALL;
}

bool pd_location_knows_inlined(const struct pd_location *location)
{
	if (!location->has_innermost_call)
		return !location->has_elf_address;
	for (uint32_t number = location->innermost_call; number != PD_NO_CALL;) {
		const struct pd_inlined_call *call =
			pd_debug_info_call(location->image->debug_info, number);

		if (!call->shown)
			return false;
		number = call->outer;
	}
	return true;
}

struct pd_inlined pd_location_inlined(struct pd_location *location)
{
	if (!location->has_elf_address)
		return (struct pd_inlined){ .call = PD_NO_CALL };
	if (!location->has_innermost_call) {
		location->innermost_call = innermost_call(location->image, location->elf_address);
		location->has_innermost_call = true;
	}
	return (struct pd_inlined){ location->image, location->innermost_call };
}

static pd_name name_of_callee(const struct pd_image *image, uint32_t call)
{
	bool is_mangled;
	const char *name = pd_debug_info_callee(image->debug_info, call, &is_mangled);

	if (!*name)
		return PD_UNKNOWN;
	return is_mangled ? pd_image_demangle(image, name)
			  : pd_intern(image->symbols->names, pd_text_of(name));
}

pd_name pd_inlined_site(const struct pd_inlined *inlined)
{
	if (inlined->call == PD_NO_CALL)
		return PD_UNKNOWN;
	struct pd_image *image = inlined->image;
	struct pd_inlined_call *call = pd_debug_info_call(image->debug_info, inlined->call);

	if (!call->site) {
		struct pd_buf *line = empty_line(image);
		bool found = pd_image_may_be_read(image, PD_USE_SOURCE) &&
			     pd_debug_info_call_site(image->debug_info, inlined->call, line) &&
			     pd_image_is_intact(image, PD_USE_SOURCE);

		call->site =
			found ? pd_intern(image->symbols->names, pd_buf_text(line)) : PD_UNKNOWN;
	}
	return call->site;
}

uint32_t pd_inlined_first_line(const struct pd_inlined *inlined)
{
	if (inlined->call == PD_NO_CALL)
		return 0;
	struct pd_image *image = inlined->image;
	struct pd_inlined_call *call = pd_debug_info_call(image->debug_info, inlined->call);

	if (!call->has_first_line && pd_image_may_be_read(image, PD_USE_SOURCE)) {
		uint32_t line = pd_debug_info_callee_first_line(image->debug_info, inlined->call);

		call->first_line = pd_image_is_intact(image, PD_USE_SOURCE) ? line : 0;
		call->has_first_line = true;
	}
	return call->first_line;
}

pd_name pd_inlined_next(struct pd_inlined *inlined)
{
	if (inlined->call == PD_NO_CALL)
		return PD_NONE;
	struct pd_inlined_call *call =
		pd_debug_info_call(inlined->image->debug_info, inlined->call);

	if (!call->shown) {
		call->shown = pd_image_may_be_read(inlined->image, PD_USE_SOURCE)
				      ? name_of_callee(inlined->image, inlined->call)
				      : PD_UNKNOWN;
		if (!pd_image_is_intact(inlined->image, PD_USE_SOURCE))
			call->shown = PD_UNKNOWN;
	}
	inlined->call = call->outer;
	return call->shown;
}
