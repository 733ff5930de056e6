/*
 * heap: keeps a PD_VEC so that its first item is the least, by `is_before(a, b)` on two items.
 */
#pragma once

#include "base/alloc.h"

#define PD_HEAP_PUSH(heap, item, is_before)                                                        \
	do {                                                                                       \
		__auto_type rising_ = (item);                                                      \
		size_t at_ = (heap).count;                                                         \
		PD_PUSH(heap, rising_);                                                            \
		for (; at_ && is_before(rising_, (heap).items[(at_ - 1) / 2]);                     \
		     at_ = (at_ - 1) / 2)                                                          \
			(heap).items[at_] = (heap).items[(at_ - 1) / 2];                           \
		(heap).items[at_] = rising_;                                                       \
	} while (0)

/* To drop the first, replace it with `items[--count]`. */
#define PD_HEAP_REPLACE_FIRST(heap, item, is_before)                                               \
	do {                                                                                       \
		__auto_type sinking_ = (item);                                                     \
		__auto_type items_ = (heap).items;                                                 \
		size_t at_ = 0;                                                                    \
		for (size_t child_; (child_ = 2 * at_ + 1) < (heap).count; at_ = child_) {         \
			if (child_ + 1 < (heap).count)                                             \
				child_ += is_before(items_[child_ + 1], items_[child_]);           \
			if (!is_before(items_[child_], sinking_))                                  \
				break;                                                             \
			items_[at_] = items_[child_];                                              \
		}                                                                                  \
		items_[at_] = sinking_;                                                            \
	} while (0)
