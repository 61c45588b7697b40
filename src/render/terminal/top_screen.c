#include "render/terminal/top_screen.h"

#include "base/text.h"
#include "render/text/frames.h"

#include <curses.h>
#include <limits.h>
#include <locale.h>
#include <term.h>
#include <wchar.h>

enum {
    ESCAPE = 27,
    DELETE = 127,
    ESCAPE_MILLISECONDS = 25,
    LONGEST_FILTER = 100,
    MOST_METHODS = 8,
    LEAST_ROWS_FOR_METHODS = 12,
    NARROWEST_NAME = 16,
    WIDEST_NAME = 40
};

struct top_screen {
    SCREEN *terminal;
    struct top_view *view; /* NULL before the first. */
    enum thread_order order;
    bool is_paused, is_typing, shows_stack;
    struct buffer filter;
    VECTOR(const struct busy_thread *) listed;
    pid_t chosen_id; /* 0 until the user chooses, so that the cursor stays on the first row. */
    int cursor, first_row, first_frame, page_rows;
    int row; /* The next to draw. */
    struct buffer text;
};

static bool has_movable_cursor(void) {
    int status;
    if (setupterm(NULL, fileno(stdout), &status) != OK)
        return false;
    bool has_it = tigetstr("cup");
    del_curterm(cur_term);
    return has_it;
}

struct top_screen *top_screen_open(void) {
    setlocale(LC_CTYPE, "C.UTF-8"); /* Names are UTF-8 whatever the user's locale is. */
    SCREEN *terminal = has_movable_cursor() ? newterm(NULL, stdout, stdin) : NULL;
    if (!terminal)
        return NULL;
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_MILLISECONDS);
    curs_set(0);
    struct top_screen *screen = memory_allocate(1, sizeof *screen);
    screen->terminal = terminal;
    top_screen_show(screen, NULL);
    return screen;
}

void top_screen_close(struct top_screen *screen) {
    endwin();
    delscreen(screen->terminal);
    buffer_free(&screen->filter);
    buffer_free(&screen->text);
    VECTOR_FREE(&screen->listed);
    free(screen);
}

/* Cut at the right edge. */
static void draw_line(int row, const char *next, const char *end, attr_t look) {
    move(row, 0);
    attrset(look);
    int column = 0;
    while (next < end) {
        const char *start = next;
        int width = wcwidth((wchar_t)text_next_code_point(&next, end));
        if ((column += width < 0 ? 1 : width) > COLS)
            break;
        addnstr(width < 0 ? "?" : start, width < 0 ? 1 : (int)(next - start));
    }
    if (look & A_REVERSE)
        mvchgat(row, 0, -1, look, 0, NULL);
}

/* Draws the lines of screen->text from screen->row on, and empties it. The last row is the keys'. */
static void draw_text(struct top_screen *screen, attr_t first_look) {
    const char *line = buffer_string(&screen->text);
    for (const char *end; screen->row < LINES - 1 && (end = strchr(line, '\n')); line = end + 1)
        draw_line(screen->row++, line, end, line == screen->text.data ? first_look : A_NORMAL);
    screen->text.length = 0;
}

static bool has_filter_text(const char *text, struct top_screen *screen) {
    return text && strcasestr(text, buffer_string(&screen->filter));
}

static void list_threads(struct top_screen *screen) {
    busy_threads_sort(&screen->view->threads, screen->order);
    screen->listed.count = 0;
    VECTOR_EACH (thread, &screen->view->threads) {
        if (thread->is_idle_service && !screen->filter.length)
            continue;
        if (!has_filter_text(thread->load->name, screen) && !has_filter_text(thread->doing, screen) &&
            !has_filter_text(thread->state, screen))
            continue;
        if (thread->load->target_id == screen->chosen_id)
            screen->cursor = (int)screen->listed.count;
        VECTOR_PUSH(&screen->listed, thread);
    }
    screen->cursor = MAX_OF(MIN_OF(screen->cursor, (int)screen->listed.count - 1), 0);
}

static int name_width(void) {
    return MIN_OF(MAX_OF(COLS / 5, NARROWEST_NAME), WIDEST_NAME);
}

static void draw_threads(struct top_screen *screen) {
    int room = LINES - 1 - screen->row;
    int methods = room < LEAST_ROWS_FOR_METHODS ? 0 : MIN_OF(room / 4, MOST_METHODS);
    screen->page_rows = MAX_OF(room - 1 - (methods ? methods + 2 : 0), 1);
    screen->first_row = MAX_OF(MIN_OF(screen->first_row, (int)screen->listed.count - screen->page_rows), 0);
    screen->first_row = MIN_OF(MAX_OF(screen->first_row, screen->cursor - screen->page_rows + 1), screen->cursor);
    top_add_thread_heading(&screen->text, name_width());
    draw_text(screen, A_BOLD);
    for (int i = screen->first_row; i < MIN_OF(screen->first_row + screen->page_rows, (int)screen->listed.count); i++) {
        top_add_thread(&screen->text, screen->view, screen->listed.items[i], name_width());
        draw_text(screen, i == screen->cursor ? A_REVERSE : A_NORMAL);
    }
    if (!methods)
        return;
    screen->row = LINES - 2 - methods;
    profile_add_method_lines(&screen->text, &screen->view->spots, methods);
    draw_text(screen, A_BOLD);
}

static void draw_stack(struct top_screen *screen) {
    const struct busy_thread *chosen = NULL;
    VECTOR_EACH (thread, &screen->view->threads)
        chosen = thread->load->target_id == screen->chosen_id ? thread : chosen;
    if (!chosen) {
        buffer_printf(&screen->text, "Thread %d has ended.\n", screen->chosen_id);
        draw_text(screen, A_BOLD);
        return;
    }
    top_add_thread(&screen->text, screen->view, chosen, name_width());
    draw_text(screen, A_REVERSE);
    const struct profile_call *top = chosen->load->doing ? chosen->load->doing->stance.call : NULL;
    int depth = 0, index = 0;
    for (const struct profile_call *call = top; call; call = call->caller)
        depth++;
    screen->page_rows = MAX_OF(LINES - 1 - screen->row, 1);
    screen->first_frame = MAX_OF(MIN_OF(screen->first_frame, depth - screen->page_rows), 0);
    struct frame_lines texts = {0};
    for (const struct profile_call *call = top; call; call = call->caller, index++) {
        if (index >= screen->first_frame && index < screen->first_frame + screen->page_rows)
            buffer_printf(&screen->text, "  %s", frame_line(&texts, &call->line->location) + strlen("\t"));
    }
    buffer_add_string(&screen->text, top ? "" : "  It has no Java frames, or they could not be read.\n");
    draw_text(screen, A_NORMAL);
    frame_lines_free(&texts);
}

static void draw_keys(struct top_screen *screen) {
    static const char *const orders[] = {[ORDER_BY_CPU] = "CPU",
                                         [ORDER_BY_ALLOCATION] = "allocation",
                                         [ORDER_BY_NAME] = "name",
                                         [ORDER_BY_STATE] = "state"};
    struct buffer *text = &screen->text;
    buffer_add_string(text, screen->is_paused ? "PAUSED  " : "");
    if (screen->is_typing || (screen->filter.length && !screen->shows_stack)) {
        buffer_add_string(text, "Filter: ");
        text_add_escaped(text, buffer_string(&screen->filter));
        buffer_add_string(text, screen->is_typing ? "_  Enter keep  Esc clear" : "  Esc clear  ");
    }
    if (screen->shows_stack)
        buffer_add_string(text, "Esc back  Up/Down scroll  p pause  q quit");
    else if (!screen->is_typing)
        buffer_printf(text, "s sort (%s)  / filter  Enter stack  p pause  q quit", orders[screen->order]);
    draw_line(LINES - 1, text->data, text->data + text->length, A_REVERSE);
    text->length = 0;
}

static void draw(struct top_screen *screen) {
    erase();
    screen->row = 0;
    if (screen->view) {
        list_threads(screen);
        top_add_summary(&screen->text, screen->view);
        buffer_add_char(&screen->text, '\n');
        draw_text(screen, A_BOLD);
        (screen->shows_stack ? draw_stack : draw_threads)(screen);
    } else {
        buffer_add_string(&screen->text, "Sampling the first interval...\n");
        draw_text(screen, A_NORMAL);
    }
    draw_keys(screen);
    refresh();
}

void top_screen_show(struct top_screen *screen, struct top_view *view) {
    screen->view = view;
    draw(screen);
}

/* Leaving and entering the screen makes ncurses ask for its size. */
void top_screen_redraw(struct top_screen *screen) {
    endwin();
    refresh();
    draw(screen);
}

static bool is_enter(int key) {
    return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static void type_filter(struct top_screen *screen, int key) {
    struct buffer *filter = &screen->filter;
    screen->is_typing = !is_enter(key) && key != ESCAPE;
    if (key == ESCAPE) {
        filter->length = 0;
    } else if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
        while (filter->length && (filter->data[--filter->length] & 0xc0) == 0x80)
            continue;
    } else if (key >= ' ' && key <= UINT8_MAX && filter->length < LONGEST_FILTER) {
        buffer_add_char(filter, (char)key);
    }
}

static void move_by(struct top_screen *screen, int rows) {
    if (screen->shows_stack) {
        screen->first_frame = MAX_OF(screen->first_frame + rows, 0);
    } else if (screen->listed.count) {
        screen->cursor = MAX_OF(MIN_OF(screen->cursor + rows, (int)screen->listed.count - 1), 0);
        screen->chosen_id = screen->listed.items[screen->cursor]->load->target_id;
    }
}

static int rows_of_key(const struct top_screen *screen, int key) {
    switch (key) {
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_PPAGE:
        return -screen->page_rows;
    case KEY_NPAGE:
        return screen->page_rows;
    case KEY_HOME:
        return INT_MIN / 2;
    case KEY_END:
        return INT_MAX / 2;
    default:
        return 0;
    }
}

static void go_to_top(struct top_screen *screen) {
    screen->chosen_id = screen->cursor = 0;
}

static void act_on(struct top_screen *screen, int key) {
    if (rows_of_key(screen, key)) {
        move_by(screen, rows_of_key(screen, key));
    } else if (key == 'p' || key == ' ') {
        screen->is_paused = !screen->is_paused;
    } else if (screen->shows_stack) {
        screen->shows_stack = key != ESCAPE && key != KEY_LEFT && !is_enter(key);
    } else if (is_enter(key) || key == KEY_RIGHT) {
        move_by(screen, 0);
        screen->shows_stack = screen->listed.count;
        screen->first_frame = 0;
    } else if (key == 's') {
        screen->order = (screen->order + 1) % THREAD_ORDERS;
        go_to_top(screen);
    } else if (key == '/' || key == ESCAPE) {
        screen->is_typing = key == '/';
        screen->filter.length = 0;
        go_to_top(screen);
    }
}

bool top_screen_take_keys(struct top_screen *screen) {
    for (int key; (key = getch()) != ERR; draw(screen)) {
        if (screen->is_typing)
            type_filter(screen, key);
        else if (key == 'q')
            return false;
        else
            act_on(screen, key);
    }
    return true;
}

bool top_screen_is_paused(const struct top_screen *screen) {
    return screen->is_paused;
}
