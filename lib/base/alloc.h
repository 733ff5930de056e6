/*
 * alloc: memory, growable arrays and release at scope exit.
 *
 * No allocation returns NULL. When memory runs out they call pd_out_of_memory, which the program
 * defines. Check a count from the input against a limit before it sizes an allocation.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PD_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PD_ORDER(a, b) (((a) > (b)) - ((a) < (b))) /* for qsort */
#define PD_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PD_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PD_INLINE static inline __attribute__((always_inline)) /* where a call was seen to cost */
/* gcc thinks that a function that only prefetches has no effect, and drops calls to it. */
#define PD_PREFETCHER PD_INLINE void
#define PD_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/*
 * A text "has slack" if this many bytes after its end may be read, so that it can be loaded in
 * whole blocks. Texts in an arena have slack, so all names do. So do the lines of a source that is
 * not memory-mapped. A function needs slack only if it says so or is named ..._with_slack.
 */
#define PD_SLACK 64

#define PD_HUGE_PAGE ((size_t)2 << 20)

_Noreturn void pd_out_of_memory(void);

/* The caller frees what these return. pd_alloc zeroes; pd_resize does not. */
void *pd_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *pd_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *pd_format(const char *format, ...) PD_PRINTF(1) __attribute__((returns_nonnull));
#define PD_NEW(type) ((struct type *)pd_alloc(1, sizeof(struct type)))
/* Zeroed, and sharing no cache line with anything else, for what one thread of several writes. */
void *pd_alloc_apart(size_t size) __attribute__((returns_nonnull));
#define PD_NEW_APART(type) ((struct type *)pd_alloc_apart(sizeof(struct type)))
/*
 * Huge pages spare a large block most TLB misses and page faults. The functions here ask for them;
 * this is for memory from elsewhere, which it returns.
 */
void *pd_advise_huge_pages(void *memory, size_t size);

/* A growable array. A zeroed struct is empty; free its `items`. Growing moves the items. */
#define PD_VEC(type)                                                                               \
	struct {                                                                                   \
		type *items; /* NOLINT(bugprone-macro-parentheses) */                              \
		size_t count, capacity;                                                            \
	}

void *pd_grow(void *items, size_t *capacity, size_t wanted, size_t size)
	__attribute__((returns_nonnull));

#define PD_RESERVE(vec, wanted)                                                                    \
	((void)(PD_UNLIKELY((wanted) > (vec).capacity || !(vec).items) &&                          \
		((vec).items =                                                                     \
			 pd_grow((vec).items, &(vec).capacity, wanted, sizeof(*(vec).items)))))

#define PD_PUSH(vec, ...)                                                                          \
	do {                                                                                       \
		PD_RESERVE(vec, (vec).count + 1);                                                  \
		(vec).items[(vec).count] = (__VA_ARGS__);                                          \
		(vec).count++;                                                                     \
	} while (0)

/* Gives back the room beyond its items. */
#define PD_TRIM(vec)                                                                               \
	((vec).items = pd_resize((vec).items, (vec).capacity = (vec).count, sizeof(*(vec).items)))

/* A pointer to item `index`, after adding zeroed items up to it if need be. */
#define PD_SLOT(vec, index)                                                                        \
	({                                                                                         \
		size_t slot_ = (index);                                                            \
		if (PD_UNLIKELY(slot_ >= (vec).count || !(vec).items)) {                           \
			PD_RESERVE(vec, slot_ + 1);                                                \
			memset((vec).items + (vec).count, 0,                                       \
			       (slot_ + 1 - (vec).count) * sizeof(*(vec).items));                  \
			(vec).count = slot_ + 1;                                                   \
		}                                                                                  \
		&(vec).items[slot_];                                                               \
	})

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define PD_EACH(item, vec)                                                                         \
	for (__auto_type item = (vec).items; item && item < (vec).items + (vec).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define PD_SORT(vec, compare)                                                                      \
	((vec).count > 1 ? qsort((vec).items, (vec).count, sizeof(*(vec).items), compare) : (void)0)

/* PD_AUTO(pd_x) is a `struct pd_x *` that goes to pd_x_free at scope exit, unless NULL. */
#define PD_AUTO(type) __attribute__((cleanup(type##_cleanup), unused)) struct type *
#define PD_DEFINE_AUTO(type)                                                                       \
	static inline void type##_cleanup(struct type **object)                                    \
	{                                                                                          \
		if (*object)                                                                       \
			type##_free(*object);                                                      \
	}

/* PD_LOCAL(pd_x) is a `struct pd_x` whose address goes to pd_x_release at scope exit. */
#define PD_LOCAL(type) __attribute__((cleanup(type##_release))) struct type

#define PD_AUTO_FREE __attribute__((cleanup(pd_free_at)))
#define PD_AUTO_CLOSE __attribute__((cleanup(pd_close_at))) /* ignores a negative descriptor */
void pd_free_at(void *pointer_address);
void pd_close_at(const int *fd);

/* Transfers ownership of a pointer: the variable becomes NULL, so its cleanup does nothing. */
#define PD_MOVE(pointer)                                                                           \
	({                                                                                         \
		__typeof__(pointer) moved_ = (pointer);                                            \
		(pointer) = NULL;                                                                  \
		moved_;                                                                            \
	})
