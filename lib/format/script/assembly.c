#include "format/script/assembly.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "format/script/words.h"
#include "model/path.h"

static pd_name name_of(struct pd_assembly *assembly, struct pd_text text)
{
	return assembly->is_escaped && !assembly->has_offsets
		       ? pd_intern_escaped(assembly->names, text)
		       : pd_intern(assembly->names, text);
}

static enum pd_mode mode_of_path(struct pd_text path)
{
	if (pd_text_starts(path, PD_TEXT(PD_GUEST_KERNEL)))
		return PD_MODE_GUEST_KERNEL;
	if (pd_text_starts(path, PD_TEXT("[vdso")) || pd_text_is(path, "[vsyscall]"))
		return PD_MODE_USER;
	if (pd_path_is_kernel(path) ||
	    (!pd_text_starts(path, PD_TEXT("[")) && pd_path_is_in_kernel(path)))
		return PD_MODE_KERNEL;
	return pd_text_starts(path, PD_TEXT("/")) ? PD_MODE_USER : PD_MODE_NONE;
}

/* On a 32-bit machine the address does not tell. */
static enum pd_mode mode_of_address(uint64_t ip)
{
	return ip >> 63 ? PD_MODE_KERNEL : ip >> 32 ? PD_MODE_USER : PD_MODE_NONE;
}

static struct pd_frame frame_of(struct pd_assembly *assembly, const struct pd_script_place *place)
{
	assembly->has_offsets |= place->has_offset;
	assembly->opens_path = !place->path.length && !place->is_inlined &&
			       (memmem(place->symbol.bytes, place->symbol.length, " (/", 3) ||
				memmem(place->symbol.bytes, place->symbol.length, " ([", 3));
	if (!place->is_inlined) {
		assembly->lacks_paths = !place->path.length;
		assembly->parts =
			(assembly->parts & ~PD_HAS_PATH) | (place->path.length ? PD_HAS_PATH : 0);
	}
	if (!pd_text_equal(place->path, pd_name_text(assembly->names, assembly->last_path))) {
		assembly->last_path = name_of(assembly, place->path);
		assembly->last_path_mode = mode_of_path(place->path);
	}
	return (struct pd_frame){
		.ip = place->ip,
		.symbol = name_of(assembly, place->symbol),
		.path = assembly->last_path,
		.mode = assembly->last_path_mode ? assembly->last_path_mode
						 : mode_of_address(place->ip),
		.inlined = place->is_inlined,
	};
}

static void set_place(struct pd_sample *sample, struct pd_frame frame)
{
	sample->has_ip = true;
	sample->ip = frame.ip;
	sample->symbol = frame.symbol;
	sample->path = frame.path;
	sample->mode = sample->mode ? sample->mode : frame.mode;
}

static void put_addr(struct pd_assembly *assembly, uint64_t addr)
{
	pd_put_text(&assembly->extras, PD_TEXT("\taddr="));
	pd_put_hex(&assembly->extras, addr);
}

static void put_payload(struct pd_assembly *assembly, struct pd_text event, struct pd_text payload)
{
	PD_LOCAL(pd_buf) plain = { 0 };

	if (assembly->is_escaped && memchr(payload.bytes, '\\', payload.length)) {
		pd_put_unescaped(&plain, payload);
		payload = pd_buf_text(&plain);
	}
	pd_put_script_payload(&assembly->extras, event, payload);
}

/* After a comm of one character pd leaves two blanks, even if the pid fills its column. */
static struct pd_text comm_of(const struct pd_assembly *assembly, const struct pd_heading *heading)
{
	struct pd_text rest = heading->comm;

	if (!assembly->is_escaped || heading->pid < 1000000 || !rest.length)
		return heading->comm;
	struct pd_text first = pd_take_character(&rest).text;

	return pd_text_is(rest, " ") ? first : heading->comm;
}

void pd_assembly_start(struct pd_assembly *assembly, const struct pd_heading *heading)
{
	const unsigned exported = PD_HAS_PID | PD_HAS_TIME | PD_HAS_PERIOD | PD_HAS_EVENT;
	struct pd_script_tail tail = pd_split_script_tail(heading->rest);
	struct pd_sample *sample = &assembly->record.sample;
	struct pd_script_place place;

	assembly->parts = heading->columns | (tail.payload.length ? PD_HAS_PAYLOAD : 0);
	/* Only pd escapes names. It always writes these columns, and no offsets. */
	assembly->is_escaped = (heading->columns & exported) == exported &&
			       !heading->comm_is_padded && !tail.has_addr && !tail.place.length;
	assembly->frames.count = assembly->extras.length = 0;
	pd_heading_set_task(heading, &assembly->record);
	pd_sample_clear(sample);
	sample->comm = name_of(assembly, comm_of(assembly, heading));
	sample->event = name_of(assembly, heading->event);
	sample->event = sample->event ? sample->event : PD_UNKNOWN;
	sample->period = heading->period;
	sample->mode = heading->mode;
	sample->has_ip = false;
	sample->ip = 0;
	if (tail.has_addr)
		put_addr(assembly, tail.addr);
	if (tail.payload.length)
		put_payload(assembly, heading->event, tail.payload);
	if (tail.place.length &&
	    pd_parse_script_place(tail.place, !assembly->lacks_paths, &place)) {
		assembly->parts |= PD_HAS_PLACE;
		set_place(sample, frame_of(assembly, &place));
	}
}

bool pd_assembly_add_frame(struct pd_assembly *assembly, struct pd_text text)
{
	struct pd_sample *sample = &assembly->record.sample;
	struct pd_script_place place;

	if (!pd_parse_script_place(text, !assembly->lacks_paths, &place))
		return false;
	/* Above a stack, the heading's address is that of the data. */
	if (assembly->parts & PD_HAS_PLACE) {
		put_addr(assembly, sample->ip);
		sample->mode = assembly->parts & PD_HAS_MISC ? sample->mode : PD_MODE_NONE;
	}
	assembly->parts = (assembly->parts & ~PD_HAS_PLACE) | PD_HAS_FRAMES;
	PD_PUSH(assembly->frames, frame_of(assembly, &place));
	return true;
}

/* With source lines, the mark of an inlined frame comes after its line. */
void pd_assembly_add_srcline(struct pd_assembly *assembly, struct pd_text text)
{
	const char *colon = memrchr(text.bytes, ':', text.length);
	uint64_t number;

	if (assembly->frames.count && pd_text_ends(text, PD_TEXT(" (inlined)")))
		assembly->frames.items[assembly->frames.count - 1].inlined = true;
	assembly->parts |= PD_HAS_SRCLINE;
	if (assembly->frames.count > 1)
		return;
	struct pd_text line =
		pd_first_word(pd_text_after(text, colon ? colon + 1 - text.bytes : 0)).text;

	text.length = line.bytes + line.length - text.bytes;
	assembly->record.sample.srcline =
		colon && pd_parse_decimal(line, &number) && !pd_text_starts(text, PD_TEXT("??:"))
			? pd_intern(assembly->names, text)
			: PD_UNKNOWN;
}

static void finish_stack(struct pd_assembly *assembly)
{
	struct pd_frame *frames = assembly->frames.items, *own = frames;
	size_t depth = assembly->frames.count;

	for (size_t i = 0; i < depth / 2; i++) {
		struct pd_frame outer = frames[depth - 1 - i];

		frames[depth - 1 - i] = frames[i];
		frames[i] = outer;
	}
	for (struct pd_frame *frame = frames; frame < frames + depth; frame++) {
		/* perf 6.1 also marks a function whose debug name is not its symbol. */
		if (frame->inlined && frame > frames && frame->ip == frame[-1].ip) {
			frame->path = frame[-1].path;
			frame->mode = frame[-1].mode;
			continue;
		}
		if (frame->inlined && !frame->path && !assembly->lacks_paths)
			frame->path = PD_UNKNOWN;
		frame->inlined = false;
		own = frame;
	}
	set_place(&assembly->record.sample, *own);
	pd_stack_set(&assembly->record.sample.stack, frames, depth, PD_STACK_NAMED);
}

void pd_assembly_finish(struct pd_assembly *assembly)
{
	if (assembly->frames.count)
		finish_stack(assembly);
	if (assembly->extras.length)
		assembly->record.sample.extras = pd_text_after(pd_buf_text(&assembly->extras), 1);
}

void pd_assembly_release(struct pd_assembly *assembly)
{
	pd_buf_release(&assembly->extras);
	free(assembly->frames.items);
}
