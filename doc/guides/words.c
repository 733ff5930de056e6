/*
 * Counts the different words in some files. usage: words FILE...
 *
 * The guides profile this program. It is slow because its hash table is too small.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef BUCKETS
#define BUCKETS 256
#endif

struct word {
	struct word *next;
	unsigned hash;
	char text[64];
};

static struct word *table[BUCKETS];
static long different;

static unsigned hash_of(const char *text)
{
	unsigned hash = 0;

	while (*text)
		hash = hash * 31 + (unsigned char)*text++;
	return hash;
}

static struct word *find(const char *text, unsigned hash)
{
	for (struct word *word = table[hash % BUCKETS]; word; word = word->next)
		if (word->hash == hash && strcmp(word->text, text) == 0)
			return word;
	return NULL;
}

static void add(const struct word *seen)
{
	struct word *word = malloc(sizeof(*word));

	if (!word)
		abort();
	*word = *seen;
	word->next = table[word->hash % BUCKETS];
	table[word->hash % BUCKETS] = word;
	different++;
}

static void count_file(FILE *file)
{
	struct word seen = { 0 };

	while (fscanf(file, "%63s", seen.text) == 1) {
		seen.hash = hash_of(seen.text);
		if (!find(seen.text, seen.hash))
			add(&seen);
	}
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		FILE *file = fopen(argv[i], "r");

		if (!file) {
			perror(argv[i]);
			return 1;
		}
		count_file(file);
		fclose(file);
	}
	printf("%ld different words\n", different);
	return 0;
}
