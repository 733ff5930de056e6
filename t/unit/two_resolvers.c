/*
 * Resolves one line stream on two threads at once, each with stages of its own,
 * and prints the stacks if both found the same. usage: two_resolvers FILE
 */
#include "check.h"

#include "stream/pump.h"

#include <pthread.h>

struct run {
	struct pd_sink sink;
	struct pd_names *names;
	const char *path;
	pthread_barrier_t *start;
	struct pd_buf stacks;
};

static bool put_stack(struct pd_sink *sink, const struct pd_record *record)
{
	struct run *run = (struct run *)sink;
	const struct pd_stack *stack = &record->sample.stack;

	for (size_t i = 0; record->kind == PD_SAMPLE && i < stack->depth; i++) {
		pd_put_text(&run->stacks, pd_name_item(run->names, stack->frames[i].symbol));
		pd_put_char(&run->stacks, i + 1 < stack->depth ? ';' : '\n');
	}
	return true;
}

static void *resolve_all(void *argument)
{
	struct run *run = argument;
	struct pd_stream_options stream = {
		.inputs = { .paths = &run->path, .path_count = 1, .symbols.inline_calls = true }
	};
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_names) names = run->names = pd_names_new();

	run->sink = (struct pd_sink){ .needs = PD_NEED_NAMES | PD_NEED_SRCLINE, .put = put_stack };
	pthread_barrier_wait(run->start);
	CHECK(pd_pump(&stream, &run->sink, names, &diag));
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
