/* The native methods of Waits.java. Each blocks as a library would, and returns whether it met EINTR. */
#include <errno.h>
#include <jni.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

JNIEXPORT jboolean JNICALL Java_Waits_waitInEpoll(JNIEnv *env, jclass type, jint milliseconds) {
    (void)env;
    (void)type;
    int set = epoll_create1(0);
    struct epoll_event event;
    jboolean is_broken = epoll_wait(set, &event, 1, milliseconds) < 0 && errno == EINTR;
    close(set);
    return is_broken;
}

/* Without a time limit, the kernel would take the call up again by itself. */
JNIEXPORT jboolean JNICALL Java_Waits_waitInRecv(JNIEnv *env, jclass type) {
    (void)type;
    int pair[2];
    char byte;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0 ||
        setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1000}, sizeof(struct timeval)) != 0)
        (*env)->FatalError(env, "no socket");
    jboolean is_broken = recv(pair[0], &byte, 1, 0) < 0 && errno == EINTR;
    close(pair[0]);
    close(pair[1]);
    return is_broken;
}
