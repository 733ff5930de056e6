#include "record/ring.h"

#include "base/cursor.h"
#include "record/attrs.h"
#include "record/privilege.h"
#include "record/probes.h"
#include "record/refusal.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	USUAL_SIZE = 512 << 10,
	BULKY_SIZE = 4 << 20,   /* for stack copies, tracepoints and switches */
	BULKY_TOTAL = 64 << 20, /* over all CPUs */
	TRACKING_SIZE = 512 << 10,
	TRACKING_WAKE_BYTES = 256, /* less than an exec writes */
};

void pd_rings_release(struct pd_rings *rings)
{
	PD_EACH (ring, rings->all) {
		if (ring->control)
			munmap(ring->control, ring->size + getpagesize());
		pd_close_at(&ring->fd);
	}
	free(rings->all.items);
	free(rings->heap.items);
	pd_buf_release(&rings->wrapped);
	*rings = (struct pd_rings){ 0 };
}

static size_t default_size(const struct pd_recorder_options *options, size_t cpu_count)
{
	size_t size = USUAL_SIZE;

	PD_EACH (event, options->events.all)
		if (event->attr.sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW) ||
		    pd_is_probe(event) || event->attr.context_switch)
			size = BULKY_SIZE;
	while (size > USUAL_SIZE && size * cpu_count > BULKY_TOTAL)
		size /= 2;
	return size;
}

/* False with a sound diag means that there is not that much memory to lock. */
static bool map_ring(struct pd_ring *ring, const struct pd_recorder_options *options,
		     struct pd_diag *diag)
{
	struct pd_event_spec owner = { .attr = pd_idle_attr(options), .name = "dummy" };

	owner.attr.disabled = owner.attr.watermark = 1;
	owner.attr.wakeup_watermark =
		ring->kind == PD_RING_TRACKING ? TRACKING_WAKE_BYTES : ring->size / 4;
	ring->fd = pd_open_attr(&owner.attr, 0, ring->cpu, -1, 0);
	if (ring->fd < 0)
		return pd_fail_refused(diag, &owner, 0, errno);
	char *pages = mmap(NULL, ring->size + getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
			   ring->fd, 0);

	if (pages == MAP_FAILED)
		return errno != EPERM && errno != ENOMEM &&
		       pd_fail_errno(diag, "cannot map a ring buffer");
	ring->control = (struct perf_event_mmap_page *)pages;
	ring->data = pages + getpagesize();
	return true;
}

static bool map_all(struct pd_rings *rings, const struct pd_recorder_options *options,
		    const struct pd_numbers *cpus, const size_t sizes[PD_RING_KINDS],
		    struct pd_diag *diag)
{
	for (enum pd_ring_kind kind = 0; kind < PD_RING_KINDS; kind++) {
		PD_EACH (cpu, *cpus) {
			struct pd_ring *ring = PD_SLOT(rings->all, rings->all.count);

			*ring = (struct pd_ring){ .cpu = *cpu, .kind = kind, .size = sizes[kind] };
			if (!map_ring(ring, options, diag)) {
				pd_rings_release(rings);
				return false;
			}
		}
	}
	return true;
}

static bool shrink(size_t sizes[PD_RING_KINDS])
{
	size_t page = getpagesize();

	if (sizes[PD_RING_TRACKING] > PD_MAX(sizes[PD_RING_SAMPLES] / 4, 2 * page))
		sizes[PD_RING_TRACKING] /= 2;
	else if (sizes[PD_RING_SAMPLES] > 2 * page)
		sizes[PD_RING_SAMPLES] /= 2;
	else
		return false;
	return true;
}

bool pd_rings_map(struct pd_rings *rings, const struct pd_recorder_options *options,
		  const struct pd_numbers *cpus, struct pd_diag *diag)
{
	size_t wanted = options->ring_size ?: default_size(options, cpus->count);
	size_t sizes[] = { [PD_RING_TRACKING] = PD_MAX((size_t)TRACKING_SIZE, wanted / 4),
			   [PD_RING_SAMPLES] = wanted };
	const struct pd_event *layout = &options->events.all.items->layout;

	while (!map_all(rings, options, cpus, sizes, diag))
		if (diag->failed || !shrink(sizes))
			return pd_fail(diag,
				       "cannot lock memory for the ring buffers; " PD_MEMORY_REMEDY,
				       pd_as_root());
	if (sizes[PD_RING_SAMPLES] < wanted)
		pd_say(diag, options->ring_size ? PD_WARNING : PD_DETAIL,
		       "the ring buffers hold %zu KiB, not %zu; " PD_MEMORY_REMEDY,
		       sizes[PD_RING_SAMPLES] >> 10, wanted >> 10, pd_as_root());
	rings->sample_time_offset = layout->time_at;
	rings->trailer_time_offset = layout->trailer_time_at;
	return true;
}

/* Records are aligned to 8, so no word wraps round the end. */
static inline const char *word_at(const struct pd_ring *ring, size_t offset)
{
	return ring->data + ((ring->tail + offset) & (ring->size - 1));
}

static inline void read_time(const struct pd_rings *rings, struct pd_ring *ring)
{
	struct perf_event_header header = PD_LOAD(struct perf_event_header, word_at(ring, 0));
	size_t offset = header.type == PERF_RECORD_SAMPLE
				? rings->sample_time_offset
				: header.size - rings->trailer_time_offset;

	ring->time = PD_LOAD(uint64_t, word_at(ring, offset));
}

static void sift_down(struct pd_rings *rings, size_t at)
{
	struct pd_ring **heap = rings->heap.items;

	for (size_t child; (child = 2 * at + 1) < rings->heap.count; at = child) {
		struct pd_ring *parent = heap[at];

		child += child + 1 < rings->heap.count && heap[child + 1]->time < heap[child]->time;
		if (parent->time <= heap[child]->time)
			break;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

static uint64_t load_head(const struct pd_ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

/*
 * The heads are read twice. Whatever led to a record that the first look saw, such as the map that
 * a sample lies in, was written before it, and so the second look sees that too, in any ring.
 */
void pd_rings_begin_pass(struct pd_rings *rings)
{
	rings->heap.count = rings->due_count = 0;
	rings->current = NULL;
	rings->tracking_is_busy = false;
	PD_EACH (ring, rings->all)
		ring->due = load_head(ring);
	PD_EACH (ring, rings->all) {
		ring->head = load_head(ring);
		if (ring->head == ring->tail)
			continue;
		rings->due_count += ring->due > ring->tail;
		if (ring->kind == PD_RING_TRACKING)
			rings->tracking_is_busy |= ring->head - ring->tail > ring->size / 16;
		read_time(rings, ring);
		PD_PUSH(rings->heap, ring);
	}
	for (size_t i = rings->heap.count / 2; i--;)
		sift_down(rings, i);
}

static void consume_current(struct pd_rings *rings)
{
	struct pd_ring *ring = rings->current;
	uint64_t head = load_head(ring);

	if (ring->size - (head - ring->tail) <= PD_MIN((size_t)PD_MAX_RECORD_SIZE, ring->size / 2))
		ring->full_at = head;
	ring->tail += rings->current_size;
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
	rings->due_count -= ring->tail == ring->due;
	if (ring->tail < ring->head)
		read_time(rings, ring);
	else
		rings->heap.items[0] = rings->heap.items[--rings->heap.count];
	sift_down(rings, 0);
	rings->current = NULL;
}

bool pd_rings_next(struct pd_rings *rings, struct pd_text *record)
{
	if (rings->current)
		consume_current(rings);
	if (!rings->due_count)
		return false;
	struct pd_ring *ring = rings->current = rings->heap.items[0];
	const char *start = word_at(ring, 0);
	size_t size = PD_LOAD(struct perf_event_header, start).size;
	size_t before_end = ring->data + ring->size - start;

	rings->current_size = size;
	*record = (struct pd_text){ start, size };
	if (PD_UNLIKELY(size > before_end)) {
		rings->wrapped.length = 0;
		pd_put(&rings->wrapped, start, before_end);
		pd_put(&rings->wrapped, ring->data, size - before_end);
		*record = pd_buf_text(&rings->wrapped);
	}
	return true;
}

static bool may_end_program(const struct pd_ring *ring, size_t offset, int pid)
{
	uint64_t waiting = load_head(ring) - ring->tail;

	if (ring->size - waiting < 2 * (size_t)PATH_MAX)
		return true;
	while (offset < waiting) {
		struct perf_event_header header =
			PD_LOAD(struct perf_event_header, word_at(ring, offset));
		bool is_exec =
			header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC;
		/* An exec starts with the pid. An exit has the tid in its next word. */
		size_t id_at = offset + sizeof(header) + (is_exec ? 0 : PD_WORD);

		if (header.type == PERF_RECORD_LOST ||
		    ((is_exec || header.type == PERF_RECORD_EXIT) &&
		     PD_LOAD(int32_t, word_at(ring, id_at)) == pid))
			return true;
		offset += header.size;
	}
	return false;
}

bool pd_rings_may_end_program(const struct pd_rings *rings, int pid)
{
	PD_EACH (ring, rings->all)
		if (ring->kind == PD_RING_TRACKING &&
		    may_end_program(ring, ring == rings->current ? rings->current_size : 0, pid))
			return true;
	return false;
}

bool pd_rings_ended_full(const struct pd_rings *rings)
{
	PD_EACH (ring, rings->all)
		if (ring->kind == PD_RING_SAMPLES && ring->full_at &&
		    ring->full_at == load_head(ring))
			return true;
	return false;
}
