#include "target/pause/waits.h"

#include <sys/syscall.h>

/* signal(7) lists the calls that fail after a stop. The calls on sockets do so only if they have a time limit. */
enum wait_kind wait_kind_of(const struct system_call *call) {
    switch (call->number) {
    case -1: /* A page fault. */
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall:
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_wait4:
    case SYS_waitid:
#ifdef SYS_poll
    case SYS_poll:
#endif
        return WAIT_GOES_ON;
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
    case SYS_accept:
    case SYS_accept4:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_semop:
        return WAIT_CAN_RESTART;
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return (int32_t)call->arguments[3] < 0 ? WAIT_CAN_RESTART : WAIT_IS_TIMER;
#ifdef SYS_epoll_pwait2
    case SYS_epoll_pwait2:
#endif
    case SYS_semtimedop:
        return call->arguments[3] ? WAIT_IS_TIMER : WAIT_CAN_RESTART;
    case SYS_rt_sigtimedwait:
        return call->arguments[2] ? WAIT_IS_TIMER : WAIT_CAN_RESTART;
    default:
        return WAIT_IS_UNKNOWN;
    }
}
