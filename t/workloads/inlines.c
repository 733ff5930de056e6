/* Nearly all its time is under two calls, each of them inlined. Tests find lines by their marks. */
static volatile unsigned long sink;

static inline __attribute__((always_inline)) void step(void) /* STEP */
{
	for (int i = 0; i < 1000; i++) /* LOOP */
		sink += i;
}

static __attribute__((noinline)) void leaf(void) /* LEAF */
{
	step(); /* CALLS_STEP */
}

static inline __attribute__((always_inline)) void middle(void) /* MIDDLE */
{
	leaf(); /* CALLS_LEAF */
	sink++;
}

int main(void) /* MAIN */
{
	for (int i = 0; i < 100000; i++)
		middle(); /* CALLS_MIDDLE */
	return 0;
}
