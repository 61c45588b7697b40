#include "classfile/source_map.h"

#include <string.h>

/* Ends the line in place. NULL after the last. */
static char *take_line(char **rest) {
    char *line = *rest;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    *end = '\0';
    return line + strspn(line, " \t");
}

/* The number after `mark`, or `otherwise` if the text does not go on with that mark. A mark of 0 is none. */
static int64_t take_number(char **text, char mark, int64_t otherwise) {
    *text += strspn(*text, " \t");
    if (mark && **text != mark)
        return otherwise;
    char *start = *text + (mark != 0);
    long long number = strtoll(start, text, 10);
    return *text == start || number < 0 || number > INT32_MAX ? -1 : number;
}

static void add_file(struct stratum *stratum, char *line, char **rest) {
    bool has_path = *line == '+';
    line += has_path;
    int64_t id = take_number(&line, 0, -1);
    const char *path = has_path ? take_line(rest) : NULL;
    if (id >= 0)
        VECTOR_PUSH(&stratum->files, (struct source_file){id, line + strspn(line, " \t"), path});
}

static void add_range(struct stratum *stratum, char *line) {
    struct source_range range = {.source_start = take_number(&line, 0, -1)};
    range.file = take_number(&line, '#', stratum->ranges.count ? VECTOR_LAST(&stratum->ranges)->file : 0);
    range.source_count = take_number(&line, ',', 1);
    range.java_start = take_number(&line, ':', -1);
    range.java_lines_each = take_number(&line, ',', 1);
    if ((range.source_start | range.file | range.source_count | range.java_start | range.java_lines_each) >= 0)
        VECTOR_PUSH(&stratum->ranges, range);
}

bool source_map_parse(struct source_map *map, const char *text) {
    *map = (struct source_map){0};
    char *rest = arena_copy_text(&map->arena, text, strlen(text));
    char *line = take_line(&rest);
    if (!line || strcmp(line, "SMAP") != 0 || !take_line(&rest) || !(map->default_stratum = take_line(&rest)))
        return false;
    char section = 0;
    while ((line = take_line(&rest))) {
        if (line[0] == '*') {
            section = line[1];
            if (section == 'E')
                break;
            if (section == 'S')
                VECTOR_PUSH(&map->strata, (struct stratum){.name = line + 2 + strspn(line + 2, " \t")});
        } else if (section == 'F' && map->strata.count) {
            add_file(VECTOR_LAST(&map->strata), line, &rest);
        } else if (section == 'L' && map->strata.count) {
            add_range(VECTOR_LAST(&map->strata), line);
        }
    }
    return true;
}

void source_map_free(struct source_map *map) {
    VECTOR_EACH (stratum, &map->strata) {
        VECTOR_FREE(&stratum->files);
        VECTOR_FREE(&stratum->ranges);
    }
    VECTOR_FREE(&map->strata);
    arena_free(&map->arena);
}

const struct stratum *source_map_stratum(const struct source_map *map, const char *name) {
    const char *choices[] = {name, map->default_stratum};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (!choices[i])
            continue;
        if (!strcmp(choices[i], "Java"))
            return NULL;
        for (size_t j = 0; j < map->strata.count; j++)
            if (!strcmp(map->strata.items[j].name, choices[i]))
                return &map->strata.items[j];
    }
    return NULL;
}

bool stratum_line(const struct stratum *stratum, int64_t java_line, int64_t *file, int64_t *line) {
    for (size_t i = 0; i < stratum->ranges.count; i++) {
        const struct source_range *range = &stratum->ranges.items[i];
        int64_t offset = java_line - range->java_start;
        if (offset >= 0 && offset < range->source_count * range->java_lines_each) {
            *file = range->file;
            *line = range->source_start + offset / range->java_lines_each;
            return true;
        }
    }
    return false;
}
