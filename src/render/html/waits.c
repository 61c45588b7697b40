/* The wait graph: as data for the drawing, and in sentences for those who cannot see that. */
#include "analysis/phrases.h"
#include "base/output/json.h"
#include "render/html/markup.h"
#include "render/html/parts.h"

static void add_node(struct output *data, const struct picture_node *node) {
    static const char *const kinds[] = {
        [PICTURE_THREADS] = "threads", [PICTURE_AWAITED] = "awaited", [PICTURE_ENDED_THREAD] = "ended"};
    json_begin_object(data, NULL);
    json_string(data, "kind", kinds[node->kind]);
    json_string(data, "label", node->label);
    json_string(data, "detail", node->detail);
    json_string(data, "relation", node->relation);
    json_integer(data, "parent", node->parent);
    json_integer(data, "cycle", node->cycle);
    json_boolean(data, "stuck", node->is_stuck);
    json_unsigned(data, "hidden", node->hidden);
    json_unsigned(data, "alike", node->alike);
    json_end_object(data);
}

static void add_name(struct buffer *out, const struct picture_node *node, bool with_detail) {
    markup_add(out, "%s", node->label);
    if (with_detail && *node->detail && !strstr(node->label, node->detail))
        markup_add(out, " (%s)", node->detail);
}

static void add_sentence(struct buffer *out, const struct wait_picture *picture, const struct picture_node *node,
                         struct arena *arena) {
    int next = node->parent >= 0 ? node->parent : node->cycle;
    markup_add(out, "<li class=\"%s\">", node->kind == PICTURE_AWAITED ? "sentence" : "");
    if (next >= 0) {
        add_name(out, node, true);
        markup_add(out, " %s%s ", node->kind == PICTURE_AWAITED ? "is " : "", node->relation);
        add_name(out, &picture->nodes.items[next], picture->nodes.items[next].kind == PICTURE_AWAITED);
        markup_add(out, "%s.", node->cycle >= 0 ? ", which closes the circle" : "");
    } else if (node->kind == PICTURE_AWAITED) {
        markup_add(out, "The waiting ends at ");
        add_name(out, node, true);
        markup_add(out, ".");
    } else {
        markup_add(out, "%s %s%s.", node->label, node->kind == PICTURE_THREADS ? "is " : "", node->detail);
    }
    if (node->hidden)
        markup_add(out, " Behind it: %s.", phrase_count(arena, node->hidden, "more thread"));
    if (node->alike)
        markup_add(out, " The same happens in %s.", phrase_count(arena, node->alike, "more case"));
    markup_add(out, "</li>\n");
}

/* A list for each tree, from those who wait to what holds them up. */
static void add_words(struct buffer *out, const struct wait_picture *picture, struct arena *arena) {
    const struct picture_node *nodes = picture->nodes.items;
    markup_add(out, "<details class=\"words\" open><summary>In words</summary>\n");
    for (size_t root = 0, end; root < picture->nodes.count; root = end) {
        for (end = root + 1; end < picture->nodes.count && nodes[end].parent >= 0;)
            end++;
        markup_add(out, "<ul class=\"points\" id=\"wait-%s\">\n", arena_printf(arena, "%zu", root));
        for (size_t i = end; i-- > root;)
            add_sentence(out, picture, &nodes[i], arena);
        markup_add(out, "</ul>\n");
    }
    markup_add(out, "</details>\n");
}

void report_add_waits(struct page *page, struct output *data, const struct wait_picture *picture, struct arena *arena) {
    struct buffer *out = &page->parts[PART_WAITS];
    json_begin_array(data, "waits");
    VECTOR_EACH (node, &picture->nodes)
        add_node(data, node);
    json_end_array(data);
    if (picture->nodes.count)
        add_words(out, picture, arena);
    else
        markup_add(out, "<p class=\"note\">No thread was seen to wait for another one.</p>\n");
    if (picture->hidden)
        markup_add(out, "<p class=\"note\">This leaves out the waits of %s.</p>\n",
                   phrase_count(arena, picture->hidden, "more thread"));
}
