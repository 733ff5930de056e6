/*
 * Resolves one line stream on two threads at once, each with its own resolver and two cursors,
 * and prints the stacks if both found the same. usage: two_resolvers FILE
 */
#include "check.h"

#include "format/lines/reader.h"
#include "stream/resolve/resolver.h"

#include <pthread.h>

struct run {
	const char *path;
	pthread_barrier_t *start;
	struct pd_buf stacks;
};

static void put_stack(struct pd_buf *out, const struct pd_names *names,
		      const struct pd_sample *sample)
{
	for (size_t i = 0; i < sample->depth; i++) {
		pd_put_text(out, pd_name_item(names, sample->frames[i].symbol));
		pd_put_char(out, i + 1 < sample->depth ? ';' : '\n');
	}
}

static void *resolve_all(void *argument)
{
	const unsigned needs = PD_NEED_SYMBOL | PD_NEED_NAMED_FRAMES | PD_NEED_SRCLINE;
	const struct pd_symbol_options options = { .inline_calls = true };
	struct run *run = argument;
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_machine) machine = pd_machine_new(names);
	PD_AUTO(pd_source) source = NULL;
	PD_AUTO(pd_resolver) resolver = NULL;
	PD_LOCAL(pd_stack_cursor) even = { 0 };
	PD_LOCAL(pd_stack_cursor) odd = { 0 };
	struct pd_sample before = { 0 };
	size_t count = 0;

	pthread_barrier_wait(run->start);
	CHECK(pd_source_open(&source, run->path, &diag));
	CHECK(pd_resolver_new(&resolver, &options, needs, names, &diag));
	PD_AUTO(pd_lines_reader) reader = pd_lines_reader_new(source, needs, names);

	pd_resolver_start(resolver, machine);
	for (struct pd_record *record; (record = pd_lines_next(reader));) {
		if (record->kind != PD_SAMPLE) {
			pd_machine_feed(machine, record);
			continue;
		}
		struct pd_stack_cursor *cursor = count++ % 2 ? &odd : &even;

		CHECK(pd_resolve(resolver, record, cursor));
		CHECK(!record->sample.depth || record->sample.frames == cursor->frames.items);
		/* A stack is written only now, to show that it outlives the next. */
		put_stack(&run->stacks, names, &before);
		before = record->sample;
	}
	put_stack(&run->stacks, names, &before);
	pd_resolver_finish(resolver);
	CHECK(!diag.failed && !diag.partial);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_barrier_t start;
	pthread_t threads[2];
	struct run runs[2];

	CHECK(argc == 2 && !pthread_barrier_init(&start, NULL, 2));
	for (size_t i = 0; i < 2; i++) {
		runs[i] = (struct run){ .path = argv[1], .start = &start };
		CHECK(!pthread_create(&threads[i], NULL, resolve_all, &runs[i]));
	}
	for (size_t i = 0; i < 2; i++)
		CHECK(!pthread_join(threads[i], NULL));
	CHECK(pd_text_equal(pd_buf_text(&runs[0].stacks), pd_buf_text(&runs[1].stacks)));
	fputs(pd_buf_string(&runs[0].stacks), stdout);
	for (size_t i = 0; i < 2; i++)
		pd_buf_release(&runs[i].stacks);
	return 0;
}
