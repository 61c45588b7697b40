#pragma once

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define ALWAYS_INLINE __attribute__((always_inline))
#define MUST_USE __attribute__((warn_unused_result))
#define UNUSED __attribute__((unused))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* These evaluate their arguments more than once. */
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define LESS_BY(a, b) ((a) > (b) ? (a) - (b) : 0) /* Stops at 0. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define ALIGN_DOWN(value, alignment) ((value) & ~((__typeof__(value))(alignment)-1))
#define ALIGN_UP(value, alignment) ALIGN_DOWN((value) + (alignment)-1, alignment)
